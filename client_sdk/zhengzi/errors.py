"""Every error that Zhengzi raises, shared by the SDK and the server."""

from collections.abc import Mapping
from types import MappingProxyType

from zhengzi.results import Correction


class ZhengziError(Exception):
    """The base of all Zhengzi errors."""

    finished: Mapping[int, Correction] = MappingProxyType({})
    """When correcting a list fails part-way: the texts that were done, by index."""


class InvalidInputError(ZhengziError):
    """The request is malformed. Sending it again will not help."""


class InputTooLargeError(InvalidInputError):
    """The request is past a documented limit."""


class UnknownDictionaryError(InvalidInputError):
    """No dictionary has the requested name."""


class InvalidFileError(ZhengziError):
    """A dictionary, checkpoint, term model or data file cannot be read."""


class SetupError(ZhengziError):
    """This installation or machine lacks something that the operation needs."""


class UnavailableError(ZhengziError):
    """The server is unreachable, starting, stopping or recovering. Try again later."""


class OverloadedError(UnavailableError):
    """The server refused the request because its queue is full."""


class DeadlineExceededError(ZhengziError):
    """The answer did not come in time."""


class AuthenticationError(ZhengziError):
    """The server wants a key and got none or a wrong one, or its certificate is not trusted."""


class ServerError(ZhengziError):
    """The server failed through no fault of the request."""


def closed_client_error() -> ZhengziError:
    return ZhengziError("the client is closed")
