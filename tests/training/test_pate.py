import numpy as np
import pytest
from audit_examples import SCHEMA, adult, patients
from scipy import stats
from sklearn.tree import DecisionTreeClassifier

from scrubline import UsageError
from scrubline.privacy.ledger import Ledger
from scrubline.training import Classifier, Pate, train


def run(method, folder, ledger, count=4000, label="outcome"):
    public = {name: values for name, values in patients(300, 1).items() if name != label}
    train(method, patients(count, 0), folder, label=label, schema=SCHEMA, public=public, ledger=ledger, workers=0)
    return Classifier.load(folder)


def test_a_student_learns_from_unlabelled_rows_and_the_user_s_own_teachers(tmp_path, ledger):
    method = Pate(epsilon=6, teachers=120, queries=300, teacher=DecisionTreeClassifier(max_depth=3))
    assert run(method, tmp_path / "m", ledger).accuracy(patients(1000, 2)) > 0.7
    assert Ledger(ledger).spent().epsilon == pytest.approx(6, abs=0.05)


def test_the_vote_s_noise_covers_a_teacher_that_changes_sides():
    method = Pate(epsilon=1, queries=1)
    lead = 2 * method.noise_multiplier  # the difference of two counts, each with sqrt(2) times the multiplier
    upsets = method.noisy_winners(np.tile([lead, 0], (100_000, 1))).mean()
    assert upsets == pytest.approx(stats.norm.sf(1), abs=0.007)


def test_teachers_with_no_rows_or_one_class_do_not_stop_it(tmp_path, ledger):
    model = run(Pate(epsilon=1, teachers=50, queries=2), tmp_path / "m", ledger, count=20, label="ward")
    assert set(model.predict(patients(5, 2))) <= set(SCHEMA["ward"])


def test_too_few_public_rows_cost_nothing(tmp_path, ledger):
    with pytest.raises(UsageError, match="lower --queries"):
        run(Pate(epsilon=1), tmp_path / "m", ledger)
    assert Ledger(ledger).charges() == []


def test_on_adult_it_reaches_81_percent_at_epsilon_4(tmp_path, ledger, shared):
    private, public, test = adult(shared)
    train(Pate(epsilon=4), private, tmp_path / "m", label="salary-class", public=public, ledger=ledger, workers=0)
    assert Ledger(ledger).spent().epsilon <= 4 and Classifier.load(tmp_path / "m").accuracy(test) >= 0.81
