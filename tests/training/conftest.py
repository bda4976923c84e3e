import pytest

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_export.checkpoint import ALPHABET, SHIPPED


@pytest.fixture(scope="session")
def alphabet():
    return Alphabet.load(SHIPPED / ALPHABET)
