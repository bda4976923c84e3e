"""Accuracy figures as Markdown tables, which read as well on a terminal as in a page."""

from collections.abc import Sequence
from dataclasses import astuple

from zhengzi_server.terminal import printable
from zhengzi_training.metrics import Metrics
from zhengzi_training.papers import Comparison

_SCORE_HEADINGS = [
    f"{level} {score}" for level in ("Det.", "Cor.") for score in ("acc.", "P", "R", "F1")
]


def metrics_table(name: str, metrics: Metrics) -> str:
    levels = {
        "strict": (metrics.strict_detection, metrics.strict_correction),
        "official": (metrics.official_detection, metrics.official_correction),
        "character": (metrics.character_detection, metrics.character_correction),
    }
    rows = [
        [level, *map(_percent, astuple(detection) + astuple(correction))]
        for level, (detection, correction) in levels.items()
    ]
    title = f"{printable(name)}: {metrics.sentences:,} sentences, {metrics.erroneous:,} with errors"
    if metrics.sentences > metrics.erroneous:
        title += f", false alarms {_percent(metrics.false_alarms)}%"
    return _table(title, [["Level", *_SCORE_HEADINGS], *rows])


def comparison_table(comparison: Comparison) -> str:
    rows = [
        [result.method, *map(_percent, (*result.figures, result.false_alarms))]
        for result in comparison.results
    ]
    return _table(comparison.title, [["Method", *_SCORE_HEADINGS, "False alarms"], *rows])


def _percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{100 * fraction:.1f}"


def _table(title: str, rows: Sequence[Sequence[str]]) -> str:
    first, *others = (max(map(len, column)) for column in zip(*rows, strict=True))
    cells = [[row[0].ljust(first), *map(str.rjust, row[1:], others)] for row in rows]
    cells.insert(1, ["-" * first, *(":".rjust(width, "-") for width in others)])
    return "\n".join([title, "", *(f"| {' | '.join(row)} |" for row in cells), ""])
