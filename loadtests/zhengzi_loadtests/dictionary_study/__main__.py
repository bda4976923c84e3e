"""Print the dictionary study as Markdown."""

import argparse
from pathlib import Path

from zhengzi_export.cache import exported
from zhengzi_loadtests.dictionary_study import accuracy, scale
from zhengzi_loadtests.dictionary_study.study import Study

SECTIONS = {
    "domains": accuracy.domains,
    "rules": accuracy.rules,
    "paths": accuracy.paths,
    "coverage": accuracy.coverage,
    "queries": accuracy.queries,
    "scale": scale.scale,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m zhengzi_loadtests.dictionary_study")
    parser.add_argument("data", type=Path, help="the public data folder")
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--limit", type=int, metavar="N", help="sample N sentences of each set")
    parser.add_argument("--plot", type=Path, default=Path("coverage.png"), metavar="FILE")
    parser.add_argument("--checkpoint", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    study = Study(exported(arguments.checkpoint), arguments.data, arguments.limit, arguments.plot)
    for name in arguments.only:
        print(SECTIONS[name](study), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
