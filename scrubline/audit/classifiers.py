"""The attacks on a classifier."""

from typing import Any

import numpy as np
from scipy.special import log_expit

from scrubline.audit.attribute import infer_attributes
from scrubline.audit.blind import blind_check
from scrubline.audit.membership import Claim, membership
from scrubline.audit.outcome import Outcome
from scrubline.audit.population import Population
from scrubline.audit.references import lira, on_scale_of, rmia, train_references
from scrubline.audit.settings import Settings
from scrubline.audit.targets import Target

_REFERENCES = 8


def audit_classifier(target: Target, people: Population, settings: Settings, claim: Claim | None) -> list[Outcome]:
    inputs, labels = target.inputs(people.rows), target.labels(people.rows)
    others = [infer_attributes(target, people, settings)] if settings.attribute else []
    scores = _scores(target, inputs, labels, people.member, settings)
    if (shape := target.image_shape(inputs)) and "inversion" not in settings.skip:
        from scrubline.audit.inversion import invert

        others.append(
            invert(target.module, inputs[people.member], labels[people.member], shape, settings.save_inversions)
        )
    spelling = dict(zip(labels, people.rows.texts(target.label), strict=True))
    return [
        membership(scores, people, np.array([spelling[label].strip() for label in labels]), claim),
        blind_check(people, [*target.columns, target.label], settings.seed),
        *others,
    ]


def _scores(
    target: Target, inputs: Any, labels: np.ndarray, member: np.ndarray, settings: Settings
) -> dict[str, np.ndarray]:
    margins = target.margins(inputs, labels)
    scores = {"loss": margins}
    if count := _REFERENCES if settings.references is None else settings.references:
        references, inside = train_references(_reference, (target, inputs, labels), len(labels), count, settings)
        if count > 2:  # one model on each side has no variance
            scores["lira"] = lira(on_scale_of(references, margins, member), references, inside)
        scores["rmia"] = rmia(log_expit(margins), log_expit(references))
    if target.module is not None and "gradient-norm" not in settings.skip:
        from scrubline.audit.gradients import gradient_norms
        from scrubline.training.learners import classifier_learner

        scores["gradient-norm"] = -gradient_norms(classifier_learner(target.module, inputs, labels))
    return scores


def _reference(shared: tuple[Target, Any, np.ndarray], job: tuple[np.ndarray, int]) -> np.ndarray:
    target, inputs, labels = shared
    return target.retrained(inputs, labels, *job).margins(inputs, labels)
