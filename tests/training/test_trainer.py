import math
import random

import pytest
import torch

from zhengzi_decoder.alphabet import MASK
from zhengzi_export.network.storage import load_network
from zhengzi_training.batches import Batcher
from zhengzi_training.calibrator import (
    calibration_error,
    fit_calibration,
    real_text_f1,
    reliability,
)
from zhengzi_training.losses import LossSettings, Objective
from zhengzi_training.metrics import measure
from zhengzi_training.pronunciation import adaptive_weight
from zhengzi_training.trainer import Trainer, TrainerSettings
from zhengzi_training.validation import Validation

PAIRS = [("明天在见", "明天再见"), ("我在家里", "我在家里"), ("按装软件", "安装软件")]


class Repeated:
    def block(self, _index, size):
        return PAIRS * (size // len(PAIRS))


def trainer_of(checkpoint, steps, **losses):
    torch.manual_seed(0)
    objective = Objective(load_network(checkpoint), LossSettings(**losses), None)
    settings = TrainerSettings(steps=steps, batch_sentences=6, learning_rate=5e-3)
    return Trainer(objective, Repeated(), settings)


def test_training_learns_its_pairs(tiny_checkpoint, references):
    trainer = trainer_of(tiny_checkpoint, 60)
    list(trainer.run())
    validation = Validation(PAIRS, references)
    metrics = validation.measure(validation.lattices(trainer.objective.network), 0.5)
    assert metrics.strict_correction.f1 == 1


def test_a_resumed_run_equals_an_unbroken_one(tiny_checkpoint, tmp_path):
    unbroken, broken, resumed = (trainer_of(tiny_checkpoint, 6) for _ in range(3))
    expected = list(unbroken.run())
    steps = broken.run()
    done = [next(steps) for _ in range(3)]
    broken.save_state(tmp_path / "state")
    resumed.load_state(tmp_path / "state")
    # Threads add gradients in no fixed order, so the last digits differ.
    torch.testing.assert_close(done + list(resumed.run()), expected, rtol=1e-4, atol=0)


def test_each_pronunciation_weighting_gives_its_own_loss(tiny_checkpoint, alphabet):
    (batch,) = Batcher(alphabet).batches([("己经到了", "已经到了")], 1, random.Random(0))

    def loss(weighting, coarse=False):
        settings = {"pronunciation_weighting": weighting, "coarse_pronunciation": coarse}
        return trainer_of(tiny_checkpoint, 1, pronunciation=1, **settings).objective(batch).total

    assert loss("partly-adaptive") < loss("constant") < loss("constant", coarse=True)
    assert loss("fully-adaptive") < loss("constant")


def test_the_adaptive_weight_is_scopes():
    seen, meant = torch.tensor([[1.0, 0]] * 3), torch.tensor([[2.0, 0], [0, 1], [-1, 0]])
    assert adaptive_weight(seen, meant).tolist() == pytest.approx([1, math.exp(-1), math.exp(-4)])


def test_masking_spares_errors_and_keeps_targets(alphabet):
    (batch,) = Batcher(alphabet).batches([PAIRS[0]] * 20, 1, random.Random(0), mask_rate=0.5)
    assert (batch.characters == MASK).any()
    assert (batch.characters[:, 3] == alphabet.token_ids["在"]).all()
    assert (
        batch.targets[:, 1:5] == torch.tensor([alphabet.token_ids[c] for c in "明天再见"])
    ).all()


def test_calibration_mends_overconfidence(references):
    rng = random.Random(0)
    margins = [rng.uniform(-6, 6) for _ in range(4000)]
    pairs = [("A", "B" if rng.random() < 1 / (1 + math.exp(-m / 3)) else "A") for m in margins]
    lattices = [{0: {"A": min(0, -margin), "B": min(0, margin)}} for margin in margins]
    validation = Validation(pairs, references)
    calibration = fit_calibration(validation, lattices)
    assert calibration.weights["margin"] == pytest.approx(1 / 3, abs=0.08)
    calibrated = validation.calibrated(lattices, calibration)
    assert calibration_error(reliability(validation, calibrated)) < 0.04


def test_real_text_f1_is_the_f1_at_a_real_error_rate():
    def metrics(copies_of_clean):
        rows = [("a", "b", "b")] * 3 + [("a", "b", "c"), ("a", "b", "a"), ("a", "b", "a")]
        rows += ([("a", "a", "c")] + [("a", "a", "a")] * 46) * copies_of_clean
        return measure(*zip(*rows, strict=True))

    assert real_text_f1(metrics(7)) == pytest.approx(metrics(2).strict_correction.f1)


def test_the_result_can_be_averaged_with_the_starting_weights(tiny_checkpoint):
    objective = Objective(load_network(tiny_checkpoint), LossSettings(), None)
    bias = objective.network.fusion.mixture.bias
    trainer = Trainer(objective, Repeated(), TrainerSettings(steps=2, starting_share=0.25))
    starting = bias.detach().clone()
    list(trainer.run())
    learned = bias.detach() - starting
    assert learned.all()
    trainer.average_with_start()
    torch.testing.assert_close(bias.detach() - starting, 0.75 * learned)
