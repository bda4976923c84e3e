import re
import subprocess
import sys
from pathlib import Path


def test_damaged_files_are_read_or_refused_within_the_caps(tmp_path, sogou_file):
    (tmp_path / "sample.scel").write_bytes(sogou_file)
    script = Path(__file__).with_name("fuzz_readers.py")
    command = [sys.executable, script, "--cases", "1000", tmp_path / "sample.scel"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    read, refused = map(int, re.findall(r"(\d+) re", result.stdout))
    assert min(read, refused) > 200
