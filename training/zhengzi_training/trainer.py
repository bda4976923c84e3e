"""The training loop. It runs alone or under `torchrun`, on CPUs or GPUs, and resumes."""

import os
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, distributed, nn

from zhengzi.errors import InvalidInputError
from zhengzi_export.network.layers import AdaptedLinear
from zhengzi_training.batches import Batch, Batcher
from zhengzi_training.examples import Examples
from zhengzi_training.losses import Objective

_STEPS_A_BLOCK = 25


@dataclass(frozen=True, kw_only=True)
class TrainerSettings:
    steps: int = 1000
    batch_sentences: int = 20
    """For each process."""
    learning_rate: float = 8e-4
    warm_up_steps: int = 80
    decay_share: float = 0.6
    """The learning rate falls to zero over this last part of the run."""
    mask_rate: float = 0.04
    starting_share: float = 0.0
    """The result is averaged with this share of the starting weights, and so forgets less."""
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("steps", "batch_sentences", "warm_up_steps", "decay_share"):
            if getattr(self, name) <= 0:
                raise InvalidInputError(f"trainer.{name} must be above 0")
        if self.starting_share >= 1:
            raise InvalidInputError("trainer.starting_share must be below 1")

    def rate_at(self, step: int) -> float:
        warmth = (step + 1) / min(self.warm_up_steps, 1 + self.steps // 10)
        return self.learning_rate * min(1, warmth, (1 - step / self.steps) / self.decay_share)


class Step(NamedTuple):
    number: int
    """How many steps are done."""
    correction_loss: float
    detection_loss: float


class Trainer:
    def __init__(self, objective: Objective, examples: Examples, settings: TrainerSettings) -> None:
        self.rank = int(os.environ.get("RANK", "0"))
        self.processes = int(os.environ.get("WORLD_SIZE", "1"))
        self.device = torch.device("cpu")
        if torch.cuda.is_available():
            self.device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
            torch.cuda.set_device(self.device)
        if self.processes > 1:
            distributed.init_process_group()
        self.objective = objective.to(self.device).train()
        self.done = 0
        self._examples = examples
        self._settings = settings
        self._batcher = Batcher(objective.network.alphabet)
        lower_frozen_weights(objective, self.device)
        self._trained = {n: p for n, p in objective.named_parameters() if p.requires_grad}
        self._starting = {n: p.detach().clone() for n, p in self._trained.items()}
        # All gradients are views of one tensor, which one call sums over the processes.
        sizes = [parameter.numel() for parameter in self._trained.values()]
        self._gradients = torch.zeros(sum(sizes), device=self.device)
        for parameter, part in zip(
            self._trained.values(), torch.split(self._gradients, sizes), strict=True
        ):
            parameter.grad = part.view_as(parameter)
        self._optimizer = torch.optim.AdamW(self._trained.values(), betas=(0.9, 0.98), fused=True)

    def run(self) -> Iterator[Step]:
        batches: list[Batch] = []
        while self.done < self._settings.steps:
            block, place = divmod(self.done, _STEPS_A_BLOCK)
            if place == 0 or not batches:
                batches = self._block(block * self.processes + self.rank)
                self.objective.refresh_glyph_table()
            yield self._step(batches[place % len(batches)].to(self.device))

    def _block(self, index: int) -> list[Batch]:
        settings = self._settings
        pairs = self._examples.block(index, _STEPS_A_BLOCK * settings.batch_sentences)
        rng = random.Random(f"{settings.seed} masks {index}")
        return self._batcher.batches(pairs, _STEPS_A_BLOCK, rng, settings.mask_rate)

    def _step(self, batch: Batch) -> Step:
        torch.manual_seed(hash((self._settings.seed, self.done, self.rank)))
        self._gradients.zero_()
        losses = self.objective(batch)
        losses.total.backward()
        if self.processes > 1:
            distributed.all_reduce(self._gradients)
        self._gradients /= self._gradients.norm().clamp(min=0.25 * self.processes)
        self._optimizer.param_groups[0]["lr"] = self._settings.rate_at(self.done)
        self._optimizer.step()
        self.done += 1
        return Step(self.done, losses.correction.item(), losses.detection.item())

    def average_with_start(self) -> None:
        for name, parameter in self._trained.items():
            parameter.data.lerp_(self._starting[name], self._settings.starting_share)

    def save_state(self, path: Path) -> None:
        state: dict[str, Tensor] = {"done": torch.tensor(self.done)}
        for name, parameter in self._trained.items():
            state[f"weight/{name}"] = parameter.detach()
            state |= {f"{k}/{name}": v for k, v in self._optimizer.state[parameter].items()}
        partial = path.with_suffix(".partial")
        save_file(state, partial)
        partial.replace(path)

    def load_state(self, path: Path) -> None:
        state = load_file(path, device=str(self.device))
        self.done = int(state.pop("done"))
        for key, tensor in state.items():
            kind, name = key.split("/")
            if kind == "weight":
                self._trained[name].data.copy_(tensor)
            else:
                self._optimizer.state[self._trained[name]][kind] = tensor.clone()


def lower_frozen_weights(network: nn.Module, device: torch.device) -> None:
    """To bfloat16, where the device is faster in it."""
    if _has_fast_bfloat16(device):
        for module in network.modules():
            if isinstance(module, AdaptedLinear):
                module.weight.data = module.weight.data.bfloat16()


def _has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
