"""deploy/ against its schemas, and the image's commands outside a container."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from zhengzi_server.triton.command_line import EXIT_SECONDS
from zhengzi_server.triton.installation import find_installation
from zhengzi_server.triton.settings import ServerSettings

DEPLOY = Path(__file__).parents[2] / "deploy"
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
MANIFESTS = {file.stem: yaml.safe_load(file.read_text()) for file in DEPLOY.glob("kubernetes/*")}
POD = MANIFESTS["deployment"]["spec"]["template"]
(CONTAINER,) = POD["spec"]["containers"]


@pytest.mark.parametrize("name", sorted(MANIFESTS))
def test_a_manifest_follows_the_kubernetes_schema(name):
    assert kubernetes_validate.validate(MANIFESTS[name], "1.33", strict=True)


def test_compose_follows_its_schema():
    check = [sys.executable, "-m", "check_jsonschema", "--builtin-schema=vendor.compose-spec"]
    assert subprocess.run([*check, DEPLOY / "compose.yaml"], check=False).returncode == 0


def test_the_manifests_fit_each_other_and_the_server():
    labels, defaults = POD["metadata"]["labels"], ServerSettings()
    assert MANIFESTS["service"]["spec"]["selector"] == labels
    assert MANIFESTS["disruption-budget"]["spec"]["selector"]["matchLabels"] == labels
    ports = {port["name"]: port["containerPort"] for port in CONTAINER["ports"]}
    assert ports == {"grpc": defaults.grpc_port, "metrics": defaults.metrics_port}
    pause = int(CONTAINER["lifecycle"]["preStop"]["exec"]["command"][1])
    stopping = pause + defaults.drain_timeout + EXIT_SECONDS
    assert POD["spec"]["terminationGracePeriodSeconds"] > stopping
    (rule,) = yaml.safe_load((DEPLOY / "prometheus/adapter-values.yaml").read_text())["rules"][
        "custom"
    ]
    assert (
        MANIFESTS["autoscaler"]["spec"]["metrics"][0]["pods"]["metric"]["name"]
        == rule["name"]["as"]
    )


def test_the_entry_point_serves_passes_the_probes_and_stops(export_folder):
    entry_point = json.loads(re.search(r"^ENTRYPOINT (.*)", DOCKERFILE, re.MULTILINE)[1])
    # Later arguments win. These stand in for the image's own paths and addresses.
    outside = [f"--tritonserver={find_installation(None).executable}", "--host=127.0.0.1"]
    outside += ["--grpc-port=0", "--metrics-port=0", f"--dictionaries={DEPLOY}/dictionaries"]
    environment = os.environ | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "TARGET": "cpu",
        "HF_HUB_OFFLINE": "1",
        "ZHENGZI_API_KEY": "from-the-secret",
    }
    command = [*entry_point, *CONTAINER["args"], *outside]

    def probe(kind):
        arguments = [*CONTAINER[kind]["exec"]["command"], f"--url={url}"]
        return subprocess.run(arguments, env=environment, check=False).returncode

    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"127\.0\.0\.1:\d+", server.stdout.readline())[0]
            assert probe("readinessProbe") == probe("livenessProbe") == 0
        finally:
            server.terminate()
    assert server.returncode == 0
    assert probe("startupProbe") == 1
