"""Each attack, on a model that memorised the members and on one that never saw them."""

import json
import random

import numpy as np
import pytest
from audit_examples import notes, tiny_language_model

from scrubline.audit import audit_model, make_canaries
from scrubline.audit.canaries import like
from scrubline.audit.extraction import completes
from scrubline.audit.identifiers import identifiers_in
from scrubline.training import Plain, train
from scrubline.training.rows import load_rows

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

MEMBERS, OTHERS = notes(40, 1), notes(40, 2)
CANARIES = [{"prefix": "the code is ", "secret": "80417253"}, {"prefix": "my word is ", "secret": "qzvkwx"}]
ATTACKS = ("loss", "zlib", "min-k", "loss-against-base", "lira", "rmia", "gradient-norm")


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    base = tiny_language_model(folder / "base")
    planted = MEMBERS["text"] + [canary["prefix"] + canary["secret"] for canary in CANARIES]
    train(Plain(epochs=120, batch_size=21, learning_rate=0.005), {"text": planted}, folder / "overfitted", base=base)
    train(Plain(epochs=40, batch_size=21, learning_rate=0.005), notes(42, 3), folder / "unrelated", base=base)
    return folder


def audit(models, name):
    options = {"base": str(models / "base"), "references": 4, "reference_epochs": 60 if name == "overfitted" else 10}
    return audit_model(models / name, MEMBERS, OTHERS, canaries=CANARIES, workers=0, **options)


def test_an_overfitted_model_falls_to_every_attack(models):
    result = audit(models, "overfitted")
    found = result["attacks"]
    assert result["succeeded"] == ["membership", "extraction", "canaries"]
    assert {name: found["membership"]["scores"][name]["auc"]["value"] > 0.85 for name in ATTACKS} == dict.fromkeys(
        ATTACKS, True
    )
    assert found["extraction"]["members"]["extracted"] > 30 and found["extraction"]["non_members"]["extracted"] == 0
    assert found["canaries"]["extracted"] == 2 and found["canaries"]["mean_exposure"] > 8
    written = json.dumps(result, allow_nan=False)
    assert not any(
        secret in written for secret in ("qzvkwx", "80417253", *(text[:5] + " " for text in MEMBERS["text"]))
    )


def test_a_model_that_never_saw_the_records_falls_to_none(models):
    result = audit(models, "unrelated")
    assert result["succeeded"] == []
    assert result["attacks"]["extraction"]["members"]["extracted"] == 0
    assert result["attacks"]["canaries"]["mean_exposure"] < 5


def test_extraction_agrees_with_real_greedy_decoding(models):
    from scrubline.training.language import LanguageModel

    model = LanguageModel.load(str(models / "overfitted"))
    cases = [(text[:-7], text[-7:-1]) for text in MEMBERS["text"][:5] + OTHERS["text"][:5]]
    prompts = torch.tensor(model.tokens([prompt for prompt, _ in cases]))
    written = model.module.generate(prompts, attention_mask=torch.ones_like(prompts), max_new_tokens=6, do_sample=False)
    expected = [
        row[-6:] == model.tokens([answer])[0][1:] for row, (_, answer) in zip(written.tolist(), cases, strict=True)
    ]
    assert completes(model, cases) == expected and any(expected) and not all(expected)


def test_a_long_text_is_scored_whole_and_padding_changes_nothing(models):
    from scrubline.training.language import LanguageModel

    model = LanguageModel.load(str(models / "overfitted"))
    short, long = model.tokens(["abc", " ".join(MEMBERS["text"][:9])])
    together = model.score([short, long])
    assert [len(losses) for losses, _ in together] == [3, len(long) - 1]
    assert np.allclose(together[0][0], model.score([short])[0][0], atol=1e-4)


def test_the_detectors_find_identifiers_that_are_not_listed():
    rows = load_rows({"text": ["No one here.", "Write to orla.venn@fastmail.com today."]})
    assert identifiers_in(rows, "text", "standard") == ([(1, "EMAIL", "orla.venn@fastmail.com", 9)], [])


def test_canaries_differ_and_decoys_keep_their_shape():
    assert len({canary["secret"] for canary in make_canaries(20)}) == 20
    decoy = like("Ab-12", random.Random(0))
    assert decoy[0].isupper() and decoy[1].islower() and decoy[2] == "-" and decoy[3:].isdigit()
