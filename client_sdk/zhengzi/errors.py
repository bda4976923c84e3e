"""Every error that Zhengzi raises, shared by the SDK and the server."""


class ZhengziError(Exception):
    """The base of all Zhengzi errors."""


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
