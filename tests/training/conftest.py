import pytest

from scrubline.privacy.ledger import Ledger


@pytest.fixture
def ledger(tmp_path):
    return Ledger.create(tmp_path / "ledger.json", 20, 1e-5).path
