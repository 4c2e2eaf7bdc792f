"""The attacks on a causal language model."""

import copy
import math
import zlib
from typing import Any

import numpy as np

from scrubline.audit.blind import blind_check
from scrubline.audit.canaries import expose, load_canaries
from scrubline.audit.extraction import extract
from scrubline.audit.gradients import gradient_norms
from scrubline.audit.identifiers import identifiers_in
from scrubline.audit.membership import Claim, membership
from scrubline.audit.outcome import Outcome
from scrubline.audit.population import Population
from scrubline.audit.references import lira, on_scale_of, rmia, train_references
from scrubline.audit.settings import Settings
from scrubline.training import learners
from scrubline.training.language import LanguageModel

_LEAST_LIKELY = 0.2  # the k of Min-K%


def audit_language(
    model: LanguageModel, people: Population, settings: Settings, claim: Claim | None, trained: dict[str, Any]
) -> list[Outcome]:
    """`trained` holds the settings of the model's training, where it has a card."""
    canaries = None if settings.canaries is None else load_canaries(settings.canaries)
    filled = np.flatnonzero([bool(text.strip()) for text in people.rows.texts(settings.text)])
    empty, people = len(people.rows) - len(filled), people.take(filled)
    texts = people.rows.texts(settings.text)
    classes = np.array(people.rows.texts(settings.label)) if settings.label else None
    losses = [token_losses for token_losses, _ in model.score(model.tokens(texts))]
    outcomes = [
        membership(_scores(model, texts, losses, people.member, settings, trained), people, classes, claim),
        blind_check(people, [settings.text], settings.seed),
        _perplexity(losses, people.member, empty),
    ]
    if "extraction" not in settings.skip:
        identifiers, warnings = identifiers_in(people.rows, settings.text, settings.policy)
        outcomes.append(extract(model, people, texts, identifiers))
        outcomes[-1].warnings += warnings
    return [*outcomes, expose(model, canaries, settings.seed)] if canaries else outcomes


def _scores(
    model: LanguageModel,
    texts: list[str],
    losses: list[np.ndarray],
    member: np.ndarray,
    settings: Settings,
    trained: dict[str, Any],
) -> dict[str, np.ndarray]:
    likelihood = -np.array([each.mean() for each in losses], float)
    scores = {
        "loss": likelihood,
        "zlib": likelihood / [len(zlib.compress(text.encode(errors="replace"))) for text in texts],
        "min-k": -np.array([np.sort(each)[-math.ceil(_LEAST_LIKELY * len(each)) :].mean() for each in losses]),
    }
    base = LanguageModel.load(settings.base) if settings.base else None
    if base:
        scores["loss-against-base"] = likelihood - _likelihood(base, texts)
    if settings.references:
        recipe = (
            settings.reference_epochs or math.ceil(trained.get("epochs", 3)),
            trained.get("batch_size", 16),
            settings.reference_rate or trained.get("learning_rate") or 3e-4,
        )
        shared = base or model, base is None, texts, recipe
        references, inside = train_references(_reference, shared, len(texts), settings.references, settings)
        if settings.references > 2:
            scores["lira"] = lira(on_scale_of(references, likelihood, member), references, inside)
        scores["rmia"] = rmia(likelihood, references)
    if "gradient-norm" not in settings.skip:
        with learners.seeded(settings.seed):
            scores["gradient-norm"] = -gradient_norms(learners.language_learner(model, texts))
    return scores


def _likelihood(model: LanguageModel, texts: list[str]) -> np.ndarray:
    return -np.array([losses.mean() for losses, _ in model.score(model.tokens(texts))], float)


def _reference(
    shared: tuple[LanguageModel, bool, list[str], tuple[int, int, float]], job: tuple[np.ndarray, int]
) -> np.ndarray:
    (start, from_scratch, texts, recipe), (chosen, seed) = shared, job
    with learners.seeded(seed):
        model = start.untrained() if from_scratch else LanguageModel(copy.deepcopy(start.module), start.tokenizer)
        model.module.train()
        learners.fit(learners.language_learner(model, [texts[index] for index in chosen]), *recipe)
    return _likelihood(model, texts)


def _perplexity(losses: list[np.ndarray], member: np.ndarray, empty: int) -> Outcome:
    figures = {
        side: float(np.exp(np.concatenate([losses[index] for index in np.flatnonzero(chosen)]).mean()))
        for side, chosen in (("members", member), ("non_members", ~member))
    }
    summary = (
        f"Usefulness: perplexity is {figures['non_members']:.1f} on records that the model never saw, and "
        f"{figures['members']:.1f} on its training records. Lower is better."
    )
    warnings = [f"{empty} records have no text, and were left out."] if empty else []
    return Outcome("perplexity", figures, None, [summary], warnings)
