"""The most that one request may hold. The SDK splits texts to fit; it cannot split options."""

MAX_TEXTS = 10_000
MAX_CHARACTERS = 200_000
"""Code points, over all the texts of a request."""

MAX_OPTIONS_BYTES = 1 << 20
MAX_DICTIONARIES = 32
MAX_DICTIONARY_NAME_CHARACTERS = 255
MAX_TERMS = 20_000
MAX_TERM_CHARACTERS = 128
