"""Each attack, on a model that memorised the members and on one that never saw them."""

import numpy as np
import pytest
from PIL import Image

from scrubline import UsageError
from scrubline.audit import audit_model
from scrubline.training import Plain, train_module

torch = pytest.importorskip("torch")

CLASSES = 10


def portraits(people, seed, count=200):
    """Each class is a faint pattern of its own, under heavy noise."""
    faces, draw = np.random.default_rng(people).normal(size=(CLASSES, 1, 10, 10)), np.random.default_rng(seed)
    labels = np.arange(count) % CLASSES
    return {"x": (0.25 * faces[labels] + draw.normal(size=(count, 1, 10, 10))).astype(np.float32), "y": labels}


def trained(records):
    torch.manual_seed(0)
    nn = torch.nn
    module = nn.Sequential(nn.Flatten(), nn.Linear(100, 64), nn.ReLU(), nn.Linear(64, CLASSES))
    train_module(Plain(epochs=30, learning_rate=0.01), module, records["x"], records["y"])
    return module


MEMBERS, OTHERS = portraits(1, 10), portraits(1, 11)


def aucs(result):
    scores = result["attacks"]["membership"]["scores"]
    return [scores[name]["auc"]["value"] for name in ("loss", "lira", "rmia", "gradient-norm")]


def test_an_overfitted_model_falls_to_every_attack(tmp_path):
    module = trained(MEMBERS)
    before = [weight.clone() for weight in module.parameters()]
    result = audit_model(module, MEMBERS, OTHERS, references=4, workers=0, save_inversions=str(tmp_path / "i.png"))
    assert result["succeeded"] == ["membership", "model_inversion"]
    assert min(aucs(result)) > 0.8
    assert result["attacks"]["model_inversion"]["matched"] == CLASSES
    with Image.open(tmp_path / "i.png") as sheet:
        assert sheet.size == (100, 20)
    assert all(map(torch.equal, before, module.parameters()))


def test_a_model_of_other_people_falls_to_none():
    result = audit_model(trained(portraits(2, 12)), MEMBERS, OTHERS, references=4, workers=0)
    assert result["succeeded"] == []
    assert aucs(result) == pytest.approx([0.5] * 4, abs=0.1)


def test_an_exported_model_s_references_on_ray_equal_those_in_this_process(tmp_path):
    batch = {0: torch.export.Dim("batch")}
    program = torch.export.export(trained(MEMBERS), (torch.zeros(2, 1, 10, 10),), dynamic_shapes=(batch,))
    torch.export.save(program, tmp_path / "m.pt2")
    np.savez(tmp_path / "in.npz", **MEMBERS)
    np.savez(tmp_path / "out.npz", **OTHERS)
    here, on_ray = (
        audit_model(
            *(tmp_path / name for name in ("m.pt2", "in.npz", "out.npz")), allow_pickle=True, references=4, workers=n
        )
        for n in (0, 1)
    )
    assert here == on_ray
    assert min(aucs(here)) > 0.8


def test_bare_weights_are_refused_with_advice(tmp_path):
    torch.save(torch.nn.Linear(2, 2).state_dict(), tmp_path / "m.pt")
    with pytest.raises(UsageError, match="weights without their model"):
        audit_model(tmp_path / "m.pt", MEMBERS, OTHERS, allow_pickle=True)
