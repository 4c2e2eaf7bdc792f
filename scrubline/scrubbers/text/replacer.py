"""Applies the policy's action to each finding."""

from collections.abc import Sequence

from scrubline.findings import Finding
from scrubline.keys import Keys
from scrubline.policy import Policy
from scrubline.policy.actions import Action, action_for
from scrubline.subjects import Pseudonyms, Subject


class Replacer:
    def __init__(self, policy: Policy, keys: Keys, pseudonyms: Pseudonyms) -> None:
        self._policy = policy
        self._pseudonyms = pseudonyms

    def apply(self, texts: Sequence[str], findings: Sequence[list[Finding]], subject: Subject | None) -> list[str]:
        scrubbed = []
        for text, found in zip(texts, findings, strict=True):
            pieces, at = [], 0
            for finding in found:
                pieces += text[at : finding.start], self.replace(finding.label, text[finding.start : finding.end], subject)
                at = finding.end
            scrubbed.append("".join([*pieces, text[at:]]))
        return scrubbed

    def replace(self, label: str, value: str, subject: Subject | None = None, action: Action | None = None) -> str:
        if label == "SUBJECT_ID" and subject:
            return self._pseudonyms.subject(subject)
        return value if (action or action_for(self._policy, label)) == "keep" else f"<{label}>"
