"""Feeds the file readers damaged and hostile files, under a cap on memory and on CPU time.

    python tests/files/fuzz_readers.py [--cases N] [--seed N] [SAMPLE...]

A reader must give valid entries or raise InvalidFileError. Anything else ends the run with a
traceback and leaves the input in the named file.
"""

import argparse
import gzip
import random
import resource
import signal
import tempfile
import time
from collections import Counter
from pathlib import Path

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.dictionary_files import read_dictionary
from zhengzi_decoder.dictionary_files.report import MAX_TERM_CHARACTERS, MAX_WEIGHT
from zhengzi_training.pairs import read_pairs

MEMORY_BYTES = 2**30
CPU_SECONDS_PER_CASE = 10

SAMPLES = [
    "人民检察院\n维生素B12\n1. 诉讼时效\n# 注释\n",
    "云计算 \t 395499\r检察院 \t 3\r",
    "云计算 5 n\n各省\tge sheng\n'fa'yuan 法院\n",
    "因该 应该 100\niPhone差 iPhoneX\n按装 -> 安装\n",
    '词表,,\r\nterm,weight,wrong\r\n"云,计算",2.5,\r\n应该,,"因\n该"\r\n',
    'source\ttarget\n天汽好\t天气好\n"你号"\t"你好"\n',
]
PIECES = [
    *"\t\n\r ,;|，\"'#->=→.1１²e_a字\0\ufeff\u2028\x85",
    *('""', '","', '\n"', "1,", " a", " 1", "term,", "weight", "nan", "1e999", "sep=,\n"),
]


def damage(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.randint(1, 4)):
        at = chance.randint(0, len(data))
        if chance.random() < 0.7:
            # Mostly between characters, so that the damage gets past the decoding.
            while at < len(data) and data[at] & 0xC0 == 0x80:
                at += 1
        piece = chance.choice(PIECES).encode()
        span = data[at : at + chance.randint(1, 30)]
        # Long runs are what make a careless pattern take quadratic time.
        run = piece * chance.choices([50, 30_000], weights=[9, 1])[0]
        inserted, removed = chance.choices(
            [
                (piece, 0),
                (piece, len(span)),
                (run, 0),
                (span * 20, 0),
                (chance.randbytes(2), 2),
                (b"\xff" * 4, 4),
                (b"", len(data)),
            ],
            weights=[8, 2, 4, 1, 1, 1, 1],
        )[0]
        data = data[:at] + inserted + data[at + removed :]
    return data


def check_dictionary(path: Path) -> None:
    entries = read_dictionary(path).entries
    for text in (*entries.terms, *entries.pairs, *entries.pairs.values()):
        assert 0 < len(text) <= MAX_TERM_CHARACTERS
        assert text == text.strip() and b"\n" not in text.encode()
    assert all(0 < weight <= MAX_WEIGHT for weight in entries.terms.values())


def check_pairs(path: Path) -> None:
    assert all(len(source) == len(target) > 0 for source, target in read_pairs(path))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("samples", nargs="*", type=Path, help="more files to damage")
    parser.add_argument("--cases", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    samples = [text.encode() for text in SAMPLES] * 3
    samples += [text.encode(codec) for text in SAMPLES[-2:] for codec in ("gb18030", "utf-16")]
    samples += [path.read_bytes() for path in arguments.samples] * 2

    def time_is_up(*_: object) -> None:
        raise RuntimeError("past the time cap")

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    signal.signal(signal.SIGVTALRM, time_is_up)
    chance = random.Random(arguments.seed)
    folder = Path(tempfile.mkdtemp())
    outcomes: Counter[str] = Counter()
    slowest = 0.0
    for case in range(arguments.cases):
        data, path = chance.choice(samples), folder / "case.txt"
        if case % 20 == 0:
            data, path = gzip.compress(data, mtime=0), folder / "case.txt.gz"
        path.write_bytes(damage(data, chance))
        for check in (check_dictionary, check_pairs):
            signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS_PER_CASE)
            started = time.process_time()
            try:
                check(path)
                outcomes["read"] += 1
            except InvalidFileError:
                outcomes["refused"] += 1
            except Exception as error:
                raise RuntimeError(f"case {case}, kept in {path}") from error
            slowest = max(slowest, time.process_time() - started)
        path.unlink()
    folder.rmdir()
    print(f"{outcomes['read']} read, {outcomes['refused']} refused, slowest {slowest:.2f} s of CPU")


if __name__ == "__main__":
    main()
