import pyarrow as pa
import pytest
from table_cases import QUASI, SENSITIVE, entry_of, patients, released

from scrubline.audit.data import linkage
from scrubline.formats.tables import load_table


def details(table, external, quasi, sensitive=(), hierarchies=None):
    entry = entry_of(dict.fromkeys(quasi, QUASI) | dict.fromkeys(sensitive, SENSITIVE))
    return linkage.link(pa.table(table), pa.table(external), entry, hierarchies or {}, True).figures["details"]


@pytest.mark.parametrize(
    ("label", "inside", "outside"),
    [
        ("20-29", ["20", "29.0"], ["19", "30"]),
        ("-5--2", ["-3"], ["3"]),
        ("[20, 30[", ["20", "29.5"], ["30"]),
        ("(20, 30]", ["30"], ["20"]),
        ("<40", ["39"], ["40"]),
        ("≥40", ["40"], ["39"]),
        ("90+", ["104"], ["89"]),
        ("2*", ["27"], ["2", "200", "37"]),
        ("7", ["7.0"], ["70"]),
        ('{F,"cook, head"}', ["f", "Cook, Head"], ["M", "cook"]),
        ("*", ["anything"], []),
        ("cook", ["COOK", ""], ["cooks"]),
        ("2020-01-05-2020-02-01", ["31/01/2020"], ["02/02/2020"]),
        ("1964-1965", ["1965-12-31"], ["1966-01-01"]),
        ("1964-05", ["1964-05-31"], ["1964-06-01"]),
        ("1/21/76", ["1976-01-21"], ["1976-01-22"]),
    ],
)
def test_what_a_label_covers(label, inside, outside):
    found = details({"x": [label]}, {"X": inside + outside}, ["x"])
    assert [target["matches"] for target in found] == [1] * len(inside) + [0] * len(outside)


def test_a_hierarchy_node_covers_its_values():
    lines = {"job": [["cook", "food", "*"], ["pilot", "air", "*"]]}
    found = details({"job": ["food", "food", "air"]}, {"job": ["cook", "pilot", "miner"]}, ["job"], (), lines)
    assert [target["matches"] for target in found] == [2, 1, 0]


def test_everyone_in_our_release_matches_k_or_more(monkeypatch):
    monkeypatch.setattr(linkage, "_PAIRS_AT_ONCE", 500)
    quasi, cells = ["age", "sex", "zip"], patients(400)
    output = released(cells, dict.fromkeys(quasi, QUASI), k=6).table
    assert min(target["matches"] for target in details(output, cells, quasi, ["illness"])) >= 6
    people = list(zip(*(cells[name] for name in quasi), strict=True))
    assert [target["matches"] for target in details(cells, cells, quasi)] == list(map(people.count, people))


def test_worked_examples(shared):
    def attack(table, external, quasi, sensitive):
        tables = (load_table(shared / f"tables/worked/{name}.csv") for name in (table, external))
        return details(*tables, quasi, [sensitive])

    found = attack(
        "hospital_linkage_released", "hospital_linkage_external", ["race", "birth", "gender", "zip"], "problem"
    )
    assert [target["matches"] for target in found] == [3, 0, 0, 0, 0]
    found = attack("hospital_3anonymous", "hospital_targets", ["zip", "age"], "disease")
    assert [target["likeliest"]["disease"] for target in found] == [
        {"value": "Heart Disease", "share": 1},
        {"value": "Cancer", "share": pytest.approx(2 / 3)},
    ]
