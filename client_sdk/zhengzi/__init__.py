"""Chinese spelling correction: `Client("localhost:8001").correct(text)`, or `Client.embedded()`."""

from zhengzi.async_client import AsyncClient
from zhengzi.client import Client
from zhengzi.errors import (
    AuthenticationError,
    DeadlineExceededError,
    InputTooLargeError,
    InvalidFileError,
    InvalidInputError,
    OverloadedError,
    ServerError,
    SetupError,
    UnavailableError,
    UnknownDictionaryError,
    ZhengziError,
)
from zhengzi.results import Alternative, Correction, DictionaryInfo, Edit
from zhengzi.tls import Tls

__all__ = [
    "Alternative",
    "AsyncClient",
    "AuthenticationError",
    "Client",
    "Correction",
    "DeadlineExceededError",
    "DictionaryInfo",
    "Edit",
    "InputTooLargeError",
    "InvalidFileError",
    "InvalidInputError",
    "OverloadedError",
    "ServerError",
    "SetupError",
    "Tls",
    "UnavailableError",
    "UnknownDictionaryError",
    "ZhengziError",
]
