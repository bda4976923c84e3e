"""`zhengzi correct`: correct an argument, standard input, files or folders."""

import argparse
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from zhengzi import Correction, InvalidFileError, InvalidInputError
from zhengzi_decoder.text_files import split_lines
from zhengzi_server import connection, documents
from zhengzi_server.diff import diff_lines, json_lines
from zhengzi_server.documents import Document
from zhengzi_server.terminal import printable, progress_bar, tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument("text", nargs="?", metavar="TEXT", help="default: standard input")
    source.add_argument(
        "--file",
        action="extend",
        nargs="+",
        default=[],
        type=Path,
        metavar="PATH",
        help="files, or folders to search for text files",
    )
    parser.add_argument(
        "--format",
        choices=("text", "diff", "jsonl"),
        help="default: diff on a terminal or for several files, otherwise text",
    )
    parser.add_argument(
        "--output", type=Path, metavar="PATH", help="write corrected copies to this file or folder"
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="let --output replace files, but never originals"
    )
    connection.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if arguments.text is None and not arguments.file and sys.stdin.isatty():
        raise InvalidInputError("give a text, --file or standard input")
    # Unlike Path.is_file, this takes a text too long to be a name.
    if arguments.text and os.path.isfile(arguments.text):  # noqa: PTH113
        tell(f"correcting the text {arguments.text!r}; for the file of that name, use --file")
    found = documents.find(arguments.file)
    paths: list[Path | None] = [path for path, _ in found] or [None]
    copies: list[Path | None] = [None] * len(paths)
    if arguments.output:
        copies[:] = documents.plan_copies(
            arguments.file, found, arguments.output, arguments.overwrite
        )
    keywords = connection.keywords(arguments)
    unread = 0
    with connection.open_client(arguments) as client:
        for path, copy in zip(paths, copies, strict=True):
            try:
                document = (
                    documents.read(path) if arguments.text is None else Document(arguments.text)
                )
            except InvalidFileError as error:
                tell(str(error))
                unread += 1
                continue
            with progress_bar(str(path or "Correcting")) as keywords["progress"]:
                correction = client.correct(document.text, **keywords)
            _show(document, correction, arguments)
            if copy:
                documents.write_copy(document, correction.text, copy)
                tell(f"wrote {copy} with {len(correction.edits):,} correction(s)")
    return 1 if unread else 0


def _show(document: Document, correction: Correction, arguments: argparse.Namespace) -> None:
    on_terminal = sys.stdout.isatty()
    name = None if document.path is None else str(document.path)
    chosen = arguments.format or _default_format(arguments, on_terminal)
    if chosen == "jsonl":
        _write_lines(json_lines(document.text, correction.edits, name))
    elif chosen == "diff":
        colour = on_terminal and not os.getenv("NO_COLOR") and os.getenv("TERM") != "dumb"
        _write_lines(diff_lines(document.text, correction.edits, name, colour))
        if on_terminal and not (correction.edits or arguments.output):
            tell(f"no corrections in {name}" if name else "no corrections")
    elif chosen == "text" and on_terminal:
        _write_lines(map(printable, split_lines(correction.text.rstrip("\r\n"))))
    elif chosen == "text":
        bom = document.bom if document.codec == "utf_8" else ""
        # An argument cannot end its own line; a file comes back with exactly the ends it had.
        end = "" if arguments.text is None else "\n"
        sys.stdout.buffer.write(f"{bom}{correction.text}{end}".encode())


def _default_format(arguments: argparse.Namespace, on_terminal: bool) -> str | None:
    if on_terminal:
        return "diff"
    if arguments.output:
        return None
    several = len(arguments.file) > 1 or any(path.is_dir() for path in arguments.file)
    return "diff" if several else "text"


def _write_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)
    sys.stdout.flush()
