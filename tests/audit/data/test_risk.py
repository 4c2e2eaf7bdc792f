import pyarrow as pa
import pytest
from table_cases import QUASI, entry_of

from scrubline.audit.data.audit import audit_table
from scrubline.policy import load_policy

TABLE = pa.table({"id": list("aabcde"), "x": list("111122"), "y": list("112334")})


def audited(**settings):
    return audit_table(TABLE, entry_of({"x": QUASI, "y": QUASI}, **settings), load_policy())


def test_uniqueness_and_risk():
    result = audited()
    one, two = result["uniqueness"]["by_known_columns"]
    assert (one["mean"], one["worst"], two["worst"]) == pytest.approx((1 / 6, 2 / 6, 4 / 6))
    assert list(one["worst_columns"]) == ["y"]
    assert result["risk"] == pytest.approx({"highest": 1, "average": 5 / 6, "unique": 4 / 6, "high_risk": 1})


def test_one_persons_rows_do_not_hide_each_other():
    result = audited(subject="id", k=2)
    assert result["risk"]["unique"] == result["uniqueness"]["by_known_columns"][1]["worst"] == 1
    assert result["anonymity"]["meets_target"] is False
