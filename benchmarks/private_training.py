"""Accuracy and attack success against epsilon, on the Adult census table.

    python benchmarks/private_training.py FOLDER --chart docs/images/private_training.png

FOLDER holds adult.csv as ARX publishes it: 30,162 rows of eight attributes and salary-class.
"""

import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

from scrubline.audit import audit_model
from scrubline.audit.roc import tpr_bound
from scrubline.privacy.ledger import Ledger
from scrubline.training import Classifier, DpSgd, FeatureSplit, Federated, Logistic, Pate, Plain, train
from scrubline.training.rows import load_rows

LABEL = "salary-class"
EPSILONS = (0.25, 1, 4, 8)
DELTA = 1e-5
METHODS = {
    "DP-SGD": lambda epsilon: DpSgd(epsilon=epsilon),
    "logistic, objective": lambda epsilon: Logistic(epsilon=epsilon),
    "logistic, output": lambda epsilon: Logistic(epsilon=epsilon, perturbation="output"),
    "feature-split": lambda epsilon: FeatureSplit(epsilon=epsilon, important=["marital-status,education,age"]),
    "PATE": lambda epsilon: Pate(epsilon=epsilon),
    "federated, 300 sites": lambda epsilon: Federated(epsilon=epsilon, sites=300, rounds=5),
}
# Few records, a wide network and many epochs: a model that memorises unless something stops it.
ATTACKED_RECORDS = 1000
OVERFITTING = {"hidden": [64], "epochs": 60, "learning_rate": 0.03}


def fit(method, private, public) -> Classifier:
    """The ledger refuses a run that would spend more than its epsilon."""
    with tempfile.TemporaryDirectory() as folder:
        ledger = Ledger.create(Path(folder, "ledger"), *method.budget()).path if method.budget() else None
        train(method, private, Path(folder, "model"), label=LABEL, public=public, ledger=ledger, workers=0)
        return Classifier.load(Path(folder, "model"))


def accuracies(private, public, test, repeats: int) -> dict:
    def spread(method) -> dict:
        runs = [fit(method, private, public).accuracy(test) for _ in range(repeats)]
        return {"mean": np.mean(runs), "least": min(runs), "most": max(runs)}

    return {
        "no privacy": fit(Plain(), private, public).accuracy(test),
        "commonest class": max(np.unique(test[LABEL], return_counts=True)[1]) / len(test),
        "methods": {name: {epsilon: spread(make(epsilon)) for epsilon in EPSILONS} for name, make in METHODS.items()},
    }


def attack(method, members, others, public, test) -> dict:
    model = fit(method, members, public)
    claim = {} if method.budget() else {"epsilon": 1, "delta": DELTA}
    found = audit_model(model, members, others, workers=0, **claim)["attacks"]["membership"]
    return {
        "accuracy": model.accuracy(test),
        **{
            figure: max((scores[figure] for scores in found["scores"].values()), key=lambda each: each["value"])
            for figure in ("auc", "tpr_at_1_percent")
        },
        "epsilon_lower_bound": found["claim"]["epsilon_lower_bound"],
    }


def attacks(private, public, test) -> dict:
    members, others = (private.take(np.arange(ATTACKED_RECORDS) + start) for start in (0, ATTACKED_RECORDS))
    methods = {epsilon: DpSgd(epsilon=epsilon, sample_rate=0.25, **OVERFITTING) for epsilon in EPSILONS}
    methods["no privacy"] = Plain(**OVERFITTING)
    return {name: attack(method, members, others, public, test) for name, method in methods.items()}


def chart(results: dict, path: str) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 4), layout="constrained")
    left, middle, right = figure.subplots(1, 3)
    for name, runs in results["accuracy"]["methods"].items():
        left.plot(EPSILONS, [100 * run["mean"] for run in runs.values()], "o-", label=name, markersize=4)
    for name, style in (("no privacy", "--"), ("commonest class", ":")):
        left.axhline(100 * results["accuracy"][name], color="grey", linestyle=style, label=name)
    left.set(title="Test accuracy", ylabel="%")
    grid, rates = np.geomspace(EPSILONS[0], EPSILONS[-1], 50), np.linspace(0, 1, 2001)
    limits = {
        "auc": [np.trapezoid(tpr_bound(rates, epsilon, DELTA), rates) for epsilon in grid],
        "tpr_at_1_percent": [tpr_bound(np.array(0.01), epsilon, DELTA) for epsilon in grid],
    }
    for axes, name, chance in ((middle, "auc", 0.5), (right, "tpr_at_1_percent", 0.01)):
        *private, plain = [found[name] for found in results["attacks"].values()]
        value, low, high = (np.array([each[part] for each in private]) for part in ("value", "low", "high"))
        axes.errorbar(EPSILONS, value, [value - low, high - value], fmt="o-", capsize=3, label="DP-SGD, 95% interval")
        axes.plot(grid, limits[name], color="black", label="the most that epsilon allows")
        axes.axhline(plain["value"], color="#c0504d", linestyle="--", label="no privacy")
        axes.axhline(chance, color="grey", linestyle=":", label="guessing")
    middle.set(title="Best membership attack: AUC", ylim=(0.45, 0.8))
    right.set(title="Members found at 1% false positives", ylim=(0, 0.2))
    right.yaxis.set_major_formatter("{x:.1%}")
    for axes in figure.axes:
        axes.set(xscale="log", xlabel="epsilon", xticks=EPSILONS, xticklabels=map(str, EPSILONS))
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(fontsize=8, loc="upper center", bbox_to_anchor=(0.5, -0.18), ncols=2, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument("--chart", metavar="PNG")
    parser.add_argument("--repeats", type=int, default=3, help="runs at each epsilon, since the noise cannot be seeded")
    args = parser.parse_args()
    rows = load_rows(args.folder / "adult.csv")
    private, public, test = map(rows.take, np.split(np.random.default_rng(0).permutation(len(rows)), [22_000, 24_000]))
    results = {"accuracy": accuracies(private, public, test, args.repeats), "attacks": attacks(private, public, test)}
    print(json.dumps(results, indent=2))
    if args.chart:
        chart(results, args.chart)


if __name__ == "__main__":
    main()
