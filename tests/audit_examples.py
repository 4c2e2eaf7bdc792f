"""Invented records and tiny models for the audit and training tests."""

import random

import numpy as np

SCHEMA = {
    "age": {"min": 0, "max": 100},
    "dose": {"min": 0, "max": 10},
    "ward": ["north", "south", "east"],
    "outcome": ["home", "stay"],
}


def patients(count, seed):
    """A table whose outcome follows from its columns about nine times in ten."""
    draw = np.random.default_rng(seed)
    age, dose, ward = draw.integers(0, 100, count), draw.uniform(0, 10, count).round(2), draw.integers(0, 3, count)
    risk = (age - 50) / 8 + (dose - 5) / 2 + 2 * (ward - 1) + draw.logistic(size=count)
    return {
        "age": age,
        "dose": dose,
        "ward": np.array(SCHEMA["ward"])[ward],
        "outcome": np.where(risk > 0, "stay", "home"),
    }


def unlearnable(count, seed, width=24):
    """Random labels: a model can fit them only by memorising."""
    draw = np.random.default_rng(seed)
    return {f"c{n}": draw.uniform(0, 1, count).round(4) for n in range(width)} | {"y": draw.integers(0, 2, count)}


def unlearnable_schema(width=24):
    return {f"c{n}": {"min": 0, "max": 1} for n in range(width)} | {"y": [0, 1]}


def write_csv(path, columns, separator=","):
    lines = [columns.keys(), *zip(*columns.values(), strict=True)]
    path.write_text("".join(separator.join(map(str, line)) + "\n" for line in lines))
    return str(path)


def notes(count, seed):
    draw = random.Random(seed)
    names = ["".join(draw.choices("abcdefghijklmnop", k=5)) for _ in range(count)]
    codes = ["".join(draw.choices("0123456789", k=6)) for _ in range(count)]
    return {
        "text": [f"{name} has pin {code}." for name, code in zip(names, codes, strict=True)],
        "identifiers": [[{"label": "PIN", "value": code}] for code in codes],
    }


def tiny_language_model(folder, window=32):
    """An untrained GPT-2 that reads one character at a time."""
    import torch
    from tokenizers import Tokenizer, models
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    letters = ["<end>", *" .abcdefghijklmnopqrstuvwxyz0123456789"]
    core = Tokenizer(models.BPE({letter: n for n, letter in enumerate(letters)}, []))
    PreTrainedTokenizerFast(tokenizer_object=core, eos_token="<end>").save_pretrained(folder)
    torch.manual_seed(0)
    config = GPT2Config(
        vocab_size=len(letters), n_positions=window, n_embd=48, n_layer=2, n_head=2, bos_token_id=0, eos_token_id=0,
        resid_pdrop=0, embd_pdrop=0, attn_pdrop=0, activation_function="gelu",
    )  # fmt: skip
    GPT2LMHeadModel(config).save_pretrained(folder)
    return str(folder)


def adult(shared):
    """Private, public and test rows."""
    from scrubline.training.rows import load_rows

    rows = load_rows(shared / "tables/adult/adult.csv")
    return [rows.take(part) for part in np.split(np.random.default_rng(1).permutation(len(rows)), [22_000, 24_000])]
