"""How many of each model to run, and how, for a target and a number of cores."""

from collections.abc import Mapping
from dataclasses import dataclass

from zhengzi.errors import SetupError
from zhengzi_export.cache import Target
from zhengzi_models.corrector.settings import CorrectorSettings

# The glyph and pinyin encoders only look rows up, so one thread of each is enough.
_HEAVY_STEPS = ("bert_encoder", "fusion")
# One sentence is too little work to share among more threads than this.
_THREADS_PER_LANE = 4
_MOST_GPU_CORRECTORS = 8


@dataclass(frozen=True, slots=True, kw_only=True)
class RepositoryPlan:
    target: Target
    tensorrt: bool = False
    instances: Mapping[str, int]
    threads: Mapping[str, int]
    """By model name; 1 for a model that is not named."""
    corrector: CorrectorSettings


def plan_repository(target: Target, cores: int, *, tensorrt: bool = False) -> RepositoryPlan:
    if target == "gpu":
        # Decoding in Python is what limits a card, so every core but Triton's own does it.
        correctors = min(max(cores - 1, 1), _MOST_GPU_CORRECTORS)
        return RepositoryPlan(
            target=target,
            tensorrt=tensorrt,
            instances={"corrector": correctors, "bert_encoder": 2},
            threads={},
            corrector=CorrectorSettings(
                lanes=2,
                call_tokens=4096,
                short_requests=512,
                short_characters=65_536,
                long_requests=32,
                bucketed=True,
            ),
        )
    if tensorrt:
        raise SetupError("--tensorrt needs --target gpu")
    lanes = -(-cores // _THREADS_PER_LANE)
    one_lane = CorrectorSettings()
    return RepositoryPlan(
        target=target,
        instances=dict.fromkeys(_HEAVY_STEPS, lanes),
        threads=dict.fromkeys(_HEAVY_STEPS, cores // lanes),
        corrector=CorrectorSettings(
            lanes=lanes,
            short_requests=one_lane.short_requests * lanes,
            short_characters=one_lane.short_characters * lanes,
            long_requests=one_lane.long_requests * lanes,
        ),
    )
