"""The repositories that `zhengzi export` writes. No test here needs a GPU."""

import os
import shutil
import signal
import subprocess
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from google.protobuf import text_format
from tritonclient.grpc import model_config_pb2
from tritonclient.utils import triton_to_np_dtype

from zhengzi import Client
from zhengzi_export.cache import exported
from zhengzi_export.repository import write_repository
from zhengzi_export.repository_configs import model_configs
from zhengzi_export.repository_plan import plan_repository
from zhengzi_loadtests import workload
from zhengzi_models.corrector.buckets import BUCKETS, to_buckets
from zhengzi_models.corrector.settings import CorrectorSettings
from zhengzi_runtime.graphs import STAGES
from zhengzi_server.cli import main
from zhengzi_server.triton.command_line import triton_command
from zhengzi_server.triton.installation import find_installation
from zhengzi_server.triton.preconditions import checked
from zhengzi_server.triton.settings import ServerSettings
from zhengzi_server.triton.workspace import open_workspace, triton_environment

TYPES = {"int32": "TYPE_INT32", "float": "TYPE_FP32", "float16": "TYPE_FP16"}


def read_configs(repository):
    """Parsing fails on anything outside Triton's schema."""
    return {
        file.parent.name: text_format.Parse(file.read_text(), model_config_pb2.ModelConfig())
        for file in repository.glob("*/config.pbtxt")
    }


def declared(tensors):
    return {
        tensor.name: (model_config_pb2.DataType.Name(tensor.data_type), [*tensor.dims])
        for tensor in tensors
    }


def real(tensors):
    assert not any(isinstance(tensor.shape[0], int) for tensor in tensors)
    return {
        tensor.name: (
            TYPES[tensor.type.removeprefix("tensor(").removesuffix(")")],
            [size if isinstance(size, int) else -1 for size in tensor.shape[1:]],
        )
        for tensor in tensors
    }


@pytest.fixture(scope="module")
def gpu_repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpu") / "模型"
    assert main(["export", "--target=gpu", "--tensorrt", f"--output={folder}"]) == 0
    yield folder
    shutil.rmtree(folder)


def test_the_gpu_repository_is_whole_and_self_contained(gpu_repository):
    assert {entry.name for entry in gpu_repository.iterdir()} == {*STAGES, "encoder", "corrector"}
    assert list(gpu_repository.parent.iterdir()) == [gpu_repository]
    assert not any(path.is_symlink() for path in gpu_repository.rglob("*"))
    assert [path.parts[-3] for path in gpu_repository.glob("*/1/*.py")] == ["corrector"]


@pytest.mark.parametrize("name", STAGES)
def test_a_gpu_step_is_native_and_matches_its_graph(gpu_repository, name):
    config = read_configs(gpu_repository)[name]
    assert (config.name, config.backend) == (name, "onnxruntime")
    assert [group.kind for group in config.instance_group] == [config.instance_group[0].KIND_GPU]
    assert config.HasField("dynamic_batching")
    assert not any(tensor.allow_ragged_batch for tensor in config.input)
    accelerators = config.optimization.execution_accelerators.gpu_execution_accelerator
    assert [each.name for each in accelerators] == (["tensorrt"] if name == "bert_encoder" else [])

    session = onnxruntime.InferenceSession(gpu_repository / name / "1/model.onnx")
    assert declared(config.input) == real(session.get_inputs())
    assert declared(config.output) == real(session.get_outputs())
    (warm_up,) = config.model_warmup
    samples = {}
    for tensor, (kind, _) in declared(config.input).items():
        sample, dtype = warm_up.inputs[tensor], triton_to_np_dtype(kind.removeprefix("TYPE_"))
        file = gpu_repository / name / "warmup" / sample.input_data_file
        samples[tensor] = np.fromfile(file, dtype).reshape(1, *sample.dims)
    assert {len(output) for output in session.run(None, samples)} == {1}


def test_both_targets_offer_the_corrector_the_same_ensemble(gpu_repository, export_folder):
    gpu = read_configs(gpu_repository)
    cpu = {c.name: c for c in model_configs(export_folder, plan_repository("cpu", 2))}
    assert gpu["encoder"] == cpu["encoder"]
    parameters = {name: value.string_value for name, value in gpu["corrector"].parameters.items()}
    assert CorrectorSettings.from_parameters(parameters).bucketed


def test_the_gpu_graphs_and_buckets_agree_with_int8_in_a_real_triton(embedded):
    """The GPU's plan, but for the backend of the four steps, which the wheel lacks."""
    installation = find_installation(None)
    settings = checked(ServerSettings(grpc_port=0, metrics_port=0), installation)
    plan = replace(plan_repository("gpu", 3), target="cpu", instances={"corrector": 2})
    texts = workload.sentences(12)
    with open_workspace(settings, installation) as workspace:
        shutil.rmtree(workspace.repository)
        write_repository(exported(target="gpu"), workspace.repository, plan)
        command = triton_command(settings, installation, workspace)
        environment = triton_environment(workspace)
        with subprocess.Popen(command, env=environment, start_new_session=True) as triton:
            try:
                with Client(settings.url) as client:
                    client.wait_until_ready()
                    results = [client.correct(text, min_confidence=0.5) for text in texts]
            finally:
                os.killpg(triton.pid, signal.SIGKILL)
        workspace.free_shared_memory()
    assert any(result.edits for result in results)
    for result, reference in zip(results, embedded.correct(texts, min_confidence=0.5), strict=True):
        # Precisions may differ on an edit that is close to the threshold, and on no other.
        for one, other in ((result, reference), (reference, result)):
            made = {(edit.start, edit.replacement) for edit in other.edits}
            assert {(e.start, e.replacement) for e in one.edits if e.confidence > 0.85} <= made


@pytest.mark.parametrize("size", [1, 8, 9, 130, 200])
def test_buckets_add_only_zeros(size):
    array = np.ones((3, size, 2), np.int32)
    padded = to_buckets({"x": array})["x"]
    assert padded.shape[::2] == (3, BUCKETS[0])
    assert padded.shape[1] in (*BUCKETS, 200)
    assert (padded.dtype, padded.sum(), padded[:, :size, :2].sum()) == (
        np.int32,
        6 * size,
        6 * size,
    )


@pytest.mark.parametrize(
    ("cores", "lanes", "threads"), [(1, 1, 1), (2, 1, 2), (4, 1, 4), (6, 2, 3), (16, 4, 4)]
)
def test_threads_and_instances_follow_the_cores(cores, lanes, threads):
    plan = plan_repository("cpu", cores)
    assert (plan.instances["bert_encoder"], plan.threads["bert_encoder"]) == (lanes, threads)
    assert plan.corrector.lanes == lanes
