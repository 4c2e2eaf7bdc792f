import json
import subprocess
import sys

from lakes import command, letters, picture, put

from scrubline.cli import COMMANDS, main


def test_help_imports_nothing_heavy():
    code = "import sys, scrubline.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "pydantic", "pyarrow", "ray", "yaml"} & set(loaded)
    assert all(name in command("--help").stdout for name in list(COMMANDS)[:2])


def test_the_summary_says_what_happened_and_names_nobody(tmp_path):
    lake = put(tmp_path / "Ines Quill", {"ines.jsonl": letters(3), "ines.png": picture()[:60]})
    done = command("run", lake, "--out", tmp_path / "out", "--workers", "0", "--offline")
    assert done.returncode == 3 and "--max-withheld" in done.stderr and "key in" in done.stderr
    assert "4 records: 3 written, 0 dropped, 1 withheld" in done.stdout
    assert "EMAIL 3" in done.stdout and "cut off" in done.stdout and "--withheld" in done.stdout
    assert not any(word in done.stdout + done.stderr for word in ("Quill", "ines."))
    assert "key's holder" in command("verify", tmp_path / "out").stdout


def test_json_for_schedulers(tmp_path, key_file):
    lake = put(tmp_path / "in", {"a.jsonl": letters(3)})
    done = command("run", lake, "--out", tmp_path / "out", "--key-file", key_file, "--log-format", "json", "--json")
    events = [json.loads(line) for line in done.stderr.splitlines()]
    assert [event["event"] for event in events][-2:] == ["progress", "done"]
    assert events[-1]["counts"] == json.loads(done.stdout)["counts"] == {"written": 3, "dropped": 0, "withheld": 0}


def test_a_remote_output_needs_the_key_given(tmp_path, capsys):
    assert main(["run", str(put(tmp_path, {"a.txt": "words"})), "--out", "memory://out"]) == 2
    assert "--key-file" in capsys.readouterr().err
