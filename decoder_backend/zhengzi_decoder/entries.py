"""A dictionary's content, whatever file it came from."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True, kw_only=True)
class Entries:
    terms: dict[str, float] = field(default_factory=dict)
    """Each right term and the factor on its reward, 1 by default."""
    pairs: dict[str, str] = field(default_factory=dict)
    """Each wrong text and the right text that replaces it."""
