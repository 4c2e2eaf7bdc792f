"""What an earlier release stored must still open. Each folder of `released` stays as that release wrote it."""

import shutil
from pathlib import Path

import dp_accounting
import pytest
from lakes import letters, scan, text_rows

from scrubline.cli import main
from scrubline.policy import load_policy
from scrubline.privacy.ledger import Ledger

FILES = {"letters.jsonl": letters(2), "scan.dcm": scan()}


@pytest.fixture(params=sorted(Path(__file__).with_name("released").iterdir()), ids=lambda folder: folder.name)
def stored(request, tmp_path):
    return Path(shutil.copytree(request.param, tmp_path / "stored"))


def test_the_output_verifies_is_traced_and_can_be_forgotten_from(stored, key_file, capsys):
    out, key = str(stored / "out"), ["--key-file", str(key_file)]
    assert main(["verify", out, *key]) == main(["report", out]) == 0
    assert main(["trace", out, text_rows(out)[0]["id"], *key]) == 0 and "letters.jsonl" in capsys.readouterr().out
    assert main(["forget", out, "ines.1@postbox.net", "--yes", *key]) == main(["verify", out, *key]) == 0
    assert len(text_rows(out)) == 1


def test_a_later_batch_follows_it_with_the_same_surrogates(stored, scrub):
    files = FILES | {"again.jsonl": letters(1)}
    out, manifest = scrub(files, policy=stored / "policy.yaml", after=stored / "out")
    assert manifest["counts"] == {"written": 1, "dropped": 3, "withheld": 0}
    assert text_rows(out)[0]["text"] == text_rows(stored / "out")[0]["text"]


def test_the_policy_and_the_ledger_open(stored):
    assert load_policy(stored / "policy.yaml").dates == "shift"
    ledger = Ledger(stored / "ledger.json")
    ledger.charge(dp_accounting.LaplaceDpEvent(4.0), "one more")
    assert ledger.spent().epsilon == pytest.approx(0.75)
