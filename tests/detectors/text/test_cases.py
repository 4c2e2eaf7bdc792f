"""Each file in cases/ holds invented examples, one on a line. `@ preset` sets the preset, and ⏎ is a line break."""

from pathlib import Path

import pytest
from text_cases import assert_case, pipeline_for


def cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        preset = "standard"
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
            if line.startswith("@ "):
                preset = line[2:]
            elif line:
                yield pytest.param(preset, line.replace("⏎", "\n"), id=f"{path.stem}:{number}")


@pytest.mark.parametrize(("preset", "marked"), list(cases()))
def test_case(preset, marked):
    assert_case(pipeline_for(preset), marked)
