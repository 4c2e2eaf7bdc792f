import io

import pytest
from forgetting import call, erased_ids
from lakes import scan, text_rows

from scrubline.cli import main

NOTES = [
    {"text": "Yesterday Margaret Lindqvist wrote from margaret.l@postbox.net about the garden."},
    {"text": "A letter for Mrs Lindqvist came."},
    {"text": "The gate is shut.", "count": 73310},
]


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def say(key_file, capsys):
    def say(*words):
        code = main([*map(str, words), "--key-file", str(key_file)])
        return code, "".join(capsys.readouterr())

    return say


@pytest.fixture
def out(scrub):
    return scrub({"mail/notes.jsonl": NOTES, "mail/\x1b[2Jbroken.jsonl": '{"text": "Fine."}\n{"text": \n'})[0]


def test_from_a_source_to_its_records_and_back(out, key_file, tmp_path, say):
    def trace(*words):
        return call("trace", out, *words, "--key-file", key_file)[1]["records"]

    records = trace("--source", tmp_path / "in/mail/notes.jsonl")
    assert [record["position"] for record in records] == [0, 1, 2]
    assert trace("--source", "./mail/notes.jsonl") == records
    assert (len(trace("--source", "mail/")), len(trace("--source", tmp_path / "in")), trace("--source", "ma")) == (
        5,
        5,
        [],
    )
    assert text_rows(out)[records[2]["row"]]["id"] == records[2]["id"]
    assert f"from {tmp_path}/in/mail/notes.jsonl, position 2" in say("trace", out, records[2]["id"])[1]


def test_what_was_withheld_and_why(out, say):
    code, printed = say("trace", out, "--withheld")
    assert code == 0
    assert "withheld: not valid JSON" in printed and "\\x1b[2Jbroken.jsonl, position 1" in printed


def test_it_needs_the_key(out, tmp_path, capsys):
    (tmp_path / "other").write_text("another key, long enough")
    for command in ("trace", "forget"):
        assert main([command, str(out), "margaret.l@postbox.net", "--key-file", str(tmp_path / "other")]) == 2
        assert "another key" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["margaret.l@postbox.net"], "give --yes"),
        (["Lindqvist, Margaret", "--yes"], "give --names take"),
        (["Margaret Lindqvist", "--yes", "--names", "take"], "give --doubtful take"),
        (["73310", "--yes"], "give --doubtful take"),
        (["12", "--yes"], "too short"),
        (["..", "--yes"], "a letter or digit"),
        (["--yes"], "give an identifier"),
    ],
)
def test_without_a_terminal_nothing_is_assumed(out, say, words, message):
    code, printed = say("forget", out, *words)
    assert (code, erased_ids(out)) == (2, set())
    assert message in printed
    assert not any(word in printed.lower() for word in ("lindqvist", "margaret", "notes.jsonl"))


@pytest.mark.parametrize(("answers", "code", "erased"), [("y\nn\ny\n", 0, 1), ("y\ny\ny\n", 0, 2), ("y\ny\n\n", 1, 0)])
def test_a_terminal_is_asked(out, say, monkeypatch, answers, code, erased):
    monkeypatch.setattr("sys.stdin", Terminal(answers))
    assert (say("forget", out, "Margaret Lindqvist")[0], len(erased_ids(out))) == (code, erased)


def test_identifiers_from_a_file_or_standard_input(out, say, tmp_path, monkeypatch):
    (tmp_path / "who").write_text("\r\n margaret.l@postbox.net \r\n", encoding="utf-16")
    assert "1 record found" in say("trace", out, "--from", tmp_path / "who")[1]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"margaret.l@postbox.net\n")))
    printed = say("forget", out, "--from", "-", "--yes")[1]
    assert "rewritten  text/part-00000.parquet" in printed and "still hold the data" in printed


def test_one_id_at_two_sites(scrub, say):
    files = {"north/1.dcm": scan("4821390"), "south/1.dcm": scan("4821390", "Okonjo^Wendell", "0077002")}
    files["south/2.dcm"] = scan("5510284", "Varga^Ines", "0077003")
    settings = {"inputs": [{"match": f"{site}/*", "site": site} for site in ("north", "south")]}
    out, _ = scrub(files, settings=settings)
    assert "south/2.dcm" in say("trace", out, "5510284")[1]
    assert "choose one with --site" in say("forget", out, "4821390", "--yes")[1]
    assert "Erased 1 record." in say("forget", out, "4821390", "--site", "north", "--yes")[1]
    assert scrub({}, "later", settings=settings, erasures_from=out)[1]["counts"]["written"] == 2


def test_a_namesake_and_a_doctor_are_not_led_to(scrub, say):
    files = {"1.dcm": scan("4821390"), "2.dcm": scan("5510284", accession="0077002")}
    files["3.dcm"] = scan("4821390", number=2)[:-100]
    files["notes.jsonl"] = [{"mrn": "4821390", "text": "Seen by Dr Margaret Lindqvist."}]
    out, _ = scrub(files, settings={"fields.subject": "mrn"})
    assert "1 record found" in say("trace", out, "Margaret Lindqvist")[1]
    assert "give --names take" in say("forget", out, "Tamsin Quill", "--yes")[1]
    assert "give --doubtful take" in say("forget", out, "Tamsin Quill", "--yes", "--names", "take")[1]
    assert "Erased 3 records." in say("forget", out, "4821390", "Tamsin Quill", "--yes", "--names", "take")[1]
    assert "0 records withheld" in say("trace", out, "--withheld")[1]
    assert scrub({}, "later", settings={"fields.subject": "mrn"}, erasures_from=out)[1]["counts"]["written"] == 1


def test_giving_the_command_twice_does_not_take_whoever_else_had_the_value(scrub, say):
    files = {"1.dcm": scan("4821390", PatientTelephoneNumbers="+44 20 7946 0321")}
    files["notes.jsonl"] = [{"mrn": "5510284", "text": text} for text in ("Wife's phone: +44 20 7946 0321.", "Well.")]
    out, _ = scrub(files, settings={"fields.subject": "mrn"})
    for _ in range(2):
        assert say("forget", out, "--yes", "--doubtful", "leave", "020 7946 0321")[0] == 0
        assert len(erased_ids(out)) == 1


def test_the_roster_leads_from_a_name_that_no_record_has(scrub, say, tmp_path):
    (tmp_path / "roster.csv").write_text("id,name\n4821390,Ines Varga\n5510284,Wendell Okonjo\n")
    notes = [{"mrn": mrn, "text": "Well."} for mrn in ("5510284", "4821390")]
    out, _ = scrub({"a.jsonl": notes}, settings={"fields.subject": "mrn", "roster.file": str(tmp_path / "roster.csv")})
    printed = say("trace", out, "Varga, Ines")[1]
    assert "row 1" in printed and "1 record found" in printed
