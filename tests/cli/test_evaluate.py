import json

import pytest
from replacing import unmarked

from scrubline.cli import main

MARKED = [
    "write to ⟦EMAIL_ADDRESS:mira@post.in⟧ or to desk@firm.in today",
    "the code word is ⟦code:blue heron⟧",
    "reach us on ⟦contact:ops@firm.in after lunch⟧",
]


def rows():
    for number, marked in enumerate(MARKED):
        text, spans = unmarked(marked)
        yield {"id": number, "text": text, "spans": [{"start": s.start, "end": s.end, "label": s.label} for s in spans]}


@pytest.fixture
def labelled(tmp_path):
    path = tmp_path / "gold.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows()))
    return path


def scores(capsys, *words):
    assert main(["evaluate", *map(str, words), "--set", "text.models=[]", "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_scores_by_label_and_lists_the_misses(labelled, capsys):
    result = scores(capsys, labelled, "--map", "contact=EMAIL")
    assert result["labels"]["EMAIL"] == {
        "spans": 2, "found": 1, "partly": 1, "findings": 3, "recall": 0.5, "word_recall": 0.75, "precision": 0.6667,
        "f1": 0.5714,
    }  # fmt: skip
    assert [(miss["line"], miss["left"]) for miss in result["misses"]] == [
        (2, ["blue", "heron"]),
        (3, ["after", "lunch"]),
    ]
    assert [alarm["text"] for alarm in result["false_alarms"]] == ["desk@firm.in"]
    assert result["unknown_labels"] == ["CODE"]


def test_the_policy_is_what_is_scored(labelled, capsys):
    result = scores(capsys, labelled, "--set", "text.deny=[blue heron]", "--set", "actions.EMAIL=keep")
    assert (result["labels"]["CODE"]["recall"], result["labels"]["EMAIL"]["recall"]) == (1, 0)
    assert result["kept_labels"] == ["EMAIL"]


def test_an_ignored_label_counts_neither_way(labelled, capsys):
    total = scores(capsys, labelled, "--map", "contact=", "--map", "code=")["total"]
    assert (total["spans"], total["findings"], total["precision"]) == (1, 2, 0.5)


def test_the_table_names_the_line_of_each_miss(labelled, capsys):
    assert main(["evaluate", str(labelled), "--set", "text.models=[]"]) == 0
    printed = capsys.readouterr().out
    assert "gold.jsonl:2  CODE  'blue heron'" in printed
    assert "leaving 'after lunch'" in printed


def test_another_tools_file_saved_on_windows_scores_the_same(labelled, tmp_path, capsys):
    other = [{"text": row["text"], "label": [list(span.values()) for span in row["spans"]]} for row in rows()]
    (tmp_path / "other.jsonl").write_bytes("\r\n\r\n".join(map(json.dumps, other)).encode("utf-16"))
    assert scores(capsys, tmp_path / "other.jsonl")["labels"] == scores(capsys, labelled)["labels"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{not json", "not valid JSON"),
        ('{"spans": []}', "`text` is missing"),
        ('{"text": "abc"}', "`spans` is missing"),
        ('{"text": "abc", "spans": [{"start": 0, "label": "X"}]}', "span 1 needs"),
        ('{"text": "abc", "spans": [[0.5, 2, "X"]]}', "span 1 needs whole numbers"),
        ('{"text": "abc", "spans": [[0, 9, "X"]]}', "span 1 runs from 0 to 9 in a text of 3"),
    ],
)
def test_a_wrong_line_is_named(labelled, capsys, line, message):
    labelled.write_text(labelled.read_text() + line)
    assert main(["evaluate", str(labelled)]) == 2
    assert f"line 4: {message}" in capsys.readouterr().err


def test_a_mapping_of_an_absent_label_is_an_error(labelled, capsys):
    assert main(["evaluate", str(labelled), "--map", "PER=PERSON"]) == 2
    assert "it has CODE, CONTACT, EMAIL_ADDRESS" in capsys.readouterr().err
