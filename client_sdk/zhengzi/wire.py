"""The `corrector` model's tensors and errors, in both directions (see docs/wire-format.md).

Every tensor is of Triton's type BYTES and has shape (1, n). Functions here take and return its n
elements, so they need neither numpy nor gRPC.
"""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from zhengzi import errors, limits
from zhengzi.options import OPTION_NAMES, Options, checked_options
from zhengzi.results import Alternative, DictionaryInfo, Edit, apply_edits

MODEL = "corrector"
TEXTS = "texts"
OPTIONS = "options"
RESULTS = "results"
DICTIONARIES = "dictionaries"

KEY_NAME = "api-key"
"""The KEY of Triton's `--grpc-restricted-protocol=GROUPS:KEY=VALUE`."""
KEY_HEADER = f"triton-grpc-protocol-{KEY_NAME}"

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode
_DEFAULT_OPTIONS = Options()


def encode_options(options: Options) -> bytes:
    """The one element of `options`. Defaults are left out, so that older servers accept it."""
    chosen = {
        name: value
        for name in OPTION_NAMES
        if (value := getattr(options, name)) != getattr(_DEFAULT_OPTIONS, name)
    }
    return _to_json(chosen).encode()


def decode_request(
    texts: Collection[bytes], options: Collection[bytes] = ()
) -> tuple[list[str], Options]:
    """Validate a request's flattened tensors. Sizes are checked first, so refusal is quick."""
    return _decode_texts(texts), _decode_options(options)


def _decode_texts(elements: Collection[bytes]) -> list[str]:
    if len(elements) > limits.MAX_TEXTS:
        raise errors.InputTooLargeError(
            f"{len(elements):,} texts in one request; the limit is {limits.MAX_TEXTS:,}"
        )
    texts = []
    room = limits.MAX_CHARACTERS
    for index, element in enumerate(elements):
        try:
            # A code point takes four bytes at most, so anything longer need not be decoded.
            if len(element) > 4 * room or len(text := element.decode()) > room:
                raise errors.InputTooLargeError(
                    f"the texts of one request are over the limit of {limits.MAX_CHARACTERS:,} "
                    "characters"
                )
        except UnicodeDecodeError as error:
            raise errors.InvalidInputError(
                f"text {index} is not valid UTF-8 at byte {error.start}"
            ) from None
        texts.append(text)
        room -= len(text)
    return texts


def _decode_options(elements: Collection[bytes]) -> Options:
    if len(elements) > 1:
        raise errors.InvalidInputError("options must have one element")
    element = next(iter(elements), b"")
    if not element:
        return _DEFAULT_OPTIONS
    if len(element) > limits.MAX_OPTIONS_BYTES:
        raise errors.InputTooLargeError(
            f"options are over the limit of {limits.MAX_OPTIONS_BYTES:,} bytes"
        )
    try:
        values = json.loads(element.decode())
    except RecursionError:
        raise errors.InputTooLargeError("options may nest two levels deep at most") from None
    except ValueError:
        raise errors.InvalidInputError("options are not valid JSON in UTF-8") from None
    if not isinstance(values, dict):
        raise errors.InvalidInputError("options must be a JSON object")
    return checked_options(values)


def result_fields(source: str, edits: Sequence[Edit]) -> dict[str, Any]:
    """One text's result as JSON values."""
    return {
        "text": apply_edits(source, edits),
        "edits": [
            {
                "start": edit.start,
                "end": edit.end,
                "original": edit.original,
                "replacement": edit.replacement,
                "confidence": float(edit.confidence),
                "alternatives": [
                    {"replacement": replacement, "confidence": float(confidence)}
                    for replacement, confidence in edit.alternatives
                ],
                "reason": edit.reason,
            }
            for edit in edits
        ],
    }


def encode_results(texts: Sequence[str], edits: Sequence[Sequence[Edit]]) -> list[bytes]:
    """The elements of `results`, one for each text."""
    return [_to_json(result_fields(*pair)).encode() for pair in zip(texts, edits, strict=True)]


def decode_results(elements: Iterable[bytes]) -> list[list[Edit]]:
    """Each text's edits. Fields that a newer server has added are ignored."""
    results = json.loads(b"[%b]" % b",".join(elements))
    return [[_decode_edit(edit) for edit in result["edits"]] for result in results]


def _decode_edit(edit: dict[str, Any]) -> Edit:
    return Edit(
        start=edit["start"],
        end=edit["end"],
        original=edit["original"],
        replacement=edit["replacement"],
        confidence=edit["confidence"],
        alternatives=tuple(
            Alternative(other["replacement"], other["confidence"]) for other in edit["alternatives"]
        ),
        reason=edit["reason"],
    )


def encode_dictionaries(dictionaries: Iterable[DictionaryInfo]) -> list[bytes]:
    """The elements of `dictionaries`, one for each. ASCII escapes can carry any file name."""
    return [json.dumps(asdict(dictionary)).encode() for dictionary in dictionaries]


def decode_dictionaries(elements: Iterable[bytes]) -> list[DictionaryInfo]:
    return [
        DictionaryInfo(
            name=info["name"], size=info["size"], version=info["version"], error=info["error"]
        )
        for info in map(json.loads, elements)
    ]


class Refusal(NamedTuple):
    """An error as it travels. `status` names a gRPC code, and `message` starts with `kind`."""

    kind: str
    status: str
    message: str

    @property
    def triton_code(self) -> str:
        """The attribute of the Python backend's `TritonError` that gives `status`."""
        return "INVALID_ARG" if self.status == "INVALID_ARGUMENT" else self.status


# Subclasses come before their bases. Only codes that a Triton model can return are used.
_KINDS: dict[str, tuple[type[errors.ZhengziError], str]] = {
    "too_large": (errors.InputTooLargeError, "INVALID_ARGUMENT"),
    "unknown_dictionary": (errors.UnknownDictionaryError, "NOT_FOUND"),
    "invalid_input": (errors.InvalidInputError, "INVALID_ARGUMENT"),
    "not_set_up": (errors.SetupError, "INVALID_ARGUMENT"),
    "overloaded": (errors.OverloadedError, "UNAVAILABLE"),
    "unavailable": (errors.UnavailableError, "UNAVAILABLE"),
    "deadline_exceeded": (errors.DeadlineExceededError, "CANCELLED"),
    "internal": (errors.ServerError, "INTERNAL"),
}
# A long message overflows the client's metadata limit and arrives as RESOURCE_EXHAUSTED.
_MAX_MESSAGE_CHARACTERS = 300


def encode_error(error: BaseException) -> Refusal:
    """What the caller is told. Unexpected errors may hold paths or text, so they say nothing."""
    for kind, (error_type, status) in _KINDS.items():
        if isinstance(error, error_type):
            message = f"{kind}: {error}"[:_MAX_MESSAGE_CHARACTERS]
            return Refusal(kind, status, message.encode(errors="replace").decode())
    return encode_error(errors.ServerError("the server could not process the request"))


# Triton and gRPC give several causes the same status, and tell them apart in words alone.
_FOREIGN_MESSAGES: dict[str, tuple[type[errors.ZhengziError], str]] = {
    "protocol is restricted": (errors.AuthenticationError, "the key is missing or wrong"),
    "CERTIFICATE_VERIFY_FAILED": (errors.AuthenticationError, "the certificate is not trusted"),
    "Hostname Verification": (errors.AuthenticationError, "the certificate is for another host"),
    "maximum queue size": (errors.OverloadedError, "the server's queue is full"),
    "timeout expired": (errors.OverloadedError, "the request waited too long in the queue"),
    "Stub process": (errors.UnavailableError, "a server process has died"),
}
_FOREIGN_STATUSES: dict[str, type[errors.ZhengziError]] = {
    "INVALID_ARGUMENT": errors.InvalidInputError,
    "DEADLINE_EXCEEDED": errors.DeadlineExceededError,
    "UNAUTHENTICATED": errors.AuthenticationError,
    "PERMISSION_DENIED": errors.AuthenticationError,
    "RESOURCE_EXHAUSTED": errors.OverloadedError,
    "UNAVAILABLE": errors.UnavailableError,
    # What a stopping server answers: it cancels calls, and its models are gone.
    "CANCELLED": errors.UnavailableError,
    "NOT_FOUND": errors.UnavailableError,
}


def decode_error(status: str, message: str) -> errors.ZhengziError:
    """The error for a gRPC status name and message, whether the model, Triton or gRPC sent it."""
    kind, _, cause = message.partition(": ")
    if kind in _KINDS:
        return _KINDS[kind][0](cause)
    for words, (error_type, cause) in _FOREIGN_MESSAGES.items():
        if words in message:
            return error_type(cause)
    return _FOREIGN_STATUSES.get(status, errors.ServerError)(message)
