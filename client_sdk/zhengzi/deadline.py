"""How long a call may take."""

import time

from zhengzi.errors import DeadlineExceededError, InvalidInputError

REQUEST_SECONDS = 60.0
# gRPC takes a deadline in the far future for one in the past.
_LONGEST_REQUEST_SECONDS = 86_400.0


class Deadline:
    """A caller's timeout covers the whole call. Without one, each request gets a default."""

    def __init__(self, timeout: float | None = None) -> None:
        if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
            raise InvalidInputError("timeout must be a positive number of seconds")
        self._end = None if timeout is None else time.monotonic() + timeout

    def start_request(self) -> float:
        """When a request that starts now must be answered, retries included, in monotonic time."""
        now = time.monotonic()
        if self._end is None:
            return now + REQUEST_SECONDS
        if self._end <= now:
            raise DeadlineExceededError("the call's timeout has passed")
        return min(self._end, now + _LONGEST_REQUEST_SECONDS)
