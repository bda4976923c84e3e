"""How the decoder turns the network's opinion into edits."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class DecoderSettings:
    rounds: int = 2
    """Passes of SCOPE's constrained iterative correction."""
    beam: int = 20
    raw_span_match: bool = True
    """ECSpell's RSM: protect the terms that the input already holds."""
    altered_span_match: bool = True
    """ECSpell's ASM: reward the changes that spell a term."""
    paper_rule: bool = False
    """Score terms exactly as ECSpell's section 4.2 does, and let them propose nothing."""
    candidates: int = 5
    """The paper rule's k. The input character is kept beside them."""
    eta: float = 4.0
    """The paper rule's reward for each character of an altered span."""
    min_log_probability: float = -11.0
    """A candidate below this is discarded, unless a term proposed it."""
    max_log_probability: float = -0.001
    """Under the paper rule, a candidate above this is fixed."""
