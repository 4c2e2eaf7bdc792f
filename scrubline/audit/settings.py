"""What an audit of a model can be told. Each field is also a flag of `scrubline audit model`."""

from typing import Any, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from scrubline.policy.base import Section


class Settings(Section):
    label: str | None = None
    """The column that a classifier predicts; for a language model, a column to break the results down by."""
    text: str = "text"
    """The column that a language model or an encoder reads."""
    references: int | None = Field(None, ge=0, multiple_of=2)
    """How many reference models to train for LiRA and RMIA; default: 8 for a classifier, 0 for a language model."""
    reference_epochs: PositiveInt | None = None
    """A PyTorch reference model's epochs; default: from the model's card, else 30, or 3 for a language model."""
    reference_rate: PositiveFloat | None = None
    """Adam's peak rate for a PyTorch reference model; default: from the model's card, else 0.003, or 0.0003."""
    base: str | None = None
    """The language model before fine-tuning: it calibrates the loss, and reference models start from it."""
    canaries: Any = None
    """Rows with the prefix and secret of each canary that was planted in the training text."""
    policy: str = "standard"
    """The policy that finds identifiers, where the records have no column that lists them."""
    attribute: tuple[str, ...] = ()
    """A sensitive column for attribute inference to guess."""
    image_size: PositiveInt | None = None
    """The side that pictures from shards are resized to, for a PyTorch model."""
    save_inversions: str | None = None
    """A PNG file for the pictures that model inversion makes. They may show the people in the data."""
    skip: tuple[Literal["gradient-norm", "extraction", "inversion"], ...] = ()
    """A slow attack to leave out: gradient-norm, extraction or inversion."""
    epsilon: float | None = Field(None, ge=0, le=500)
    """The model's claimed epsilon, to test the attacks against; default: from `scrubline train`'s card."""
    delta: float = Field(1e-5, ge=0, lt=1)
    """The claimed delta."""
    max_records: int = Field(10_000, ge=20)
    """Of the members and of the non-members, audit a random sample of at most this many."""
    seed: NonNegativeInt = 0
    """For samples, decoys and reference models."""
    allow_pickle: bool = False
    """Load a pickle, joblib or PyTorch file. Loading one runs any code in it, so it must be a file that you trust."""
    workers: NonNegativeInt | None = None
    """Ray workers for the reference models; 0 trains them in this process, with the same result."""
    address: str | None = None
    """A Ray cluster to join."""
