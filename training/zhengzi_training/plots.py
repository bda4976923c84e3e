"""The pictures that a training run leaves beside its checkpoint."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from matplotlib.figure import Figure

from zhengzi_training.calibrator import Bin, calibration_error


class Record(TypedDict):
    """One line of a run's history."""

    step: int
    correction_loss: float
    detection_loss: float
    validation_f1: float | None


def plot_history(history: Sequence[Record], path: Path) -> None:
    figure = Figure(figsize=(9, 3.5), layout="constrained")
    losses, scores = figure.add_subplot(1, 2, 1), figure.add_subplot(1, 2, 2)
    steps = [record["step"] for record in history]
    losses.plot(steps, [record["correction_loss"] for record in history], label="correction")
    losses.plot(steps, [record["detection_loss"] for record in history], label="detection")
    losses.set(xlabel="step", ylabel="training loss per token", yscale="log")
    losses.legend()
    measured = {r["step"]: 100 * f1 for r in history if (f1 := r["validation_f1"]) is not None}
    scores.plot(list(measured), list(measured.values()), marker="o")
    scores.set(xlabel="step", ylabel="validation F1")
    figure.savefig(path)


def plot_reliability(bins: Sequence[Bin], path: Path) -> None:
    figure = Figure(figsize=(4.5, 4.5), layout="constrained")
    axes = figure.add_subplot()
    axes.plot([0, 1], [0, 1], color="grey", linestyle=":")
    axes.plot([group.confidence for group in bins], [group.accuracy for group in bins], marker="o")
    for group in bins:
        place = (group.confidence, group.accuracy)
        axes.annotate(str(group.edits), place, xytext=(4, -12), textcoords="offset points")
    title = f"Calibration error {calibration_error(bins):.3f}"
    axes.set(xlabel="confidence (labels count edits)", ylabel="share of edits right", title=title)
    figure.savefig(path)
