"""Correcting Latin-script clinical terms. Importing this package needs no extra; a model does."""

from zhengzi_decoder.latin.corrector import LatinCorrector
from zhengzi_decoder.latin.terminology import Terminology

__all__ = ["LatinCorrector", "Terminology"]
