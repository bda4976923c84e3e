"""ECSpell's Tables 2, 6 and 8 and its Figure 4, on our network."""

import math
import random
from dataclasses import replace
from itertools import accumulate, compress
from statistics import fmean, median

from matplotlib.figure import Figure

from zhengzi.options import Options
from zhengzi_decoder.dictionary_files import read_dictionary
from zhengzi_decoder.encoding import Question
from zhengzi_decoder.rewards import paper_rule
from zhengzi_decoder.scoring import MAX_CHARACTERS
from zhengzi_loadtests.dictionary_study.study import Study
from zhengzi_loadtests.tables import markdown
from zhengzi_loadtests.variants import DEFAULT
from zhengzi_training.metrics import Metrics, measure
from zhengzi_training.pairs import read_pairs
from zhengzi_training.papers import DOMAIN_SETS, Pairs, has_error_in_term

PAPER = replace(DEFAULT, paper_rule=True)
TUNING_QUERIES = 1000
"""The first rows of the medical queries helped to fit the rewards, so they are not reported."""
_COVERAGES = (0, 20, 40, 60, 80, 100)

# Correction F1 on law, med and odw, from Lv et al.
_PUBLISHED_DOMAINS = [
    ["ECSpell, no dictionary", "64.8", "60.0", "67.0"],
    ["ECSpell, own dictionary", "67.2", "62.8", "70.2"],
    ["ECSpell, related sentences, no dictionary", "58.1", "56.5", "69.0"],
    ["ECSpell, related sentences, own dictionary", "67.9", "65.6", "74.2"],
]
_PUBLISHED_RULES = [
    ["ECSpell", "67.2", "62.8", "70.2"],
    ["ECSpell without raw span match", "67.0", "62.4", "70.0"],
    ["ECSpell without altered span match", "63.9", "60.7", "67.2"],
]
_PUBLISHED_PATHS = ["ECSpell", "3.89", "38.49", "2.64"]


def domains(study: Study) -> str:
    rows: dict[str, list[str]] = {}
    for name in DOMAIN_SETS:
        pairs = study.domain_set(name)
        runs = {"no dictionary": study.predict(pairs, Options())}
        for other in DOMAIN_SETS:
            runs[f"{other} dictionary"] = study.predict(pairs, Options(dictionaries=(other,)))
        for label, predictions in runs.items():
            rows.setdefault(label, []).append(_cell(_measure(pairs, predictions)))
        terms = read_dictionary(study.dictionary_file(name)).entries.terms
        related = [has_error_in_term(*pair, terms) for pair in pairs]
        for label, run in (("no", "no"), ("own", name)):
            predictions = list(compress(runs[f"{run} dictionary"], related))
            metrics = _measure(list(compress(pairs, related)), predictions)
            rows.setdefault(f"related sentences, {label} dictionary", []).append(_cell(metrics))
    ours = [[f"Zhengzi, {label}", *cells] for label, cells in rows.items()]
    return _by_domain("F1 (false alarms, %) with each dictionary", [*_PUBLISHED_DOMAINS, *ours])


def rules(study: Study) -> str:
    rows = list(_PUBLISHED_RULES)
    for rule, whole in (("Paper rule", PAPER), ("Default rule", DEFAULT)):
        for label, settings in (
            (rule, whole),
            (f"{rule} without raw span match", replace(whole, raw_span_match=False)),
            (f"{rule} without altered span match", replace(whole, altered_span_match=False)),
        ):
            rows.append([label])
            for name in DOMAIN_SETS:
                pairs = study.domain_set(name)
                predictions = study.predict(pairs, Options(dictionaries=(name,)), settings)
                rows[-1].append(_cell(_measure(pairs, predictions)))
    return _by_domain("F1 (false alarms, %) without each rule", rows)


def paths(study: Study) -> str:
    ours = ["Zhengzi, paper rule"]
    for name in DOMAIN_SETS:
        texts = [source for source, _ in study.domain_set(name) if len(source) <= MAX_CHARACTERS]
        lattices = study.remembering.answer([Question(text, {}) for text in texts])
        dictionaries = [study.dictionaries.get(name)]
        counts = [
            math.prod(map(len, paper_rule(text, lattice, dictionaries, PAPER)[0].values()))
            for text, lattice in zip(texts, lattices, strict=True)
        ]
        ours.append(f"{fmean(counts):,.2f} (median {median(counts):,.0f})")
    return _by_domain("Candidate paths a sentence, after pruning", [_PUBLISHED_PATHS, ours])


def coverage(study: Study) -> str:
    """Section 5.7's upper bound: the dictionary holds a share of the very words that are wrong."""
    figure = Figure(figsize=(5.5, 3.8), layout="constrained")
    axes = figure.add_subplot()
    rows = [[f"{share}%"] for share in _COVERAGES]
    for name in DOMAIN_SETS:
        pairs = study.domain_set(name)
        words = _misspelt_words(study, pairs)
        scores = []
        for row, share in zip(rows, _COVERAGES, strict=True):
            options = Options(terms=tuple(words[: len(words) * share // 100]))
            metrics = _measure(pairs, study.predict(pairs, options))
            scores.append(100 * metrics.strict_correction.f1)
            row.append(_cell(metrics))
        axes.plot(_COVERAGES, scores, marker="o", label=name)
    axes.set(xlabel="misspelt words in the dictionary, %", ylabel="correction F1")
    axes.legend()
    figure.savefig(study.plot)
    table = _by_domain("F1 (false alarms, %) by an ideal dictionary's coverage", rows)
    return f"{table}\n\n![F1 against coverage]({study.plot.name})"


def queries(study: Study) -> str:
    every = read_pairs(study.data / "train_restricted" / "medical_queries.tsv")
    pairs = study.sample(every[TUNING_QUERIES:])
    rows = [
        [label, _cell(_measure(pairs, study.predict(pairs, Options(dictionaries=names))))]
        for label, names in (("no dictionary", ()), ("med dictionary", ("med",)))
    ]
    return markdown([f"{len(pairs):,} medical queries", "F1 (false alarms, %)"], rows)


def _misspelt_words(study: Study, pairs: Pairs) -> list[str]:
    found = set()
    for source, target in pairs:
        words = study.scorer.lexicon.segment(target)
        for end, word in zip(accumulate(map(len, words)), words, strict=True):
            if len(word) > 1 and source[end - len(word) : end] != word:
                found.add(word)
    return random.Random(0).sample(sorted(found), len(found))


def _measure(pairs: Pairs, predictions: list[str]) -> Metrics:
    return measure([source for source, _ in pairs], [target for _, target in pairs], predictions)


def _cell(metrics: Metrics) -> str:
    score = f"{100 * metrics.strict_correction.f1:.1f}"
    has_clean = metrics.sentences > metrics.erroneous
    return f"{score} ({100 * metrics.false_alarms:.1f})" if has_clean else score


def _by_domain(title: str, rows: list[list[str]]) -> str:
    return markdown([title, *DOMAIN_SETS], rows)
