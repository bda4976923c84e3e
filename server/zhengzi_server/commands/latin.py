"""`zhengzi latin`: train, import or tune the model that corrects Latin-script terms."""

import argparse
from dataclasses import replace
from pathlib import Path

from zhengzi.errors import InvalidFileError, InvalidInputError
from zhengzi_decoder.dictionary_files import read_dictionary
from zhengzi_decoder.latin import LatinCorrector
from zhengzi_decoder.latin.channel import ChannelMethod
from zhengzi_decoder.latin.model import LatinModel, check_replaceable
from zhengzi_decoder.latin.settings import SimilaritySettings
from zhengzi_training.latin.assembly import assemble
from zhengzi_training.latin.corpus import learn, read_corpus
from zhengzi_training.latin.fasttext_file import read_fasttext
from zhengzi_training.latin.search import changed, fixed, grid_search
from zhengzi_training.latin.terminology_files import read_terminology

_TRIALS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    train = actions.add_parser("train", help="learn from your own reports")
    train.add_argument("corpus", type=Path, nargs="+", help="text files, .gz files or folders")
    imported = actions.add_parser("import", help="import a fastText model, such as BioWordVec")
    imported.add_argument("fasttext", type=Path, help="a .bin file")
    imported.add_argument(
        "--max-words",
        type=int,
        default=500_000,
        help="keep this many of the most frequent words (default: %(default)s)",
    )
    for action in train, imported:
        action.add_argument("--output", type=Path, required=True, metavar="DIR")
        action.add_argument(
            "--terminology",
            type=Path,
            action="append",
            default=[],
            metavar="FILE",
            help="a word list, a user dictionary or a SNOMED CT description file; may be repeated",
        )
        action.add_argument(
            "--paper-method",
            action="store_true",
            help="correct by nearest fastText neighbours, as the paper does",
        )
    search = actions.add_parser("search", help="grid-search the settings of the paper's method")
    search.add_argument("model", type=Path, metavar="DIR")
    search.add_argument("misspellings", type=Path, help="rows of wrong<TAB>right")
    search.add_argument("--clean", type=Path, metavar="FILE", help="correct text, to leave alone")
    search.add_argument(
        "--output", type=Path, metavar="DIR", help="write a model that uses the best settings"
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.output:
        check_replaceable(arguments.output)
    model = _search(arguments) if arguments.action == "search" else _build(arguments)
    if arguments.output:
        model.save(arguments.output)
        print(
            f"Wrote {arguments.output}: {(model.usage.corpus_frequencies > 0).sum():,} corpus words"
            f", {(model.usage.term_counts > 0).sum():,} terminology words."
        )
    return 0


def _build(arguments: argparse.Namespace) -> LatinModel:
    terminology = read_terminology(arguments.terminology)
    if arguments.action == "train":
        corpus = learn(read_corpus(arguments.corpus))
    elif arguments.max_words > 0:
        corpus = read_fasttext(arguments.fasttext, arguments.max_words)
    else:
        raise InvalidInputError("--max-words must be at least 1")
    similarity = SimilaritySettings() if arguments.paper_method else None
    return replace(assemble(corpus, terminology), similarity=similarity)


def _search(arguments: argparse.Namespace) -> LatinModel:
    model = LatinModel.load(arguments.model)
    pairs = list(read_dictionary(arguments.misspellings).entries.pairs.items())
    if not pairs:
        raise InvalidFileError(f"{arguments.misspellings}: holds no rows of wrong<TAB>right")
    clean = list(read_corpus([arguments.clean] if arguments.clean else []))
    trials = grid_search(model, pairs, clean)
    print(f"neighbours  cosine  distance  frequent words  {'fixed':<24}clean words changed")
    for settings, fixes, changes in trials[:_TRIALS_SHOWN]:
        print(
            f"{settings.neighbours:>10}  {settings.min_cosine:>6.2f}  {settings.max_distance:>8}  "
            f"{settings.frequent_words:>14,}  {fixes!s:<24}{changes}"
        )
    default = LatinCorrector(ChannelMethod(model)).edits
    print(f"{'the default method':<46}{fixed(default, pairs)!s:<24}{changed(default, clean)}")
    return replace(model, similarity=trials[0].settings)
