"""Showing other people's text, and progress, on a terminal."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

# Controls but the tab, bidirectional overrides, line separators and undecodable bytes.
_UNSAFE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` on one line, with whatever could steer a terminal spelt out as JSON would."""
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def tell(message: str) -> None:
    """Print one line on standard error."""
    print(f"zhengzi: {printable(message)}", file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A callback for (done, total). A bar appears on a terminal once work proves to have steps."""
    with ExitStack() as stack:
        bar = None

        def update(done: int, total: int) -> None:
            nonlocal bar
            if bar is None and done < total and sys.stderr.isatty():
                from rich.console import Console
                from rich.markup import escape
                from rich.progress import Progress

                bar = stack.enter_context(
                    Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
                )
                bar.add_task(escape(printable(label)))
            if bar is not None:
                bar.update(bar.task_ids[0], completed=done, total=total)

        yield update
