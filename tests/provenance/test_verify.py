import json
import shutil

import pytest
from lakes import letters, put

from scrubline import UsageError
from scrubline.cli import main
from scrubline.provenance.output import describe_file
from scrubline.provenance.results import save_result
from scrubline.provenance.verify import verify


@pytest.fixture
def out(scrub):
    return scrub({"a.jsonl": letters(60)}, shard_size=2000)[0]


def edit_manifest(out, change):
    path = out / "__provenance/manifest.json"
    change(manifest := json.loads(path.read_text()))
    path.write_text(json.dumps(manifest))


def test_a_good_output_verifies_without_its_private_files_and_without_the_key(out, key):
    save_result(out, key, "audit", {"title": "An audit"})
    shutil.rmtree(out / "__provenance/private")
    assert verify(out, key).ok and verify(out, key).signature_checked
    assert verify(out).ok and not verify(out).signature_checked


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda out: put(out, {"text/part-00000.parquet": b"x"}), "has changed"),
        (lambda out: (out / "text/part-00001.parquet").unlink(), "is missing"),
        (lambda out: (out / "__provenance/records/part-00000.parquet").unlink(), "is missing"),
        (lambda out: put(out, {"text/Ines Quill/note.txt": "x"}), "1 stray file is not in the manifest, under text/"),
        (lambda out: (out / "__provenance/manifest.json").unlink(), "not complete"),
        (lambda out: put(out, {"__provenance/manifest.json": "{"}), "damaged"),
        (lambda out: edit_manifest(out, lambda m: m.pop("shards")), "damaged"),
        (lambda out: edit_manifest(out, lambda m: m["counts"].update(withheld=4)), "disagree"),
    ],
)
def test_damage_is_named(out, damage, problem, capsys):
    damage(out)
    assert main(["verify", str(out)]) == 3
    printed = capsys.readouterr().out
    assert problem in printed and "Quill" not in printed


def test_a_forged_manifest_needs_the_key_to_be_seen(out, key):
    shard = out / "text/part-00000.parquet"
    shard.write_bytes(shard.read_bytes().replace(b"parquet-cpp", b"parquet-foo"))
    edit_manifest(out, lambda m: m["shards"][0].update(describe_file("text/part-00000.parquet", shard)))
    assert verify(out).ok
    assert verify(out, key).problems == ["the manifest was changed after it was written"]
    assert verify(out, b"another sixteen bytes").problems == ["the manifest was written with another key"]


def test_a_later_format_is_refused(out):
    edit_manifest(out, lambda m: m.update(format_version=99))
    with pytest.raises(UsageError, match="later version"):
        verify(out)
