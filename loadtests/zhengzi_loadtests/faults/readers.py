"""Damaged dictionary files of every format are read under a memory and a time cap."""

import gzip
import multiprocessing
import random
import resource
import signal
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from zhengzi import InvalidFileError
from zhengzi_decoder.dictionary_files import read_dictionary
from zhengzi_loadtests import workload
from zhengzi_loadtests.faults.findings import FaultSettings, Finding, none_allowed

_MEGABYTES = 500
_SECONDS = 5
_LINES = ("{0}", "{0} 5 n", "{0}\t120", '"{0}",2', "{0}，{1}、", "{0} => {1}", "# {0}\r\n{1};1")
_ENCODINGS = ("utf-8", "utf-8-sig", "gb18030", "utf-16")
_INSERTS = (b"\0", b'"', b",", b"\t", b"\r", b"\n", b" ", b"\xff\xff\xff\x7f", b"=>", b"9", b"e")


class _Hang(BaseException):
    """Not an Exception, so that no reader can swallow it."""


async def run(settings: FaultSettings) -> list[Finding]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        results = pool.submit(_fuzz, settings.fuzzed_files).result()
    total = results.total()
    return [
        Finding("read, or refused with a message", f"{results['read']:,}, {results['refused']:,}"),
        none_allowed(f"crashes, within {_MEGABYTES} MB", results["crash"], total),
        none_allowed(f"reads over {_SECONDS} s", results["hang"], total),
    ]


def _fuzz(count: int) -> Counter[str]:
    cap = psutil.Process().memory_info().vms + _MEGABYTES * 10**6
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    signal.signal(signal.SIGALRM, _raise_hang)
    chance, sound = random.Random(0), _sound_files()
    results: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(count):
            name, data = chance.choice(sound)
            (path := Path(folder, name)).write_bytes(_damaged(chance, data))
            results[_read(path)] += 1
    return results


def _raise_hang(*_: object) -> None:
    raise _Hang


def _read(path: Path) -> str:
    signal.alarm(_SECONDS)
    try:
        read_dictionary(path)
    except InvalidFileError:
        return "refused"
    except _Hang:
        return "hang"
    except Exception:
        return "crash"
    finally:
        signal.alarm(0)
    return "read"


def _sound_files() -> list[tuple[str, bytes]]:
    terms = workload.terms(40)
    lists = [
        "\n".join(line.format(term, term[::-1]) for term in terms).encode(encoding)
        for line in _LINES
        for encoding in _ENCODINGS
    ]
    return [
        *(("list.txt", data) for data in lists),
        *(("list.txt.gz", gzip.compress(data, mtime=0)) for data in lists[::4]),
        *[("list.scel", _sogou(terms))] * 7,
    ]


def _sogou(terms: list[str]) -> bytes:
    def field(data: bytes) -> bytes:
        return len(data).to_bytes(2, "little") + data

    header = b"\x40\x15\0\0".ljust(0x120, b"\0") + len(terms).to_bytes(4, "little")
    syllables = (1).to_bytes(4, "little") + b"\0\0" + field("a".encode("utf-16-le"))
    groups = (
        b"\1\0" + field(b"\0\0") + field(term.encode("utf-16-le")) + field(bytes(10))
        for term in terms
    )
    return header.ljust(0x1540, b"\0") + syllables + b"".join(groups)


def _damaged(chance: random.Random, sound: bytes) -> bytes:
    data = bytearray(sound)
    for _ in range(chance.randint(1, 6)):
        at = chance.randint(0, len(data))
        match chance.randrange(4):
            case 0:
                data[at : at + 4] = chance.randbytes(4)
            case 1:
                del data[at : at + chance.choice((1, 20, len(data)))]
            case 2:
                data[at:at] = chance.choice(_INSERTS) * chance.choice((1, 1, 3, 100, 20_000))
            case _:
                data[at:at] = data[at : at + 30] * chance.choice((1, 500))
    return bytes(data)
