"""Shows name findings in their text, as <brackets>."""

from scrubline.detectors.names import NameFinder
from scrubline.policy import load_policy


def finder_of(*models, **settings):
    return NameFinder(load_policy("standard", {"text.models": list(models), **settings}))


def marked(text, findings):
    for finding in reversed(findings):
        text = f"{text[: finding.start]}<{text[finding.start : finding.end]}>{text[finding.end :]}"
    return text


def unmarked(text):
    return text.replace("<", "").replace(">", "")


def values(text, findings):
    return [(text[finding.start : finding.end], finding.label) for finding in findings]
