import pytest
from evidence_cases import NOTE, call, call_json
from lakes import letters, picture, put, scan

PEOPLE = "name,age,sex,zip,diagnosis\n" + "".join(
    f"Ines Quill,{20 + n},{'FM'[n % 2]},021{n % 4}9,{('flu', 'asthma')[n % 2]}\n" for n in range(30)
)
LAKE = {"Quill/note.txt": NOTE, "Quill/mail.jsonl": letters(4), "Quill/cut.png": picture()[:60], "ct.dcm": scan()}


def test_a_whole_scan_says_what_the_run_then_does(scrub, tmp_path, capsys):
    _, manifest = scrub(LAKE)
    code, found = call_json(capsys, "scan", tmp_path / "in", "--offline")
    assert code == 0 and found["exact"] and found["cpu_seconds"]["estimate"] >= 0
    assert {label: total["estimate"] for label, total in found["labels"].items()} == manifest["labels"]
    assert {status: total["high"] for status, total in found["counts"].items()} == manifest["counts"]
    assert list(found["reasons"]["withheld"]) == list(manifest["reasons"]["withheld"])
    assert found["fields"]["PatientName"]["seen"] == 1
    assert {(each["format"], each["findings"]["seen"]) for each in found["sources"]} > {("jsonl", 4), ("image", 0)}


def test_only_show_prints_identifiers_and_paths(tmp_path, capsys, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    lake = put(tmp_path / "in", LAKE | {"Quill.csv": PEOPLE, "Quill2.csv": "t.quill@postbox.net,sum\n1,2\n3,4\n"})
    for flags in ((), ("--json",)):
        assert "quill" not in call(capsys, "scan", lake, *flags)[1].lower()
    shown = call(capsys, "scan", lake, "--show", "--policy", "standard", "--set", "default_action=placeholder")[1]
    assert "Quill/note.txt" in shown and "[t.quill@postbox.net|EMAIL" in shown and "[<EMAIL>]" in shown
    assert "Quill/cut.png\n  withheld" in shown and "Quill^Tamsin" in shown
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_shown_text_cannot_steer_the_terminal(tmp_path, capsys):
    lake = put(tmp_path, {"a.jsonl": [{"text": "\x1b[2J [/bold] \ud800 Write to ines@postbox.net"}]})
    shown = call(capsys, "scan", lake, "--show")[1]
    assert "\x1b" not in shown and r"\x1b[2J [/bold]" in shown
    assert call_json(capsys, "scan", lake, "--show")[1]["examples"][0]["changes"][0]["before"] == "ines@postbox.net"


def test_a_sample_gives_intervals(tmp_path, capsys):
    lake = put(tmp_path, {"a.jsonl": [*letters(150), *[{"text": "The garden is fine."}] * 450]})
    found = call_json(capsys, "scan", lake, "--sample", 100)[1]
    email = found["labels"]["EMAIL"]
    assert not found["exact"] and found["records"]["seen"] == 100 and found["records"]["estimate"] == 600
    assert 80 < email["low"] < 150 < email["high"] < 260 and found["counts"]["withheld"]["high"] > 0
    assert "95% interval" in call(capsys, "scan", lake, "--sample", 100)[1]


@pytest.mark.parametrize(
    ("label", "code"),
    [("EMAIL", 3), ("card,email", 3), ("EMAIL_ADDRESS", 3), ("any", 3), ("CARD", 0), ("EMIAL", 2), ("ORG", 2), ("", 2)],
)
def test_fail_on_is_a_gate(label, code, tmp_path, capsys):
    assert call(capsys, "scan", put(tmp_path, {"a.jsonl": letters(2)}), "--fail-on", label)[0] == code


def test_the_proposed_policy_runs(scrub, tmp_path, capsys):
    lake = put(tmp_path / "in", {"people.csv": PEOPLE})
    (policy := tmp_path / "policy.yaml").write_text(call_json(capsys, "scan", lake)[1]["proposed_policy"])
    _, manifest = scrub({}, policy=policy)
    roles = {name: column["role"] for name, column in manifest["policy"]["tables"][0]["columns"].items()}
    assert roles == {"name": "identifier", "age": "quasi", "sex": "quasi", "zip": "quasi", "diagnosis": "sensitive"}
    assert manifest["tables"]["table1"]["k"] >= 5
    assert call_json(capsys, "scan", lake, "--policy", policy)[1]["proposed_policy"] is None
