"""The scheduler, with an encoder that the test opens one call at a time."""

import queue
import threading
import time
from concurrent.futures import Future

import numpy as np
import pytest

from zhengzi.errors import DeadlineExceededError, OverloadedError, UnavailableError
from zhengzi_models.corrector.scheduler import Job, Scheduler
from zhengzi_models.corrector.settings import CorrectorSettings
from zhengzi_models.corrector.tally import Tally

WAIT = 10
POISON = 13


class Rig:
    def __init__(self):
        self.calls = queue.Queue()
        self.permits = threading.Semaphore(0)
        settings = CorrectorSettings(
            call_tokens=100, short_requests=6, short_characters=250, long_requests=2
        )
        self.scheduler = Scheduler(self._encode, settings, Tally())

    def _encode(self, batches):
        names = [int(batch["characters"][0, 0]) for batch in batches]
        self.calls.put(names)
        self.permits.acquire()
        if POISON in names:
            raise UnavailableError("poisoned")
        return batches

    def submit(self, name, size="short", batches=1, length=10, gone=lambda: False):
        def steps():
            for _ in range(batches):
                outputs = yield {"characters": np.full((1, length), name)}
            return int(outputs["characters"][0, 0])

        answer = Future()
        job = Job(
            size=size, characters=length, steps=steps(), is_abandoned=gone, finish=answer.set_result
        )
        self.scheduler.submit(job)
        return answer

    def occupy(self, size="short", batches=1):
        """Submit job 0 and wait until the encoder holds it."""
        answer = self.submit(0, size, batches, length=50)
        assert self.calls.get(timeout=WAIT) == [0]
        return answer

    def next_call(self):
        self.permits.release()
        return self.calls.get(timeout=WAIT)

    def finish(self):
        self.permits.release(1000)
        self.scheduler.close()
        self.scheduler.join()


@pytest.fixture
def rig():
    rig = Rig()
    yield rig
    rig.finish()


def test_a_short_request_does_all_its_rounds_before_the_next_batch_of_a_long_one(rig):
    rig.occupy("long", batches=3)
    rig.submit(1, batches=2)
    assert [rig.next_call() for _ in range(3)] == [[1], [1], [0]]


def test_long_requests_take_turns(rig):
    rig.occupy("long", batches=3)
    rig.submit(1, "long", batches=3, length=50)
    assert [rig.next_call() for _ in range(4)] == [[1], [0], [1], [0]]


def test_short_requests_cannot_starve_a_long_one(rig):
    rig.occupy(batches=100)
    rig.submit(1, "long")
    time.sleep(0.3)
    assert rig.next_call() == [1]


def test_work_that_needs_no_encoder_gives_way_too(rig):
    def steps():
        while not short.done():
            yield {}
        return "done"

    long, short = Future(), Future()
    job = Job(
        size="long", characters=1, steps=steps(), is_abandoned=lambda: False, finish=long.set_result
    )
    rig.scheduler.submit(job)
    rig.permits.release()
    short.set_result(rig.submit(1).result(WAIT))
    assert (long.result(WAIT), rig.calls.get_nowait(), rig.calls.empty()) == ("done", [1], True)


def test_waiting_requests_share_calls_up_to_the_budget_and_get_their_own_answers(rig):
    rig.occupy()
    answers = [rig.submit(name, length=30) for name in range(1, 6)]
    assert [rig.next_call(), rig.next_call()] == [[1, 2, 3], [4, 5]]
    rig.finish()
    assert [answer.result() for answer in answers] == [1, 2, 3, 4, 5]


def test_a_batch_that_breaks_the_encoder_fails_alone(rig):
    rig.occupy()
    answers = [rig.submit(name) for name in (1, POISON, 2)]
    rig.finish()
    first, poisoned, last = (answer.result() for answer in answers)
    assert (first, type(poisoned), last) == (1, UnavailableError, 2)


def test_each_size_has_its_own_bound_and_room_comes_back(rig):
    rig.occupy("long")
    rig.submit(1, "long")
    with pytest.raises(OverloadedError, match="2 long requests"):
        rig.submit(2, "long")
    rig.submit(3)
    assert rig.next_call() == [3]
    rig.submit(2, "long")


def test_short_requests_are_bounded_by_their_characters_too(rig):
    rig.occupy()
    rig.submit(1, length=200)
    with pytest.raises(OverloadedError, match="250 characters"):
        rig.submit(2)
    assert rig.next_call() == [1]
    rig.submit(2)


def test_a_caller_who_has_gone_gets_no_more_of_the_encoder(rig):
    rig.occupy()
    gone = rig.submit(1, gone=lambda: True)
    rig.submit(2)
    time.sleep(0.01)
    assert rig.next_call() == [2]
    assert isinstance(gone.result(WAIT), DeadlineExceededError)


def test_closing_refuses_new_requests_and_finishes_those_between_rounds(rig):
    answer = rig.occupy(batches=3)
    rig.scheduler.close()
    with pytest.raises(UnavailableError, match="shutting down"):
        rig.submit(1)
    assert not rig.scheduler.is_drained
    rig.finish()
    assert answer.result() == 0
    assert rig.scheduler.is_drained


def test_the_heartbeat_stands_still_only_while_a_call_is_stuck(rig):
    assert rig.scheduler.heartbeat < rig.scheduler.heartbeat
    rig.occupy()
    stuck = rig.scheduler.heartbeat
    time.sleep(0.01)
    assert rig.scheduler.heartbeat == stuck


def test_the_heartbeat_stands_still_from_a_failed_call_until_a_good_one(rig):
    rig.permits.release(3)
    rig.submit(POISON).result(WAIT)
    time.sleep(0.05)
    failing = rig.scheduler.heartbeat
    rig.submit(POISON).result(WAIT)
    assert rig.scheduler.heartbeat == failing
    rig.submit(1).result(WAIT)
    assert rig.scheduler.heartbeat > failing
