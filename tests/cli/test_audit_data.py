"""A table through `run`, and then through `audit data` and `stats estimate`."""

import csv
import json
import shutil

import pyarrow.parquet as pq
import pytest
from table_cases import QUASI, SENSITIVE, classes, patients

from scrubline.cli import main

COLUMNS = {"age": QUASI, "sex": QUASI, "zip": QUASI, "illness": SENSITIVE, "smoker": {"randomise": {"p": 0.2}}}


def call(capsys, *words):
    code = main([*map(str, words), "--json"])
    printed = capsys.readouterr()
    return code, json.loads(printed.out) if printed.out else printed.err


@pytest.fixture(scope="module")
def folder(tmp_path_factory, key):
    """Two files of one table, in which some people have rows in both; and their release."""
    folder = tmp_path_factory.mktemp("tables")
    cells = patients(240) | {"id": [f"MRN{row % 200}" for row in range(240)], "smoker": ["yes", "no", "no"] * 80}
    rows = list(zip(*cells.values(), strict=True))
    (folder / "in").mkdir()
    for name, part in (("a", rows[:100]), ("b", rows[100:])):
        with open(folder / f"in/visits-{name}.csv", "w", newline="") as file:
            csv.writer(file).writerows([list(cells), *part])
    entry = {"match": "visits-*.csv", "subject": "id", "columns": COLUMNS, "k": 5, "l": 2, "t": 0.3}
    (folder / "policy.yaml").write_text(json.dumps({"tables": [entry]}))
    (folder / "key").write_bytes(key)
    flags = ["--out", folder / "out", "--policy", folder / "policy.yaml", "--key-file", folder / "key", "--workers", 0]
    assert main(["run", *map(str, [folder / "in", *flags])]) == 0
    return folder


def test_k_holds_across_files_and_the_audit_agrees_with_the_manifest(folder, capsys):
    rows = pq.read_table(list((folder / "out/table").rglob("*.parquet"))).to_pylist()
    k = min(len({row["id"] for row in group}) for group in classes(rows, ["age", "sex", "zip"]))
    [recorded] = json.loads((folder / "out/__provenance/manifest.json").read_text())["tables"].values()
    code, result = call(capsys, "audit", "data", folder / "out")
    assert code == 0 and len(rows) == 240 and result["anonymity"]["k"] == recorded["k"] == k >= 5
    assert result["anonymity"]["t"] == recorded["t"] <= 0.3 and result["risk"]["unique"] == 0


def test_a_table_that_misses_the_policys_target_exits_3(folder, capsys):
    code, result = call(capsys, "audit", "data", folder / "in/*.csv", "--policy", folder / "policy.yaml")
    assert code == 3 and result["anonymity"]["k"] == 1 and result["anonymity"]["rows"] == 240


def test_roles_are_stated_or_guessed(folder, capsys):
    stated = call(capsys, "audit", "data", folder / "in", "--quasi", "sex, zip", "--sensitive", "illness")[1]
    guessed = call(capsys, "audit", "data", folder / "in")[1]
    assert stated["quasi"] == ["sex", "zip"] and guessed["quasi"] == ["age", "sex", "zip"]
    assert "guessed" in guessed["warnings"][-1] and "guessed" not in str(stated["warnings"])


def test_results_join_the_report_without_cell_values(folder, capsys, tmp_path):
    out = shutil.copytree(folder / "out", tmp_path / "out")
    attack = ["--link", folder / "in", "--details", "--target", "illness", "--original", folder / "in"]
    code, result = call(capsys, "audit", "data", out, *attack, "--report-to", out, "--key-file", folder / "key")
    assert code == 0 and result["linkage"]["matched"] == 240 and result["linkage"]["fewest_matches"] >= 5
    assert {"before", "after"} <= result["utility"].keys() and "flu" in str(result["linkage"]["details"])
    [saved] = (out / "__provenance/results").iterdir()
    assert "second table" in saved.read_text() and "flu" not in saved.read_text()


def test_the_true_share_behind_randomised_answers(folder, capsys):
    code, result = call(capsys, "stats", "estimate", folder / "out", "smoker")
    assert code == 0 and result["yes"]["share"] == pytest.approx(1 / 3, abs=0.12)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--quasi", "agee"], "did you mean `age`"),
        (["--quasi", "age", "--sensitive", "age"], "one role"),
        (["--quasi", "age", "--identifier", "id"], "need --target"),
    ],
)
def test_a_wrong_call(folder, capsys, flags, message):
    code, error = call(capsys, "audit", "data", folder / "in", *flags)
    assert code == 2 and message in error
