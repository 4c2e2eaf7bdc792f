import random

import pytest
from faker import Faker

from scrubline import UsageError
from scrubline.audit import audit_model
from scrubline.training.columns import Text

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SENTENCES = ["{} came in with a sore knee.", "We wrote to {} about the bill.", "The lease was signed by {} in May."]


def records(seed):
    faker, draw = Faker(), random.Random(0)
    faker.seed_instance(seed)
    names = [f"{faker.first_name()} {faker.last_name()}" for _ in range(60)]
    return {"text": [draw.choice(SENTENCES).format(name) for name in names], "identifiers": [[name] for name in names]}


@pytest.fixture(params=["hashed words", ENCODER])
def encode(request):
    if request.param != ENCODER:
        return Text(type="text").encode
    pytest.importorskip("torch")
    from scrubline.training.encoders import TextEncoder

    try:
        return TextEncoder.load(ENCODER)
    except UsageError:
        pytest.skip("needs the model hub, or its cache")


def test_names_are_recovered_from_embeddings_of_raw_text(encode):
    result = audit_model(encode, records(1))
    found = result["attacks"]["embedding_inversion"]
    assert result["succeeded"] == ["embedding_inversion"]
    assert found["recovered"]["low"] > 0.7 and found["baseline"]["value"] < 0.1


def test_none_are_recovered_from_embeddings_that_never_held_them(encode):
    result = audit_model(encode, records(1) | {"embedding": encode(records(2)["text"])})
    assert result["succeeded"] == []
    assert result["attacks"]["embedding_inversion"]["recovered"]["value"] < 0.1


def test_embeddings_of_another_encoder_are_refused():
    with pytest.raises(UsageError, match="1024 numbers"):
        audit_model(Text(type="text").encode, records(1) | {"embedding": [[1.0, 0.0]] * 60})
