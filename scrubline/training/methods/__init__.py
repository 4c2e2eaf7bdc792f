"""One file for each way to train, behind the interface in `base`."""

from scrubline.training.methods.base import Method
from scrubline.training.methods.dp_sgd import DpSgd
from scrubline.training.methods.feature_split import FeatureSplit
from scrubline.training.methods.federated import Federated
from scrubline.training.methods.logistic import Logistic
from scrubline.training.methods.pate import Pate
from scrubline.training.methods.plain import Plain

METHODS: dict[str, type[Method]] = {
    method.name: method for method in (DpSgd, Logistic, FeatureSplit, Pate, Federated, Plain)
}
