"""`zhengzi evaluate`: accuracy on labelled pairs, alone or beside the papers' tables."""

import argparse
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from zhengzi import Client, Correction, InvalidInputError, UnknownDictionaryError
from zhengzi.job import Keywords
from zhengzi_decoder.dictionary_files import read_dictionary
from zhengzi_server import connection, score_tables, terminal
from zhengzi_training import papers
from zhengzi_training.metrics import Metrics, measure, without_de_edits
from zhengzi_training.pairs import read_pairs

_PAPER_SETS = {"sighan": papers.SIGHAN_SETS, "domains": papers.DOMAIN_SETS}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "pairs", nargs="*", type=Path, metavar="PAIRS.tsv", help="rows of source<TAB>target"
    )
    parser.add_argument("--format", choices=("table", "json"), default="table")
    parser.add_argument(
        "--ignore-de", action="store_true", help="undo edits to 地 and 得, as is usual for SIGHAN13"
    )
    parser.add_argument(
        "--predictions", type=Path, metavar="DIR", help="save each file's results as NAME.jsonl"
    )
    parser.add_argument(
        "--papers",
        type=Path,
        metavar="DATA",
        help="in place of files, print the papers' tables from DATA/eval and DATA/dictionaries",
    )
    parser.add_argument("--only", choices=_PAPER_SETS, help="with --papers, just these sets")
    connection.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    _check(arguments)
    if arguments.format == "json":
        results = (
            [asdict(comparison) for comparison in _comparisons(arguments)]
            if arguments.papers
            else [{"file": str(path), **asdict(metrics)} for path, metrics in _measure(arguments)]
        )
        print(json.dumps(results, indent=2))
    elif arguments.papers:
        for comparison in _comparisons(arguments):
            print(score_tables.comparison_table(comparison), flush=True)
        print(papers.FOOTNOTE)
    else:
        for path, metrics in _measure(arguments):
            print(score_tables.metrics_table(str(path), metrics), flush=True)
    return 0


def _check(arguments: argparse.Namespace) -> None:
    if bool(arguments.pairs) == bool(arguments.papers):
        raise InvalidInputError("give either files of pairs or --papers DATA")
    if arguments.only and not arguments.papers:
        raise InvalidInputError("--only goes with --papers")
    for option in ("dictionary", "dictionaries", "term", "ignore_de", "predictions"):
        if arguments.papers and getattr(arguments, option):
            raise InvalidInputError(f"--{option.replace('_', '-')} does not go with --papers")
    if arguments.predictions and len({p.stem for p in arguments.pairs}) < len(arguments.pairs):
        raise InvalidInputError("--predictions needs files whose names differ")


def _measure(arguments: argparse.Namespace) -> Iterator[tuple[Path, Metrics]]:
    # Whatever can be refused is refused before the slow part.
    sets = {path: read_pairs(path) for path in arguments.pairs}
    keywords = connection.keywords(arguments)
    if arguments.predictions:
        arguments.predictions.mkdir(parents=True, exist_ok=True)
    with connection.open_client(arguments) as client:
        for path, pairs in sets.items():
            sources, targets = zip(*pairs, strict=True)
            results = _correct(client, sources, keywords, path.name)
            if arguments.predictions:
                _save(arguments.predictions / f"{path.stem}.jsonl", pairs, results)
            predictions = [result.text for result in results]
            if arguments.ignore_de:
                predictions = list(map(without_de_edits, sources, predictions))
            yield path, measure(sources, targets, predictions)


def _comparisons(arguments: argparse.Namespace) -> Iterator[papers.Comparison]:
    names = _PAPER_SETS.get(arguments.only, papers.SIGHAN_SETS + papers.DOMAIN_SETS)
    sets = {name: read_pairs(arguments.papers / "eval" / f"{name}.tsv") for name in names}
    folder = arguments.papers / "dictionaries"
    lists = {n: read_dictionary(folder / f"{n}.txt") for n in names if n in papers.DOMAIN_SETS}
    keywords = connection.keywords(arguments)
    if not arguments.url:
        arguments.dictionary = [str(folder / f"{name}.txt") for name in lists]

    with connection.open_client(arguments) as client:
        versions = {info.name: info.version for info in client.dictionaries()}
        for name, report in lists.items():
            if versions.get(name) != report.version:
                raise UnknownDictionaryError(
                    f"the server lacks the paper's {name} list; serve --dictionaries {folder}"
                )

        def predict(sources: Sequence[str], dictionary: str | None) -> list[str]:
            chosen = keywords | {"dictionary": [dictionary] if dictionary else []}
            return [result.text for result in _correct(client, sources, chosen, "Correcting")]

        for name, pairs in sets.items():
            if name in lists:
                yield from papers.compare_domain(name, pairs, lists[name].entries.terms, predict)
            else:
                yield from papers.compare_sighan(name, pairs, predict)


def _correct(
    client: Client, sources: Sequence[str], keywords: Keywords, label: str
) -> list[Correction]:
    with terminal.progress_bar(label) as progress:
        return client.correct(sources, **keywords | {"progress": progress})


def _save(path: Path, pairs: papers.Pairs, results: Sequence[Correction]) -> None:
    with path.open("w", encoding="utf-8") as file:
        for (source, target), result in zip(pairs, results, strict=True):
            row = {"source": source, "target": target, "prediction": result.text}
            edits = [asdict(edit) for edit in result.edits]
            print(json.dumps({**row, "edits": edits}, ensure_ascii=False), file=file)
