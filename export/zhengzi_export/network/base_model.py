"""Fetches a pretrained BERT. Only this file knows Hugging Face's names."""

import json
from dataclasses import dataclass
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor

from zhengzi.errors import SetupError
from zhengzi_export.network.settings import NetworkSettings

_MODULES = {
    "embedding_norm": ["bert.embeddings.LayerNorm"],
    "transform": ["cls.predictions.transform.dense"],
    "transform_norm": ["cls.predictions.transform.LayerNorm"],
}
_LAYER_MODULES = {
    "query_key_value": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "attention_output": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "expand": ["intermediate.dense"],
    "contract": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}


@dataclass(frozen=True, kw_only=True)
class BaseModel:
    vocabulary: list[str]
    layers: int
    heads: int
    inner_width: int
    words: Tensor
    """(vocabulary, width): the input embeddings, which are also the output layer's weights."""
    word_bias: Tensor
    positions: Tensor
    """(positions, width), with the first segment's embedding added."""
    encoder_state: dict[str, Tensor]
    """The remaining weights, under `BertEncoder`'s names."""


def load_base_model(settings: NetworkSettings) -> BaseModel:
    config = json.loads(_fetch(settings, "config.json").read_bytes())
    vocabulary = _fetch(settings, "vocab.txt").read_text(encoding="utf-8").rstrip("\n").split("\n")
    weights = {
        name.replace(".gamma", ".weight").replace(".beta", ".bias"): tensor.float()
        for name, tensor in load_file(_fetch(settings, "model.safetensors")).items()
    }
    modules = _MODULES | {
        f"layers.{layer}.{ours}": [f"bert.encoder.layer.{layer}.{name}" for name in theirs]
        for layer in range(config["num_hidden_layers"])
        for ours, theirs in _LAYER_MODULES.items()
    }
    try:
        return BaseModel(
            vocabulary=vocabulary,
            layers=config["num_hidden_layers"],
            heads=config["num_attention_heads"],
            inner_width=config["intermediate_size"],
            words=weights["bert.embeddings.word_embeddings.weight"],
            word_bias=weights["cls.predictions.bias"],
            positions=weights["bert.embeddings.position_embeddings.weight"]
            + weights["bert.embeddings.token_type_embeddings.weight"][0],
            encoder_state={
                f"{ours}.{kind}": torch.cat([weights[f"{name}.{kind}"] for name in theirs])
                for ours, theirs in modules.items()
                for kind in ("weight", "bias")
            },
        )
    except KeyError as error:
        raise SetupError(
            f"{settings.base} is not a BERT masked language model: it lacks {error}"
        ) from error


def _fetch(settings: NetworkSettings, name: str) -> Path:
    try:
        if Path(settings.base).is_dir():
            return Path(settings.base, name).resolve(strict=True)
        return Path(hf_hub_download(settings.base, name, revision=settings.revision))
    except (OSError, ValueError) as error:
        raise SetupError(f"cannot get {name} of the base model {settings.base}: {error}") from error
