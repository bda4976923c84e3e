"""Our results beside the published ones: ECSpell's Tables 4, 5 and 6, and SCOPE's other two sets.

`ecspell_figures.tsv` quotes Lv et al., "General and Domain Adaptive Chinese Spelling Check with
Error Consistent Pretraining". Its UD rows are the printed baselines plus the printed gains.
"""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import astuple, dataclass
from importlib.resources import files

from zhengzi_decoder.dictionary_files.report import MAX_TERM_CHARACTERS
from zhengzi_training.metrics import Metrics, measure, without_de_edits

SIGHAN_SETS = ("sighan13", "sighan14", "sighan15")
DOMAIN_SETS = ("law", "med", "odw")
FOOTNOTE = (
    "Published rows are from ECSpell (Lv et al.): # is further pretrained, † is quoted there from "
    "other papers, UD is with the domain's dictionary. Its SIGHAN15 rows are fine-tuned on SIGHAN."
)

Pairs = Sequence[tuple[str, str]]
Predict = Callable[[Sequence[str], str | None], list[str]]
"""Corrects sentences, with the named dictionary or none."""


@dataclass(frozen=True, slots=True)
class Result:
    method: str
    figures: tuple[float | None, ...]
    """Accuracy, precision, recall and F1 of detection, then of correction, as fractions."""
    false_alarms: float | None = None


@dataclass(frozen=True, slots=True)
class Comparison:
    title: str
    results: list[Result]


def compare_sighan(name: str, pairs: Pairs, predict: Predict) -> Iterator[Comparison]:
    sources, targets = zip(*pairs, strict=True)
    predictions = predict(sources, None)
    if name == "sighan13":
        predictions = list(map(without_de_edits, sources, predictions))
    metrics = measure(sources, targets, predictions)
    ours = _result("Zhengzi", metrics)
    if name == "sighan15":
        official = _result("Zhengzi", metrics, official=True)
        yield Comparison("ECSpell Table 4: sighan15, strict", [*_published(4, name), ours])
        yield Comparison("ECSpell Table 5: sighan15, official", [*_published(5, name), official])
    else:
        convention = ", edits to 地 and 得 ignored" if name == "sighan13" else ""
        yield Comparison(f"SCOPE's protocol: {name}, strict{convention}", [ours])


def compare_domain(
    name: str, pairs: Pairs, terms: Container[str], predict: Predict
) -> Iterator[Comparison]:
    """Both halves of Table 6: the whole set, and its sentences with dictionary-related errors."""
    sources = [source for source, _ in pairs]
    runs = {"Zhengzi": predict(sources, None), "Zhengzi + dictionary": predict(sources, name)}
    related = [at for at, pair in enumerate(pairs) if has_error_in_term(*pair, terms)]
    for label, key, chosen in (
        ("whole set", name, range(len(pairs))),
        ("dictionary-related errors", f"{name}/related", related),
    ):
        some_sources, some_targets = ([pairs[at][side] for at in chosen] for side in (0, 1))
        ours = [
            _result(method, measure(some_sources, some_targets, [run[at] for at in chosen]))
            for method, run in runs.items()
        ]
        title = f"ECSpell Table 6: {name}, {label} ({len(chosen):,} sentences), strict"
        yield Comparison(title, [*_published(6, key), *ours])


def has_error_in_term(source: str, target: str, terms: Container[str]) -> bool:
    """Whether a term that stands in `target` is misspelt in `source`."""
    return any(
        target[start:end] in terms
        for at, (wrong, right) in enumerate(zip(source, target, strict=True))
        if wrong != right
        for start in range(max(0, at - MAX_TERM_CHARACTERS), at + 1)
        for end in range(at + 1, min(start + MAX_TERM_CHARACTERS, len(target)) + 1)
    )


def _result(method: str, metrics: Metrics, *, official: bool = False) -> Result:
    detection = metrics.official_detection if official else metrics.strict_detection
    correction = metrics.official_correction if official else metrics.strict_correction
    false_alarms = metrics.false_alarms if metrics.sentences > metrics.erroneous else None
    return Result(method, astuple(detection) + astuple(correction), false_alarms)


def _published(table: int, data_set: str) -> Iterator[Result]:
    for line in (files("zhengzi_training") / "ecspell_figures.tsv").read_text("utf-8").splitlines():
        number, name, method, *cells = line.split("\t")
        if (number, name) == (str(table), data_set):
            yield Result(
                method,
                tuple(None if cell == "-" else round(float(cell) / 100, 3) for cell in cells),
            )
