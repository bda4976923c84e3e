"""When and where a failed request is sent again.

gRPC's own retry policy sees only status codes, and Triton answers a wrong key with the same code
as a full queue, so the policy is here.
"""

import random
import time

from zhengzi.errors import UnavailableError, ZhengziError

_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 2.0


class Attempts:
    """One request's attempts: every address in turn, then a pause and another round."""

    def __init__(self, *, first: int, addresses: int, retries: float, end: float) -> None:
        self.address = first % addresses
        self._addresses = addresses
        self._retries = retries
        self._end = end
        self._failures = 0
        self._pause = _FIRST_PAUSE_SECONDS

    @property
    def seconds_left(self) -> float:
        return self._end - time.monotonic()

    def pause_after(self, error: ZhengziError) -> float:
        """The seconds to wait before the next attempt. Raises `error` if there is to be none."""
        self._failures += 1
        self.address = (self.address + 1) % self._addresses
        rounds, tried_in_round = divmod(self._failures, self._addresses)
        pause = 0.0
        if not tried_in_round:
            # Jitter keeps callers that were refused together from returning together.
            pause = self._pause * random.uniform(0.5, 1)
            self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        # An attempt with next to no time would only hide the cause behind a missed deadline.
        in_time = pause + _FIRST_PAUSE_SECONDS < self.seconds_left
        if isinstance(error, UnavailableError) and rounds <= self._retries and in_time:
            return pause
        raise error from None
