import pytest

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.ngrams import Ngrams
from zhengzi_export.checkpoint import ALPHABET, SHIPPED
from zhengzi_export.references import references_of


@pytest.fixture(scope="session")
def alphabet():
    return Alphabet.load(SHIPPED / ALPHABET)


@pytest.fixture(scope="session")
def references(alphabet):
    return references_of(alphabet, Ngrams())
