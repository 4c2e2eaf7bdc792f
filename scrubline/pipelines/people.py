"""What the policy's files say of people."""

from scrubline.policy import Policy
from scrubline.subjects import Subject


def read_id_map(policy: Policy) -> dict[str, str] | None:
    return None


class People:
    def __init__(self, policy: Policy) -> None:
        pass

    def subject(self, subject_id: str, site: str = "") -> Subject:
        """The subject with all that the roster knows of them."""
        return Subject(subject_id, site)
