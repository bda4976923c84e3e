"""The field's measures of a spelling corrector. Every figure is a fraction from 0 to 1."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher


@dataclass(frozen=True, slots=True, kw_only=True)
class Scores:
    accuracy: float
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Metrics:
    """Detection asks for the right positions, correction for the right characters too."""

    sentences: int
    erroneous: int
    false_alarms: float
    """The share of clean sentences that were changed."""
    strict_detection: Scores
    strict_correction: Scores
    """By sentence; precision is over all changed sentences (ECSpell's Tables 4 and 6)."""
    official_detection: Scores
    official_correction: Scores
    """By sentence; precision ignores bad changes to erroneous sentences (ECSpell's Table 5)."""
    character_detection: Scores
    character_correction: Scores
    """By character; precision is over all changed characters, recall over all wrong ones."""


def measure(sources: Sequence[str], targets: Sequence[str], predictions: Sequence[str]) -> Metrics:
    """Score `predictions` of `sources` against `targets`."""
    sentences: Counter[str] = Counter()
    characters: Counter[str] = Counter()
    for source, target, prediction in zip(sources, targets, predictions, strict=True):
        errors, changes = _changes(source, target), _changes(source, prediction)
        sentences["erroneous"] += bool(errors)
        sentences["changed"] += bool(changes)
        sentences["false alarms"] += bool(changes) and not errors
        sentences["detected"] += bool(errors) and errors.keys() == changes.keys()
        sentences["corrected"] += bool(errors) and target == prediction
        characters["all"] += len(source)
        characters["erroneous"] += len(errors)
        characters["changed"] += len(changes)
        characters["false alarms"] += len(changes.keys() - errors.keys())
        characters["detected"] += len(errors.keys() & changes.keys())
        characters["corrected"] += len(errors.items() & changes.items())
    sentences["all"] = len(sources)

    def official(hit: str) -> Scores:
        return _scores(sentences, hit, claimed=sentences[hit] + sentences["false alarms"])

    return Metrics(
        sentences=sentences["all"],
        erroneous=sentences["erroneous"],
        false_alarms=_share(sentences["false alarms"], sentences["all"] - sentences["erroneous"]),
        strict_detection=_scores(sentences, "detected", claimed=sentences["changed"]),
        strict_correction=_scores(sentences, "corrected", claimed=sentences["changed"]),
        official_detection=official("detected"),
        official_correction=official("corrected"),
        character_detection=_scores(characters, "detected", claimed=characters["changed"]),
        character_correction=_scores(characters, "corrected", claimed=characters["changed"]),
    )


def without_de_edits(source: str, prediction: str) -> str:
    """Undo edits to 地 or 得: the convention for SIGHAN13, whose labels rarely mark them."""
    changes = _changes(source, prediction)
    kept = {position: new for position, new in changes.items() if new not in ("地", "得")}
    return "".join(kept.get(position, old) for position, old in enumerate([*source, ""]))


def _changes(source: str, other: str) -> dict[int, str]:
    """What stands in `other` for each character of `source` that it does not keep."""
    if len(source) == len(other):
        return {
            i: new for i, (old, new) in enumerate(zip(source, other, strict=True)) if old != new
        }
    # A dictionary's pair may change the length. Insertions go with the character after them.
    pieces = [*source, ""]
    matcher = SequenceMatcher(None, source, other, autojunk=False)
    for operation, start, end, other_start, other_end in matcher.get_opcodes():
        if operation != "equal":
            pieces[start:end] = [""] * (end - start)
            pieces[start] = other[other_start:other_end] + pieces[start]
    return {i: piece for i, piece in enumerate(pieces) if piece != source[i : i + 1]}


def _scores(counts: Counter[str], hit: str, *, claimed: int) -> Scores:
    hits = counts[hit]
    left_alone = counts["all"] - counts["erroneous"] - counts["false alarms"]
    return Scores(
        accuracy=_share(hits + left_alone, counts["all"]),
        precision=_share(hits, claimed),
        recall=_share(hits, counts["erroneous"]),
        f1=_share(2 * hits, claimed + counts["erroneous"]),
    )


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
