"""Training with a privacy defence. PyTorch, Opacus and TenSEAL come with the `train` extra, and load on first use."""

from scrubline.training.classifier import Classifier
from scrubline.training.methods import DpSgd, FeatureSplit, Federated, Logistic, Pate, Plain
from scrubline.training.run import train, train_module

__all__ = ["Classifier", "DpSgd", "FeatureSplit", "Federated", "Logistic", "Pate", "Plain", "train", "train_module"]
