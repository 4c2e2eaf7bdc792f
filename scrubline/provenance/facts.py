"""What a manifest means, in words: the techniques that a run used, and the limits of what it found."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from scrubline.policy.actions import action_for
from scrubline.policy.labels import LABELS
from scrubline.policy.model import Policy

PSEUDONYMISED = "The data is pseudonymised, not anonymous: detection misses some identifiers."


class Technique(NamedTuple):
    term: str  # as ISO/IEC 20889 calls it
    how: str
    applied_to: str


_MASKING, _PSEUDONYMS = "Suppression: masking", "Pseudonymisation"
_GENERALISATION, _NOISE = "Generalisation", "Randomisation: noise addition"
_BY_ACTION = {
    "surrogate": (_PSEUDONYMS, "an invented value of the same kind, derived from the real one with a secret key"),
    "hash": (_PSEUDONYMS, "a keyed hash of the value"),
    "numbered": (_PSEUDONYMS, "a numbered placeholder, which holds within one record"),
    "encrypt": ("Cryptographic tools: deterministic encryption", "a token that the key's holder can reverse"),
    "placeholder": (_MASKING, "the value gives way to its label"),
    "replace": (_MASKING, "the value gives way to a fixed text"),
    "remove": (_MASKING, "the value is removed"),
    "mask": (_MASKING, "letters and digits are hidden, but for those that the policy keeps"),
    "generalise": (_GENERALISATION, "a coarser value, such as a date's year"),
    "bucket": (_GENERALISATION, "the range that a number falls in"),
    "shift": (_NOISE, "all of a person's dates move by one secret number of days"),
    "noise": (_NOISE, "the value moves by a keyed amount"),
}
_BY_COLUMN_SETTING = {
    "round": ("Generalisation: rounding", "numbers and dates are rounded"),
    "top": ("Generalisation: top and bottom coding", "extreme numbers are capped"),
    "bottom": ("Generalisation: top and bottom coding", "extreme numbers are capped"),
    "noise": _BY_ACTION["noise"],
    "shuffle": ("Randomisation: permutation", "a column's cells are dealt out again among the rows"),
    "substitute": (_PSEUDONYMS, "each value gets a stand-in from a list"),
    "randomise": ("Differential privacy: local model", "randomised response"),
}


def actions_of(manifest: dict[str, Any]) -> dict[str, str]:
    """The name of what happens to each label in text."""
    stored = manifest["policy"]
    policy = Policy.model_validate({key: stored[key] for key in ("dates", "default_action", "actions")})
    actions = {label: action_for(policy, label) for label in sorted({*LABELS, *manifest["labels"]})}
    return {label: each if isinstance(each, str) else next(iter(each.model_dump())) for label, each in actions.items()}


def techniques(manifest: dict[str, Any]) -> list[Technique]:
    """Those that were applied to something. It names labels and counts, never the user's columns."""
    found, actions = manifest["labels_by_modality"], actions_of(manifest)
    applied: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for label in sorted({*found.get("text", ()), *found.get("table", ())}):
        if actions[label] in _BY_ACTION:
            applied[_BY_ACTION[actions[label]]].append(label)
    if found.get("image"):
        cover = {"solid": "covered with a solid box", "blur": "blurred", "mosaic": "covered with a mosaic"}
        how = f"regions of pictures are {cover[manifest['policy']['image']['cover']]}, and metadata is removed"
        applied[_MASKING, how] += sorted(found["image"])
    if _has(manifest, "dicom"):
        applied[_PSEUDONYMS, "new patient IDs and UIDs, derived with the key"].append("DICOM headers")
        how = "attributes are removed or replaced by PS3.15's Basic Profile, with the policy's options"
        applied[_MASKING, how].append("DICOM headers")
        if date_action := {"shift": "shift", "year": "generalise"}.get(manifest["policy"]["dates"]):
            applied[_BY_ACTION[date_action]].append("DICOM dates")
    for technique, what in _table_techniques(manifest):
        applied[technique].append(what)
    if left_out := manifest["counts"]["dropped"] + manifest["counts"]["withheld"]:
        how = "a record is left out, by the policy or because it could not be made safe"
        applied["Suppression: record suppression", how].append(counted(left_out, "record"))
    return sorted(Technique(*key, ", ".join(dict.fromkeys(what))) for key, what in applied.items())


def _table_techniques(manifest: dict[str, Any]) -> Iterator[tuple[tuple[str, str], str]]:
    for number, table in enumerate(manifest["policy"]["tables"] if _has(manifest, "table") else ()):
        name = table["name"] or f"table-{number}"
        for column in table["columns"].values():
            used = (
                setting
                for setting in _BY_COLUMN_SETTING
                if column[setting] is not None and column[setting] is not False
            )
            yield from ((_BY_COLUMN_SETTING[setting], f"table {name}") for setting in used)
            if column["role"] == "drop":
                yield (_MASKING, "whole columns are removed"), f"table {name}"
    for name, achieved in manifest["tables"].items():
        if figures := ", ".join(f"{what} = {achieved[what]:g}" for what in "klt" if achieved.get(what) is not None):
            how = "quasi-identifiers are generalised until people share them"
            yield ("Formal privacy model: K-anonymity", how), f"table {name} ({figures})"


def known_limits(manifest: dict[str, Any]) -> Iterator[str]:
    policy = manifest["policy"]
    yield "Detection misses some identifiers, and takes some harmless words for identifiers."
    if _has(manifest, "text"):
        yield "Context is not detected: a rare job, an event or a way of writing can still identify a person."
        if kept := [label for label, action in actions_of(manifest).items() if action == "keep"]:
            yield f"The policy leaves these as they are: {', '.join(kept)}."
        if policy["dates"] in ("keep", "shift"):
            which = "Dates" if policy["dates"] == "keep" else "In records that are about no known subject, dates"
            yield f"{which} other than birth dates are the true ones."
        if policy["text"]["names"] == "near_private_data":
            yield "Names stay unless they are near a contact, an ID or an address."
        if policy["text"]["source_code"]:
            yield "Outside comments, only secrets, e-mail and IP addresses were looked for."
        if policy["text"]["unsupported"] == "patterns_only":
            yield "In a language that no name model covers, names are missed; patterns such as e-mail are still found."
    if _has(manifest, "image"):
        yield "Very small, turned or hidden faces and handwriting can be missed. Tattoos, clothes and places stay."
        if policy["image"]["cover"] != "solid":
            yield "Blur and mosaic can be reversed."
    if _has(manifest, "dicom"):
        yield "A face can be rebuilt from CT or MR of the head, and rare anatomy or implants can identify a patient."
        if policy["dicom"]["burned_in"] == "never":
            yield "Text that is burned into DICOM pixels was not looked for."
    if _has(manifest, "table"):
        yield "Where no k is stated for a table, ordinary columns together can single people out."
    if manifest["paths_kept"]:
        yield f"The policy declares the file names of these inputs safe: {', '.join(manifest['paths_kept'])}."
    if manifest["erasures"]:
        yield "Copies made and models trained before an erasure still hold the erased records."
    yield "Whoever holds the key can link pseudonyms to people, and releases that share a key can be linked."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _has(manifest: dict[str, Any], modality: str) -> bool:
    return bool(manifest["modalities"].get(modality, {}).get("written"))
