"""Shares the encoder among requests, one bounded batch at a time.

Short requests go first, so that a sentence waits for one batch of a document and not for all of
it. Long requests take turns with each other. Batches that are ready together share one call.
"""

import math
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Literal

from zhengzi.errors import DeadlineExceededError, OverloadedError, UnavailableError
from zhengzi_decoder.encoding import Tensors
from zhengzi_models.corrector.settings import CorrectorSettings
from zhengzi_models.corrector.tally import Tally
from zhengzi_models.isolation import RunTogether, answer_each

Size = Literal["short", "long"]

# However many short requests wait, a long one gets a turn after this long.
_LONG_PATIENCE_SECONDS = 0.25
# Asking whether a caller has left is a round trip to Triton; one who has just come has not.
_FRESH_SECONDS = 0.005


@dataclass(slots=True, kw_only=True)
class Job:
    size: Size
    characters: int
    steps: Generator[Tensors, Tensors, Tensors]
    """Yields the encoder's inputs, is sent its outputs, and returns the reply.

    It yields no tensors to give way during work that needs no encoder.
    """
    is_abandoned: Callable[[], bool]
    finish: Callable[[Tensors | Exception], None]
    """Called exactly once, and must not raise."""
    arrived: float = field(default_factory=time.monotonic)
    batch: Tensors | None = None


class Scheduler:
    def __init__(self, encode: RunTogether, settings: CorrectorSettings, tally: Tally) -> None:
        self._encode = encode
        self._tally = tally
        self._room = {"short": settings.short_requests, "long": settings.long_requests}
        self._short_characters = settings.short_characters
        self._call_tokens = {"short": settings.call_tokens, "long": settings.call_tokens // 2}
        self._changed = threading.Condition()
        self._waiting: dict[Size, deque[Job]] = {"short": deque(), "long": deque()}
        self._in_progress: Counter[Size] = Counter()
        self._characters: Counter[Size] = Counter()
        self._long_served = 0.0
        self._closed = False
        self._busy_since: dict[int, float] = {}
        self._failing_since = math.inf
        self._lanes = [
            threading.Thread(target=self._run_lane, args=(lane,), daemon=True)
            for lane in range(settings.lanes)
        ]
        for lane in self._lanes:
            lane.start()

    def submit(self, job: Job) -> None:
        """Take `job` on, or raise at once."""
        with self._changed:
            if self._closed:
                raise UnavailableError("shutting down")
            if self._in_progress[job.size] >= self._room[job.size]:
                raise OverloadedError(f"{self._room[job.size]} {job.size} requests are in progress")
            if job.size == "short" and self._characters["short"] >= self._short_characters:
                raise OverloadedError(
                    f"short requests of {self._short_characters:,} characters are in progress"
                )
            self._in_progress[job.size] += 1
            self._characters[job.size] += job.characters
            self._waiting[job.size].append(job)
            self._changed.notify()

    def close(self) -> None:
        """Refuse new jobs. Those already taken on are still finished."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def join(self) -> None:
        for lane in self._lanes:
            lane.join()

    @property
    def in_progress(self) -> int:
        with self._changed:
            return self._in_progress.total()

    @property
    def is_drained(self) -> bool:
        return self._closed and not self.in_progress

    @property
    def heartbeat(self) -> float:
        """A time that keeps advancing unless a lane is stuck or the encoder keeps failing."""
        with self._changed:
            return min(time.monotonic(), self._failing_since, *self._busy_since.values())

    def _run_lane(self, lane: int) -> None:
        while size := self._await_turn(lane):
            if jobs := self._gather(size):
                self._run_call(jobs)
            if size == "long":
                self._long_served = time.monotonic()

    def _await_turn(self, lane: int) -> Size | None:
        """The size to serve next; None once the scheduler is closed and nothing waits."""
        with self._changed:
            self._busy_since.pop(lane, None)
            short, long = self._waiting["short"], self._waiting["long"]
            self._changed.wait_for(lambda: short or long or self._closed)
            if not (short or long):
                return None
            now = self._busy_since[lane] = time.monotonic()
            if long and (not short or now - self._long_served > _LONG_PATIENCE_SECONDS):
                self._long_served = now
                return "long"
            return "short"

    def _gather(self, size: Size) -> list[Job]:
        """Jobs from the head of the queue whose batches fit one call."""
        jobs: list[Job] = []
        rows = length = 0
        # Bounded, because jobs that need no encoder could keep coming.
        for _ in range(len(self._waiting[size])):
            with self._changed:
                if not self._waiting[size]:
                    break
                job = self._waiting[size].popleft()
            if (batch := self._next_batch(job)) is None:
                continue
            if not batch:
                self._put_back(job, first=False)
                break
            more_rows, own_length = batch["characters"].shape
            rows, length = rows + more_rows, max(length, own_length)
            if jobs and rows * length > self._call_tokens[size]:
                self._put_back(job, first=True)
                break
            jobs.append(job)
        return jobs

    def _next_batch(self, job: Job) -> Tensors | None:
        """What `job` wants encoded; None if it is over."""
        age = time.monotonic() - job.arrived
        if age > _FRESH_SECONDS and job.is_abandoned():
            self._finish(job, DeadlineExceededError("the caller has gone"))
        elif job.batch is None:
            self._tally.add("zhengzi_stage_seconds_total", age, stage="queue")
            self._advance(job, None)
        elif not job.batch:
            self._advance(job, job.batch)
        return job.batch

    def _run_call(self, jobs: list[Job]) -> None:
        with self._tally.timing("encoder"):
            answers = answer_each(self._encode, [job.batch for job in jobs if job.batch])
        self._tally.add("zhengzi_encoder_calls_total")
        failed = all(isinstance(answer, Exception) for answer in answers)
        self._failing_since = min(self._failing_since, time.monotonic()) if failed else math.inf
        for job, answer in zip(jobs, answers, strict=True):
            if isinstance(answer, Exception):
                self._finish(job, answer)
            else:
                self._advance(job, answer)
            if job.batch is not None:
                self._put_back(job, first=job.size == "short")

    def _advance(self, job: Job, outputs: Tensors | None) -> None:
        try:
            with self._tally.timing("decoder"):
                job.batch = next(job.steps) if outputs is None else job.steps.send(outputs)
        except StopIteration as done:
            self._finish(job, done.value)
        except Exception as error:
            self._finish(job, error)

    def _put_back(self, job: Job, *, first: bool) -> None:
        with self._changed:
            queue = self._waiting[job.size]
            queue.insert(0 if first else len(queue), job)
            self._changed.notify()

    def _finish(self, job: Job, answer: Tensors | Exception) -> None:
        job.batch = None
        job.finish(answer)
        self._tally.observe(job.size, time.monotonic() - job.arrived)
        with self._changed:
            self._in_progress[job.size] -= 1
            self._characters[job.size] -= job.characters
