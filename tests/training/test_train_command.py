import pytest

from zhengzi import Client
from zhengzi_decoder.alphabet import Alphabet
from zhengzi_export.cache import CACHE_VARIABLE
from zhengzi_export.checkpoint import ALPHABET, Manifest
from zhengzi_server.cli import main
from zhengzi_training.glyph_images import KAITI

TEXT = "".join(f"第{number}车间今天安装了新的机器。\r\n" for number in range(30))


@pytest.fixture
def train(tmp_path, capsys):
    def run(*arguments):
        status = main(["train", "--output", str(tmp_path / "out"), *map(str, arguments)])
        return status, capsys.readouterr().err

    return run


@pytest.fixture
def text(tmp_path):
    (tmp_path / "text.txt").write_bytes(TEXT.encode("gb18030"))
    return tmp_path / "text.txt"


@pytest.mark.skipif(not KAITI.exists(), reason="needs the font of fonts-arphic-ukai")
def test_a_run_from_a_base_folder_can_be_served(
    train, text, tiny_checkpoint, tmp_path, monkeypatch
):
    (tmp_path / "pairs.tsv").write_text("明天在见\t明天再见\n" * 9 + "按装\t安装\n", "utf-8")
    arguments = ["--text", f"{text}:1", "--pairs", f"{tmp_path}/pairs.tsv:3", "--steps", 80]
    arguments += ["--base", Manifest.load(tiny_checkpoint).network.base]
    status, log = train(*arguments, "--set", "trainer.learning_rate=0.005")
    assert status == 0, log
    assert "step 80 of 80" in log
    assert "validation F1" in log
    assert (tmp_path / "out" / "loss.png").stat().st_size

    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))
    with Client.embedded(checkpoint=tmp_path / "out") as client:
        assert client.correct("明天在见").text == "明天再见"

    status, log = train(*arguments)
    assert status == 1
    assert "holds a run with other settings" in log


@pytest.mark.skipif(not KAITI.exists(), reason="needs the font of fonts-arphic-ukai")
def test_look_alikes_redraw_a_checkpoints_table(train, text, tiny_checkpoint, alphabet, tmp_path):
    unlisted = alphabet.shapes["按"][-1]
    (tmp_path / "shapes.tsv").write_text(f"按\t{unlisted}\n", "utf-8")
    arguments = ["--checkpoint", tiny_checkpoint, "--look-alikes", tmp_path / "shapes.tsv"]
    status, log = train("--text", text, "--steps", 1, *arguments)
    assert status == 0, log
    assert unlisted in Alphabet.load(tmp_path / "out" / ALPHABET).shapes["按"][:-1]


def test_a_malformed_file_is_refused_before_training(train, tmp_path):
    (tmp_path / "pairs.tsv").write_text("在见\t再见\n你好\t你好吗\n", "utf-8")
    status, log = train("--pairs", tmp_path / "pairs.tsv")
    assert status == 1
    assert "line 2" in log
    assert not (tmp_path / "out").exists()


def test_other_files_are_not_overwritten(train, text, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "weights.safetensors").write_text("mine")
    assert "is not empty" in train("--text", text)[1]
    assert (tmp_path / "out" / "weights.safetensors").read_text() == "mine"


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("masking.noise=1", "unknown setting masking.noise"),
        ("trainer.batch_sentences=many", "takes a value like 20"),
        ("trainer.batch_sentences=0", "must be above 0"),
        ("trainer.starting_share=1", "must be below 1"),
        ("trainer.steps=0", "must be above 0"),
        ("loss.pronunciation_weighting=odd", "must be one of"),
        ("network.adapter_rank=4", "only with --base"),
    ],
)
def test_bad_settings_are_named(train, text, setting, message):
    status, log = train("--text", text, "--set", setting)
    assert status == 1
    assert message in log
