"""Gathers what the decoder consults beside the network."""

from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.evidence import References
from zhengzi_decoder.lexicon import Lexicon
from zhengzi_decoder.misspellings import Misspellings
from zhengzi_decoder.ngrams import Ngrams
from zhengzi_export.general_words import general_words


def references_of(alphabet: Alphabet, ngrams: Ngrams) -> References:
    counts = {text: word.frequency for text, word in general_words().items()}
    return References(
        alphabet=alphabet,
        lexicon=Lexicon.of(counts),
        ngrams=ngrams,
        misspellings=Misspellings.derive(counts, alphabet),
    )
