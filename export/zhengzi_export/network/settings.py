"""The network's sizes, and the base model that it adapts."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class NetworkSettings:
    base: str = "google-bert/bert-base-chinese"
    """A BERT-architecture model: a name on huggingface.co, or a folder."""
    revision: str | None = "8f23c25b06e129b6c986331a13d8d025a92cf0ea"
    adapter_rank: int = 32
    feature_width: int = 64
    """Of the glyph embedding and of the pinyin embedding."""
    fusion_width: int = 128
    fusion_layers: int = 2
    suspects: int = 8
    """The most positions of a sentence that one pass re-scores."""
    min_doubt: float = 0.01
    """A position whose detected probability of error is lower keeps its character."""
    top_k: int = 8
    input_fusion: bool = False
    """SCOPE's: BERT reads the glyph and pinyin embeddings too, beside each character's own."""
    glyph: bool = True
    pinyin: bool = True
    """For ablations: False makes that encoder's output zero."""
    pinyin_components: bool = True
    """False leaves the pinyin encoder the whole syllable, without its initial, final and tone."""
