"""The white-box attack: training has already flattened the loss at a member, so its gradient is small."""

import numpy as np
import torch

from scrubline.training.learners import Learner


def gradient_norms(learner: Learner) -> np.ndarray:
    weights = [weight for weight in learner.module.parameters() if weight.is_floating_point()]
    frozen = [weight.requires_grad_() for weight in weights if not weight.requires_grad]
    try:
        norms = np.empty(learner.records)
        for record in range(learner.records):
            parts = torch.autograd.grad(learner.losses(np.array([record])).sum(), weights, allow_unused=True)
            norms[record] = torch.nn.utils.get_total_norm([part for part in parts if part is not None])
        return norms
    finally:
        for weight in frozen:
            weight.requires_grad_(False)
