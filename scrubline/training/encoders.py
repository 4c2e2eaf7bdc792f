"""Frozen, pretrained models that turn a text or a picture into a vector of length 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from scrubline.training.columns import pixels
from scrubline.training.extras import require
from scrubline.training.pretrained import context_length, load_pretrained

_BATCH = 32
_IMAGE_SIZE = 224
_IMAGENET = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)[..., None, None]  # mean, deviation


@dataclass(frozen=True)
class TextEncoder:
    """The mean of the last layer's token vectors, as most sentence embeddings are made."""

    model: Any
    tokenizer: Any

    @staticmethod
    @lru_cache(maxsize=1)
    def load(name: str) -> "TextEncoder":
        require("train", "torch", "transformers")
        return TextEncoder(load_pretrained("AutoModel", name), load_pretrained("AutoTokenizer", name))

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        import torch

        limit = min(context_length(self.model.config), self.tokenizer.model_max_length)
        order = np.argsort([len(text) for text in texts], kind="stable")
        vectors = np.empty((len(texts), self.model.config.hidden_size), np.float32)
        for start in range(0, len(texts), _BATCH):
            chosen = order[start : start + _BATCH]
            batch = self.tokenizer(
                [texts[index] for index in chosen], padding=True, truncation=True, max_length=limit, return_tensors="pt"
            )
            with torch.no_grad():
                states = self.model(**batch).last_hidden_state * batch["attention_mask"][..., None]
            vectors[chosen] = torch.nn.functional.normalize(states.sum(dim=1)).numpy()
        return vectors


def embed_images(name: str, pictures: np.ndarray) -> np.ndarray:
    require("train", "torch", "transformers")
    import torch

    model, vectors = load_pretrained("AutoModel", name), []
    size = getattr(model.config, "image_size", _IMAGE_SIZE)
    for start in range(0, len(pictures), _BATCH):
        batch = (pixels(pictures[start : start + _BATCH], size) - _IMAGENET[0]) / _IMAGENET[1]
        with torch.no_grad():
            states = model(pixel_values=torch.from_numpy(batch)).last_hidden_state
        pooled = states.mean(dim=(2, 3)) if states.ndim == 4 else states[:, 0]
        vectors.append(torch.nn.functional.normalize(pooled).numpy())
    return np.vstack(vectors)
