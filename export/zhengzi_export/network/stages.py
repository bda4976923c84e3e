"""The network as the ensemble's four steps, which pass tensors by name."""

import inspect
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from zhengzi_decoder.alphabet import FIRST_HAN
from zhengzi_decoder.encoding import Tensors
from zhengzi_export.network.fusion import Evidence
from zhengzi_export.network.layers import BLOCKED
from zhengzi_export.network.network import Network
from zhengzi_export.network.packing import Packing, numbered

OUTPUTS = {
    "bert_encoder": ("hidden", "doubt", "suspects", "suspect_probes", "asked_probes"),
    "glyph_encoder": ("glyphs",),
    "pinyin_encoder": ("pinyin",),
    "fusion": ("positions", "candidates", "scores", "asked_scores"),
}


class FusionStage(nn.Module):
    glyph_table: Tensor
    pinyin_table: Tensor

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.fusion = network.fusion
        self.settings = network.settings
        self.register_buffer("glyph_table", network.glyph_encoder.table)
        self.register_buffer("pinyin_table", network.pinyin_encoder.table().detach())

    def forward(
        self,
        characters: Tensor,
        syllables: Tensor,
        asked_positions: Tensor,
        asked_characters: Tensor,
        hidden: Tensor,
        doubt: Tensor,
        suspects: Tensor,
        suspect_probes: Tensor,
        asked_probes: Tensor,
        glyphs: Tensor,
        pinyin: Tensor,
    ) -> tuple[Tensor, ...]:
        """Scores the suspects, then the asked positions; together these are the slots.

        Returns positions, (sentences, slots), 0 where unused; candidates and their scores,
        (sentences, slots, 1 + top k), the input character first; and the asked characters' scores.
        """
        positions = torch.cat([suspects, asked_positions], 1).long()
        # The very first slot is scored even if unused, so that there is a row.
        packing = Packing((positions > 0) | (numbered(positions) == 0))
        chosen = packing.pack(numbered(characters).gather(1, positions))
        fused = self.fusion.fuse(characters, hidden, glyphs, pinyin)
        seen, syllable, doubts, hiddens, fuseds = (
            grid.flatten(0, 1).index_select(0, chosen)
            for grid in (characters.long(), syllables.long(), doubt, hidden, fused)
        )
        probes = packing.pack(torch.cat([suspect_probes, asked_probes], 1))
        evidence = Evidence(seen, syllable, doubts, hiddens, fuseds, probes)
        scores = self.fusion.score(evidence, self.glyph_table, self.pinyin_table).final

        seen = seen.unsqueeze(1)
        rivals = scores.scatter(1, seen, scores.gather(1, seen) + BLOCKED)[:, FIRST_HAN:]
        candidates = torch.cat([seen, rivals.topk(self.settings.top_k).indices + FIRST_HAN], 1)
        count = self.settings.suspects
        unasked = asked_characters[:, :1].expand(-1, count, -1)
        asked = packing.pack(torch.cat([unasked, asked_characters], 1).long())
        return (
            positions.int(),
            packing.unpack(candidates).int(),
            packing.unpack(scores.gather(1, candidates)),
            packing.unpack(scores.gather(1, asked))[:, count:],
        )


def stages_of(network: Network) -> dict[str, nn.Module]:
    return {
        "glyph_encoder": network.glyph_encoder,
        "pinyin_encoder": network.pinyin_encoder,
        "bert_encoder": network.bert_encoder,
        "fusion": FusionStage(network),
    }


def inputs_of(stage: nn.Module, known: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: known[name] for name in inspect.signature(stage.forward).parameters}


@torch.no_grad()
def run_stages(stages: Mapping[str, nn.Module], tensors: Tensors) -> dict[str, Tensor]:
    """Every tensor of the ensemble, computed by torch."""
    device = next(stages["fusion"].parameters()).device
    known = {name: torch.from_numpy(array).to(device) for name, array in tensors.items()}
    for name, stage in stages.items():
        outputs = stage(**inputs_of(stage, known))
        outputs = outputs if isinstance(outputs, tuple) else (outputs,)
        known.update(zip(OUTPUTS[name], outputs, strict=True))
    return known


def torch_encode(stages: Mapping[str, nn.Module], tensors: Tensors) -> Tensors:
    """What the exported ensemble should return."""
    known = run_stages(stages, tensors)
    return {name: known[name].cpu().numpy() for name in OUTPUTS["fusion"]}
