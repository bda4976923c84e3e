"""Moves a network into and out of a checkpoint folder."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save

from zhengzi.errors import InvalidFileError
from zhengzi_decoder.alphabet import Alphabet
from zhengzi_decoder.calibration import Calibration
from zhengzi_decoder.ngrams import Ngrams
from zhengzi_export.checkpoint import ALPHABET, NGRAMS, WEIGHTS, Manifest
from zhengzi_export.network.base_model import load_base_model
from zhengzi_export.network.network import Network


def load_network(folder: Path) -> Network:
    settings = Manifest.load(folder).network
    try:
        weights = load_file(folder / WEIGHTS)
        network = Network(load_base_model(settings), Alphabet.load(folder / ALPHABET), settings)
        if odd := weights.keys() ^ network.own_state().keys():
            raise KeyError(min(odd))
        network.load_state_dict(weights, strict=False)
    except (KeyError, RuntimeError, SafetensorError, TypeError, ValueError) as error:
        raise InvalidFileError(f"the checkpoint {folder} is corrupt: {error!r:.200}") from error
    return network.eval()


def save_network(network: Network, calibration: Calibration, ngrams: Ngrams, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    weights = {name: weight.cpu().half() for name, weight in network.own_state().items()}
    partial = folder / f"{WEIGHTS}.partial"
    partial.write_bytes(save(weights))
    partial.replace(folder / WEIGHTS)
    network.alphabet.save(folder / ALPHABET)
    ngrams.save(folder / NGRAMS)
    Manifest(network=network.settings, calibration=calibration).save(folder)
