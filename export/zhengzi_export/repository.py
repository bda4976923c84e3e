"""Assembles a Triton model repository from an export."""

import shutil
import tempfile
from importlib.resources import files
from pathlib import Path

from zhengzi.errors import SetupError
from zhengzi_export.repository_configs import model_configs, warm_up_files
from zhengzi_export.repository_plan import RepositoryPlan
from zhengzi_runtime.graphs import STAGES


def link_repository(export: Path, folder: Path, plan: RepositoryPlan) -> None:
    """Make `folder` a repository whose graphs and tables are links into `export`."""
    export = export.absolute()
    for config in model_configs(export, plan):
        version = folder / config.name / "1"
        version.mkdir(parents=True)
        (version.parent / "config.pbtxt").write_text(str(config), encoding="utf-8")
        is_step, is_python = config.name in STAGES, config.backend == "python"
        if is_python:
            source = files("zhengzi_models") / ("step" if is_step else config.name) / "model.py"
            (version / "model.py").write_bytes(source.read_bytes())
        if is_step:
            graph = version / ("graph.onnx" if is_python else "model.onnx")
            graph.symlink_to(export / f"{config.name}.onnx")
            (warm_up := version.parent / "warmup").mkdir()
            for name, data in warm_up_files(config).items():
                (warm_up / name).write_bytes(data)
    (folder / "corrector/1/decoder").symlink_to(export / "decoder")


def write_repository(export: Path, folder: Path, plan: RepositoryPlan) -> None:
    """Make `folder` a self-contained repository. It appears whole or not at all."""
    require_vacant(folder)
    folder = folder.absolute()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".zhengzi-") as scratch:
        linked, copied = Path(scratch, "linked"), Path(scratch, "copied")
        link_repository(export, linked, plan)
        shutil.copytree(linked, copied, copy_function=shutil.copyfile)
        copied.replace(folder)


def require_vacant(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SetupError(f"{folder} exists and is not an empty folder")
