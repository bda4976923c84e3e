"""`zhengzi export`: write a model repository for any `tritonserver`."""

import argparse
from pathlib import Path

from zhengzi_export.cache import exported
from zhengzi_export.repository import require_vacant, write_repository
from zhengzi_export.repository_plan import plan_repository
from zhengzi_runtime.cores import available_cores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder"
    )
    add_model_arguments(parser)


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    """The arguments that `serve` has too."""
    group = parser.add_argument_group("model")
    group.add_argument("--checkpoint", type=Path, metavar="DIR", help="other weights")
    group.add_argument(
        "--target",
        choices=("cpu", "gpu"),
        default="cpu",
        help="int8 on the CPU (default), or fp16 on a GPU in NVIDIA's image",
    )
    group.add_argument("--tensorrt", action="store_true", help="on a GPU, run BERT with TensorRT")


def run(arguments: argparse.Namespace) -> int:
    # Both checks come before an export, which may take minutes.
    plan = plan_repository(arguments.target, available_cores(), tensorrt=arguments.tensorrt)
    require_vacant(arguments.output)
    write_repository(exported(arguments.checkpoint, arguments.target), arguments.output, plan)
    print(f"Wrote the {arguments.target} model repository to {arguments.output}")
    return 0
