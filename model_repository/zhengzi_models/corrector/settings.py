"""The corrector's settings, which travel as the `parameters` of its config.pbtxt."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

RESTARTS_VARIABLE = "ZHENGZI_RESTARTS"
"""Where the supervisor tells a new Triton how many came before it, for the metrics."""


@dataclass(frozen=True, slots=True, kw_only=True)
class CorrectorSettings:
    lanes: int = 1
    """Calls to the encoder that may be under way at once."""
    call_tokens: int = 512
    """The padded tokens up to which short requests share a call; long ones get half."""
    short_requests: int = 128
    long_requests: int = 16
    """The most requests of each size in progress; one more is refused."""
    short_characters: int = 2560
    """The most in all the short requests in progress: about two seconds' work for two cores."""
    bucketed: bool = False
    """Pad to a few fixed shapes, for a backend that batches equal shapes only."""
    dictionaries: str = ""
    latin: str = ""
    drain_file: str = ""
    """Once this file exists, new requests are refused and the others finished."""

    def to_parameters(self) -> dict[str, str]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: v if isinstance(v, str) else json.dumps(v) for name, v in values.items()}

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, str]) -> "CorrectorSettings":
        values: dict[str, Any] = {
            field.name: value if field.type is str else json.loads(value)
            for field in fields(cls)
            if (value := parameters.get(field.name))
        }
        return cls(**values)
