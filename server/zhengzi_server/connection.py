"""The arguments by which a command reaches a corrector, and the options it sends."""

import argparse
import os
from pathlib import Path

from zhengzi import Client, InvalidFileError, InvalidInputError, Tls, UnknownDictionaryError
from zhengzi.client import DEFAULT_RETRIES
from zhengzi.job import Keywords
from zhengzi.options import SIMILARITIES
from zhengzi_decoder.dictionary_folder import dictionary_name, scan

KEY_VARIABLE = "ZHENGZI_API_KEY"


def add_server_arguments(parser: argparse.ArgumentParser, url_help: str) -> None:
    """Add what `open_remote` reads."""
    group = parser.add_argument_group("server")
    group.add_argument("--url", action="append", metavar="HOST:PORT", help=url_help)
    group.add_argument(
        "--api-key-file",
        type=Path,
        metavar="FILE",
        help=f"holds the key (default: ${KEY_VARIABLE})",
    )
    group.add_argument("--tls", action="store_true", help="use TLS; implied by the next three")
    group.add_argument("--tls-ca", type=Path, metavar="PEM", help="the server's authority")
    group.add_argument("--tls-cert", type=Path, metavar="PEM", help="certificate for mutual TLS")
    group.add_argument("--tls-key", type=Path, metavar="PEM", help="that certificate's key")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add what `open_client` and `keywords` read."""
    group = parser.add_argument_group("correction")
    group.add_argument(
        "--dictionary",
        action="append",
        default=[],
        metavar="NAME_OR_FILE",
        help="a word list, or the name of one that the server or --dictionaries offers; repeatable",
    )
    group.add_argument("--term", action="append", default=[], help="a right spelling; repeatable")
    group.add_argument(
        "--min-confidence", type=float, metavar="P", help="make only edits this sure, from 0 to 1"
    )
    group.add_argument(
        "--similarity",
        choices=SIMILARITIES,
        default="any",
        help="allow only sound-alike (speech recognition) or look-alike (OCR) edits",
    )
    group.add_argument(
        "--latin",
        nargs="?",
        const=True,
        type=Path,
        metavar="DIR",
        help="also correct Latin-script terms, with the model in DIR or else the server's",
    )
    add_server_arguments(parser, "a server's gRPC address; repeatable (default: run embedded)")
    embedded = parser.add_argument_group("without --url")
    embedded.add_argument("--dictionaries", type=Path, metavar="DIR", help="word lists to name")
    embedded.add_argument("--checkpoint", type=Path, metavar="DIR", help="other weights")


def open_remote(
    urls: list[str], arguments: argparse.Namespace, retries: int = DEFAULT_RETRIES
) -> Client:
    tls = Tls(ca=arguments.tls_ca, certificate=arguments.tls_cert, key=arguments.tls_key)
    key_file = arguments.api_key_file
    key = key_file.read_text("utf-8-sig", "replace") if key_file else os.getenv(KEY_VARIABLE, "")
    return Client(
        urls,
        api_key=key.strip(),
        tls=tls if tls != Tls() else arguments.tls,
        retries=retries,
    )


def open_client(arguments: argparse.Namespace) -> Client:
    """A client of the servers at `--url`, or an embedded one."""
    latin = arguments.latin if isinstance(arguments.latin, Path) else None
    if arguments.url:
        if arguments.checkpoint or arguments.dictionaries or latin:
            raise InvalidInputError(
                "with --url, give --checkpoint, --dictionaries and --latin's folder to the server"
            )
        return open_remote(arguments.url, arguments)
    if arguments.latin and not latin:
        raise InvalidInputError("without --url, --latin needs the folder of a term model")
    return Client.embedded(
        checkpoint=arguments.checkpoint, dictionaries=_embedded_files(arguments), latin=latin
    )


def keywords(arguments: argparse.Namespace) -> Keywords:
    """What to pass to `correct` on the client that `open_client` gave."""
    names, files = _names_and_files(arguments)
    terms = list(arguments.term)
    if arguments.url:
        terms += [term for file in files for term in _terms_to_send(file)]
    else:
        names += map(dictionary_name, files)
    return Keywords(
        dictionary=names,
        terms=terms,
        min_confidence=arguments.min_confidence,
        similarity=arguments.similarity,
        latin=bool(arguments.latin),
    )


def _names_and_files(arguments: argparse.Namespace) -> tuple[list[str], list[Path]]:
    names, files = [], []
    for value in dict.fromkeys(arguments.dictionary):
        if Path(value).is_file():
            files.append(Path(value))
        elif arguments.url or arguments.dictionaries:
            names.append(value)
        else:
            raise InvalidFileError(
                f"{value}: no such file; a dictionary's name needs --url or --dictionaries"
            )
    return names, files


def _embedded_files(arguments: argparse.Namespace) -> list[Path]:
    """Only the word lists that are asked for, since a folder may hold large ones."""
    names, files = _names_and_files(arguments)
    if names:
        offered = scan(arguments.dictionaries)
        if unknown := [name for name in names if name not in offered]:
            raise UnknownDictionaryError(
                f"unknown dictionary {unknown[0]!r}; offered: {', '.join(offered) or 'none'}"
            )
        files += [file.path for name in names for file in offered[name]]
    return files


def _terms_to_send(file: Path) -> list[str]:
    from zhengzi_decoder.dictionary_files import read_dictionary

    entries = read_dictionary(file).entries
    if entries.pairs or any(weight != 1 for weight in entries.terms.values()):
        raise InvalidInputError(
            f"{file} has pairs or weights, which a request cannot carry; "
            "put it in the server's --dictionaries folder and give its name"
        )
    return list(entries.terms)
