"""Each attack, on a model that memorised the members and on one that never saw them."""

import joblib
import numpy as np
import pytest
from audit_examples import patients, unlearnable, write_csv
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from scrubline import UsageError
from scrubline.audit import audit_model
from scrubline.audit.references import lira, rmia


def with_secret(count, seed):
    rows = unlearnable(count, seed, width=3)
    draw = np.random.default_rng(seed + 100)
    return rows | {"secret": draw.integers(0, 2, count), "y": draw.integers(0, 6, count)}


def forest(rows):
    inputs = np.column_stack([values for name, values in rows.items() if name != "y"])
    return RandomForestClassifier(20, random_state=0).fit(inputs, rows["y"])


MEMBERS, OTHERS = with_secret(500, 1), with_secret(500, 2)


def test_an_overfitted_model_falls_to_every_attack():
    result = audit_model(forest(MEMBERS), MEMBERS, OTHERS, attribute=["secret"], workers=0)
    found = result["attacks"]
    assert result["succeeded"] == ["membership", "attribute_inference"]
    assert all(found["membership"]["scores"][name]["auc"]["low"] > 0.9 for name in ("loss", "lira", "rmia"))
    assert len(found["membership"]["by_class"]) == 6
    guesses = found["attribute_inference"]["secret"]["members"]
    assert guesses["with_model"]["low"] > 0.7 > guesses["baseline"]["high"]
    assert not found["no_model"]["distinguishable"]


def test_a_model_that_never_saw_the_records_falls_to_none():
    result = audit_model(forest(with_secret(500, 3)), MEMBERS, OTHERS, attribute=["secret"], workers=0)
    assert result["succeeded"] == []
    assert all(abs(each["auc"]["value"] - 0.5) < 0.06 for each in result["attacks"]["membership"]["scores"].values())


def test_references_see_through_records_that_are_easy_for_every_model():
    draw = np.random.default_rng(0)
    ease, member = draw.normal(0, 10, 2000), np.arange(2000) < 1000
    inside = np.array([draw.permutation(8) < 4 for _ in ease]).T
    target, references = ease + 3 * member + draw.normal(size=2000), ease + 3 * inside + draw.normal(size=(8, 2000))

    def accuracy(scores):
        return np.mean((scores > np.median(scores)) == member)

    assert accuracy(target) < 0.6 and accuracy(lira(target, references, inside)) > 0.88
    assert accuracy(rmia(target, references)) > 0.85


def test_a_pipeline_over_a_data_frame_reads_a_csv_file(tmp_path):
    pandas = pytest.importorskip("pandas")
    from sklearn.compose import make_column_transformer
    from sklearn.preprocessing import OneHotEncoder

    members, others = patients(300, 1), patients(300, 2)
    encoder = make_column_transformer((OneHotEncoder(), ["ward"]), remainder="passthrough")
    model = make_pipeline(encoder, LinearSVC()).fit(
        pandas.DataFrame(members).drop(columns="outcome"), members["outcome"]
    )
    files = write_csv(tmp_path / "in.csv", members), write_csv(tmp_path / "out.csv", others)
    options = {"label": "outcome", "attribute": ["ward"], "workers": 0}
    result = audit_model(model, *files, **options)
    assert result["attacks"] == audit_model(model, pandas.DataFrame(members), others, **options)["attacks"]
    assert result["succeeded"] == []


def test_texts_that_differ_in_their_words_are_told_apart_with_no_model():
    def texts(year):
        return {"text": [f"case {n} was filed in {year}" for n in range(100)], "label": [n % 2 for n in range(100)]}

    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(*texts(2019).values())
    result = audit_model(model, texts(2019), texts(2024), references=0)
    assert result["attacks"]["no_model"]["distinguishable"]


def test_a_pickle_is_opened_only_on_request(tmp_path):
    joblib.dump(forest(MEMBERS), tmp_path / "m.joblib")
    with pytest.raises(UsageError, match="--allow-pickle"):
        audit_model(tmp_path / "m.joblib", MEMBERS, OTHERS)
    assert audit_model(tmp_path / "m.joblib", MEMBERS, OTHERS, allow_pickle=True, references=0)["succeeded"]


def test_a_skops_file_needs_no_such_trust(tmp_path):
    skops = pytest.importorskip("skops.io")
    skops.dump(LogisticRegression().fit(np.eye(6, 4), range(6)), tmp_path / "m.skops")
    assert audit_model(tmp_path / "m.skops", MEMBERS, OTHERS, references=0)["succeeded"] == []


@pytest.mark.parametrize(
    ("members", "options", "message"),
    [
        (MEMBERS | {"y": MEMBERS["y"] + 1}, {}, "not one of the model's classes"),
        ({name: MEMBERS[name] for name in ("c0", "y")}, {}, "does not take these records"),
        (MEMBERS, {"attribute": ["c0"]}, "2 to 100 values"),
        (MEMBERS, {"canaries": "c.jsonl"}, "--canaries does not apply"),
    ],
)
def test_a_wrong_call_names_the_cause(members, options, message):
    with pytest.raises(UsageError, match=message):
        audit_model(forest(MEMBERS), members, OTHERS, workers=0, **options)
