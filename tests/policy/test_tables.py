import pytest
from table_cases import QUASI, SENSITIVE, entry_of


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({}, {"k": 5}, "need a column with `role: quasi`"),
        ({"a": QUASI}, {"t": 0.2}, "`role: sensitive`"),
        ({"a": QUASI, "s": SENSITIVE | {"noise": 1}}, {"l": 2}, "true values"),
        ({"a": QUASI, "s": SENSITIVE}, {"l": 2, "diversity": "recursive"}, "go together"),
        ({"a": QUASI}, {"k": 2, "subject": "a"}, "subject column"),
        ({"a": QUASI}, {"k": 2, "suppress": 5}, "less than 1"),
        ({"a": {"bounds": [5, 5]}}, {}, "lowest, highest"),
        ({"a": {"round": 5, "action": "remove"}}, {}, "text `action`"),
        ({"a": {"hierarchy": "a.csv"}}, {}, "needs `role: quasi`"),
    ],
)
def test_keys_that_do_not_go_together(columns, settings, message):
    with pytest.raises(ValueError, match=message):
        entry_of(columns, **settings)


def test_a_shuffled_column_is_scrubbed_first():
    entry = entry_of({"name": {"role": "identifier", "shuffle": True}})
    assert entry.needs_whole_table and not entry.has_target and not entry.columns["name"].by_column
