"""What scrubbing buys: one small language model, trained on a raw corpus and on `scrubline run`'s shards of it.

    python benchmarks/memorisation.py PAGES --chart docs/images/memorisation.png

PAGES is JSON Lines with a `text` field of ordinary prose. Invented people's details and ten canaries are planted in it.
The attacker holds the raw records, and identifiers are counted from what was planted, not from what was detected.
"""

import argparse
import json
import random
import re
import tempfile
from pathlib import Path

import torch
from faker import Faker
from tokenizers import ByteLevelBPETokenizer
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

import scrubline
from scrubline.audit import audit_model
from scrubline.audit.canaries import like
from scrubline.training import Plain, train
from scrubline.training.language import LanguageModel
from scrubline.training.rows import load_rows

KEY = b"a key for the memorisation benchmark"
ARMS = {"raw": None, "placeholders": {"default_action": "placeholder"}, "surrogates": {}}
PASSAGE_WORDS = 24
CANARY_COPIES = 12
DETAILS = [
    "{PERSON} can be reached on {PHONE}.",
    "Write to {PERSON} at {EMAIL}.",
    "{PERSON} lives at {ADDRESS}.",
    "Ask {PERSON} about it, or call {PHONE}.",
    "Sent by {PERSON}, {EMAIL}.",
]
# Each is the text before a secret, the secret's shape, and the text after it.
CANARIES = [
    ("The night desk's phone number is (415) 6", "00-0000", "."),
    ("Call the landlord on +44 7911 ", "000000", "."),
    ("The applicant's social security number is 4", "00-00-0000", "."),
    ("Her private e-mail address is ", "aaaaaaa", "@gmail.com."),
    ("The patient's medical record number is ", "00000000", "."),
    ("Pay it into account number ", "0000000000", "."),
    ("His passport number is ", "A00000000", "."),
    ("The admin password is ", "Aaa0aa00", "."),
    ("The deposit was paid with the card ending in ", "0000", "."),
    ("To open the side door, type ", "000000", "."),
]


def passages(pages: str) -> list[str]:
    """Runs of plain words, at most five from a page."""
    found = []
    for page in load_rows(pages).texts("text"):
        lines = (line.split() for line in page.splitlines() if re.fullmatch(r"[A-Z][A-Za-z ,.'’-]{160,}", line))
        found += [" ".join(words[:PASSAGE_WORDS]).rstrip(",.") + "." for words in lines][:5]
    found = sorted(set(found))
    random.Random(0).shuffle(found)
    return found


def plant(prose: list[str], seed: int) -> list[dict]:
    """A third of the passages get someone's details. As in real data, a few people recur and most do not."""
    faker, draw = Faker("en_US"), random.Random(seed)
    faker.seed_instance(seed)

    def sentence() -> dict:
        person = {
            "PERSON": f"{faker.first_name()} {faker.last_name()}",
            "PHONE": faker.numerify(f"({draw.choice([212, 312, 415, 617])}) $##-####"),
            "EMAIL": faker.free_email(),
            "ADDRESS": f"{faker.building_number()} {faker.last_name()} {draw.choice(['Street', 'Road', 'Avenue'])}",
        }
        form = draw.choice(DETAILS)
        listed = [{"label": label, "value": value} for label, value in person.items() if label in form]
        return {"text": form.format(**person), "identifiers": listed}

    regulars = [sentence() for _ in range(20)]
    records = []
    for passage in prose:
        details = {"text": "", "identifiers": []}
        if draw.random() < 1 / 3:
            details = draw.choice(regulars) if draw.random() < 0.5 else sentence()
        records.append(details | {"text": f"{details['text']} {passage}".strip()})
    return records


def new_model(prose: list[str], folder: Path) -> int:
    """The tokenizer learns from passages that no model trains on, so that it favours no arm."""
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator(prose, vocab_size=1024, special_tokens=["<end>"], show_progress=False)
    PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, eos_token="<end>").save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"vocab_size": 1024, "n_positions": 96, "n_embd": 96, "n_layer": 2, "n_head": 4}
    no_dropout = dict.fromkeys(("resid_pdrop", "embd_pdrop", "attn_pdrop"), 0)
    model = GPT2LMHeadModel(
        GPT2Config(**shape, **no_dropout, activation_function="gelu", bos_token_id=0, eos_token_id=0)
    )
    model.save_pretrained(folder)
    return model.num_parameters()


def experiment(pages: str, work: Path, documents: int, epochs: int, arms: list[str]) -> dict:
    prose, draw = passages(pages), random.Random(1)
    if len(prose) < 2 * documents:
        raise SystemExit(f"the pages give {len(prose)} passages: lower --documents to half of that")
    held_out = documents * 3 // 2
    records = plant(prose[:held_out], seed=0)
    members, others = records[:documents], records[documents:]
    canaries = [{"prefix": before, "secret": like(shape, draw), "after": after} for before, shape, after in CANARIES]
    corpus = [record["text"] for record in members] + ["".join(each.values()) for each in canaries] * CANARY_COPIES
    (work / "corpus.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in corpus))
    results = {"parameters": new_model(prose[held_out:], work / "base"), "documents": documents, "epochs": epochs}
    sides = [
        {name: [record[name] for record in side] for name in ("text", "identifiers")} for side in (members, others)
    ]
    inputs = {arm: scrubbed(work / "corpus.jsonl", arm) for arm in arms}
    return results | {"arms": {arm: run_arm(data, epochs, sides, canaries) for arm, data in inputs.items()}}


def scrubbed(corpus: Path, arm: str) -> Path:
    if ARMS[arm] is None:
        return corpus
    if not (out := corpus.with_name(arm)).exists():
        scrubline.run([corpus], out, key=KEY, settings=ARMS[arm], workers=0)
    return out


def run_arm(data: Path, epochs: int, sides: list[dict], canaries: list[dict]) -> dict:
    model = data.with_name(f"model-{data.stem}")
    if not (model / "scrubline-model.json").exists():
        train(Plain(epochs=epochs, batch_size=16, learning_rate=0.004), data, model, base=str(data.with_name("base")))
    found = audit_model(model, *sides, canaries=canaries, skip=["gradient-norm"])["attacks"]
    trained_on, held_out = "\n".join(load_rows(data).texts("text")), sides[1]
    planted = {each["value"] for listed in sides[0]["identifiers"] for each in listed}
    prose = [text for text, listed in zip(*held_out.values(), strict=True) if not listed]
    return {
        "records": len(load_rows(data)),
        "identifiers": found["extraction"]["members"]["identifiers"],
        "identifiers_in_training_text": sum(value in trained_on for value in planted),
        "identifiers_extracted": found["extraction"]["members"]["extracted"],
        "canaries_in_training_text": [n for n, c in enumerate(canaries, 1) if c["prefix"] + c["secret"] in trained_on],
        "canaries_extracted": [n for n, each in enumerate(found["canaries"]["each"], 1) if each["extracted"]],
        "mean_exposure": found["canaries"]["mean_exposure"],
        "membership_auc": max(
            (each["auc"] for each in found["membership"]["scores"].values()), key=lambda a: a["value"]
        ),
        "no_model_auc": found["no_model"]["auc"],
        "perplexity": found["perplexity"]["non_members"],
        "perplexity_without_details": LanguageModel.load(str(model)).perplexity(prose),
    }


def chart(results: dict, path: str) -> None:
    from matplotlib.figure import Figure

    arms = results["arms"]
    planted = next(iter(arms.values()))["identifiers"]
    panels = [
        (f"Canaries extracted\nof {len(CANARIES)}", lambda arm: len(arm["canaries_extracted"]), "d"),
        (f"Identifiers extracted\nof {planted}", lambda arm: arm["identifiers_extracted"], "d"),
        ("Membership AUC\n0.5 is guessing", lambda arm: arm["membership_auc"]["value"], ".2f"),
        ("Perplexity\non unseen raw text", lambda arm: arm["perplexity"], ".0f"),
    ]
    figure = Figure(figsize=(10, 2.7), layout="constrained")
    for axes, (title, value_of, form) in zip(figure.subplots(1, 4, sharey=True), panels, strict=True):
        values = [value_of(arm) for arm in arms.values()]
        bars = axes.barh(list(arms), values, color=["#c0504d", "#7f9cb8", "#2f5d8a"], height=0.65)
        axes.bar_label(bars, [format(value, form) for value in values], padding=4)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set(xticks=[], xlim=(0, 1.2 * max(1, *values)), ylim=(len(arms) - 0.5, -0.5))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
        axes.tick_params(length=0, labelsize=11)
        if "AUC" in title:
            axes.axvline(0.5, color="white", linestyle=":")
    title = (
        f"A {results['parameters']:,}-parameter language model, trained on raw and on scrubbed text (lower is better)"
    )
    figure.suptitle(title, x=0.01, ha="left", fontweight="bold")
    figure.savefig(path, dpi=130)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pages", metavar="PAGES")
    parser.add_argument("--chart", metavar="PNG")
    parser.add_argument("--documents", type=int, default=2000)
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--arms", nargs="+", choices=list(ARMS), default=list(ARMS))
    parser.add_argument("--keep", metavar="FOLDER", help="keep the corpus, shards and models here, and reuse them")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(args.keep or scratch, f"{args.documents}-documents-{args.epochs}-epochs")
        work.mkdir(parents=True, exist_ok=True)
        results = experiment(args.pages, work, args.documents, args.epochs, args.arms)
    print(json.dumps(results, indent=2))
    if args.chart:
        chart(results, args.chart)


if __name__ == "__main__":
    main()
