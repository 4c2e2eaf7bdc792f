import io
import json

import numpy as np
import pytest
import yaml
from audit_examples import SCHEMA, patients, write_csv
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import scrubline
from scrubline import UsageError
from scrubline.audit import audit_model
from scrubline.cli import main
from scrubline.privacy.ledger import Ledger
from scrubline.training import Classifier, Logistic, train
from scrubline.training.columns import Category, largest_norm, numbers
from scrubline.training.folder import RunFolder
from scrubline.training.rows import load_rows
from scrubline.training.schema import load_schema


@pytest.fixture
def command(tmp_path, ledger):
    (tmp_path / "schema.yaml").write_text(yaml.safe_dump(SCHEMA))
    table = write_csv(tmp_path / "in.csv", patients(3000, 0))
    flags = {"--out": tmp_path / "m", "--label": "outcome", "--schema": tmp_path / "schema.yaml", "--ledger": ledger}

    def words(**changes):
        given = flags | {"--epsilon": 4} | {f"--{name}": value for name, value in changes.items()}
        return ["train", "logistic", table, *(str(word) for pair in given.items() if pair[1] for word in pair)]

    return words


def test_the_command_trains_charges_and_says_what_it_guarantees(tmp_path, command, capsys):
    assert main([*command(test=write_csv(tmp_path / "test.csv", patients(500, 1))), "--json"]) == 0
    card = json.loads(capsys.readouterr().out)
    assert card["test_accuracy"] > 0.8 and card["ledger"]["epsilon"] == pytest.approx(4, abs=1e-3)
    assert "cryptographically secure" in card["guarantee"]["noise"] and "one record" in card["guarantee"]["unit"]


def test_the_card_holds_nothing_that_came_from_the_records(tmp_path, ledger):
    for seed, count in enumerate((100, 200)):
        train(
            Logistic(epsilon=1),
            patients(count, seed),
            tmp_path / str(seed),
            label="outcome",
            schema=SCHEMA,
            ledger=ledger,
        )
    assert Classifier.load(tmp_path / "0").card == Classifier.load(tmp_path / "1").card
    assert len(Ledger(ledger).charges()) == 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"schema": None}, "would give them away"),
        ({"ledger": None}, "needs --ledger"),
        ({"epsilon": 30}, "does not cover"),
        ({"epsilon": "nan"}, "--epsilon"),
        ({"label": "age"}, "two or more values"),
        ({"test": "nowhere.csv"}, "nowhere.csv"),
    ],
)
def test_a_wrong_call_costs_nothing_and_does_not_block_the_right_one(command, ledger, capsys, changes, message):
    assert main(command(**changes)) == 2
    assert message in capsys.readouterr().err and Ledger(ledger).charges() == []
    assert main(command()) == 0


def test_a_folder_that_is_in_use_or_holds_other_files_is_refused(tmp_path, command, capsys):
    with RunFolder(tmp_path / "m").claim({}):
        assert main(command()) == 2
    assert main(command(out=tmp_path)) == 2
    said = capsys.readouterr().err
    assert "another run" in said and "holds other files" in said


values = st.one_of(st.none(), st.floats(), st.sampled_from(["", "?", " 12 ", "1e999"]))


@given(st.lists(st.tuples(values, st.text(max_size=8), st.text(max_size=30)), min_size=2, max_size=6))
def test_a_row_s_numbers_are_bounded_and_do_not_depend_on_other_rows(cells):
    schema = load_schema({"n": {"min": 0, "max": 20}, "c": ["a", "B"], "t": {"type": "text"}, "y": [0, 1]}, "y")
    rows = load_rows(dict(zip("nct", zip(*cells, strict=True), strict=True)))
    together, alone = schema.blocks(rows), schema.blocks(rows.take(np.array([0])))
    for name, column in schema.features.items():
        assert np.array_equal(together[name][:1], alone[name])
        assert np.linalg.norm(together[name], axis=1).max() <= largest_norm(column) + 1e-6


def test_a_spreadsheet_s_spelling_gives_the_same_numbers(tmp_path):
    clean, schema = patients(30, 0), load_schema(SCHEMA, "outcome")
    saved = {name.title(): np.char.upper(values.astype(str)) for name, values in reversed(clean.items())}
    rows = load_rows(write_csv(tmp_path / "saved.csv", saved, ";"))
    assert np.array_equal(schema.encode(rows), schema.encode(load_rows(clean)))
    assert np.array_equal(schema.labels(rows), schema.labels(load_rows(clean)))


def test_a_decimal_comma_is_read_unless_it_could_mark_thousands():
    assert numbers(np.array(["1,5", "-0,125", "1234,567", "2,5E-3"], object)).tolist() == [
        1.5,
        -0.125,
        1234.567,
        0.0025,
    ]
    with pytest.raises(UsageError, match="record 2 .* ambiguous"):
        numbers(np.array(["1,5", "1,234"], object))


def test_a_category_matches_however_its_accents_are_encoded():
    assert Category(values=["Cr\u00e8che"]).indices(np.array(["CRE\u0300CHE"])).tolist() == [0]


def test_values_outside_the_schema_are_counted_and_never_quoted(tmp_path, ledger):
    said, rows = [], patients(50, 0) | {"ward": ["Dr Quill's"] * 3 + ["north"] * 47}
    train(
        Logistic(epsilon=1), rows, tmp_path / "m", label="outcome", schema=SCHEMA, ledger=ledger, progress=said.append
    )
    assert said == ["warning: 3 values of column 'ward' are not in the schema, and count as missing"]


def test_text_shards_train_a_classifier_whose_audit_names_records_by_id(tmp_path, ledger, key):
    pytest.importorskip("torch")
    lines = [{"text": f"the food was {['bland', 'lovely'][n % 2]} on day {n}", "stars": n % 2} for n in range(400)]
    (tmp_path / "reviews.jsonl").write_text("\n".join(map(json.dumps, lines)))
    scrubline.run([tmp_path / "reviews.jsonl"], tmp_path / "out", key=key, workers=0)
    schema = {"text": {"type": "text", "buckets": 64}, "stars": [0, 1]}
    train(Logistic(epsilon=10), tmp_path / "out", tmp_path / "m", label="stars", schema=schema, ledger=ledger)
    assert Classifier.load(tmp_path / "m").accuracy(tmp_path / "reviews.jsonl") > 0.9
    result = audit_model(tmp_path / "m", tmp_path / "out", tmp_path / "reviews.jsonl", references=0)
    assert result["attacks"]["membership"]["most_at_risk"][0]["record"] in load_rows(tmp_path / "out")["id"]


def picture(shade):
    sink = io.BytesIO()
    Image.new("RGB", (48, 48), (shade, 255 - shade, 90)).save(sink, "PNG")
    return sink.getvalue()


def test_image_shards_give_pictures_and_labels(tmp_path, key):
    for shade, label in ((10, "green"), (245, "red")):
        (tmp_path / "in" / label).mkdir(parents=True)
        (tmp_path / "in" / label / "a.png").write_bytes(picture(shade))
    settings = {"inputs": [{"match": "**", "path": "{label}/*"}], "image.text": "off"}
    try:
        scrubline.run([tmp_path / "in"], tmp_path / "out", key=key, settings=settings, workers=0)
    except UsageError:
        pytest.skip("needs a face model")
    rows, schema = (
        load_rows(tmp_path / "out"),
        load_schema({"image": {"type": "image", "size": 2}, "label": ["green", "red"]}, "label"),
    )
    assert sorted(schema.labels(rows)) == [0, 1] and np.array_equal(schema.encode(rows)[:, 0] > 0, schema.labels(rows))


def test_a_frozen_image_encoder_s_embeddings_train_a_private_classifier(tmp_path, ledger):
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("torch").manual_seed(0)
    config = transformers.ViTConfig(
        hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8, image_size=16, patch_size=8,
        initializer_range=0.5,
    )  # fmt: skip
    transformers.ViTModel(config).save_pretrained(tmp_path / "encoder")
    rows = {"image": [picture(10), picture(245)] * 300, "y": [0, 1] * 300}
    schema = {"image": {"type": "image", "encoder": str(tmp_path / "encoder")}, "y": [0, 1]}
    train(Logistic(epsilon=10), rows, tmp_path / "m", label="y", schema=schema, ledger=ledger)
    assert Classifier.load(tmp_path / "m").accuracy(rows) == 1
