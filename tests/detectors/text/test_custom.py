import pytest
from text_cases import assert_case, pipeline_with, values

from scrubline import UsageError


def test_denied_terms_match_whole_words_however_they_are_written():
    pipeline = pipeline_with(text__deny=["Project Heron", "C++", "Zürich Lab", "苍鹭", 4417])
    assert_case(
        pipeline,
        "[[CUSTOM::PROJECT\n  heron]], [[project_heron]], [[Project%20Heron]], project herons; [[C++]] but not c; "
        "[[zurich lab]]; 代号[[苍鹭]]计划; [[4417]] of 44170",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lists_come_from_files(tmp_path, encoding):
    (tmp_path / "deny.txt").write_bytes('kestrel;\r\n\r\n "blue, hérons" \r\n'.encode(encoding))
    assert_case(pipeline_with(text__deny_files=str(tmp_path / "deny.txt")), "a [[kestrel]] and [[blue herons]]")


@pytest.mark.parametrize("content", [b"", b"\n", b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00"])
def test_a_file_with_no_terms_is_refused(tmp_path, content):
    (tmp_path / "deny.txt").write_bytes(content)
    with pytest.raises(UsageError, match="holds no terms"):
        pipeline_with(text__deny_files=str(tmp_path / "deny.txt"))


def test_a_hundred_thousand_terms():
    pipeline = pipeline_with(text__deny=[f"code{number}" for number in range(100_000)])
    assert_case(pipeline, "[[code99999]] but not code100000")


def test_allowed_terms_stay_but_do_not_save_what_holds_them():
    pipeline = pipeline_with(text__allow=["Ada Lovelace", "help@postbox.org", "ada"])
    assert_case(pipeline, "Ask Ada Lovelace at HELP@postbox.org, [[self.help@postbox.org]] or [[ada@postbox.org]].")


def test_deny_wins_over_allow():
    assert_case(pipeline_with(text__allow=["heron"], text__deny=["heron"]), "the [[heron]]")


def test_patterns_have_labels_groups_and_context():
    patterns = [r"\bT-\d{4}\b", {"label": "BADGE", "regex": r"b=(?P<value>\d+)", "context": "gate"}]
    pipeline = pipeline_with(text__patterns=patterns)
    assert_case(pipeline, "é [[CUSTOM::T-４４１７]] at the Gate, b=[[BADGE::17]]")
    assert_case(pipeline, "elsewhere b=17")


def test_a_pattern_that_would_backtrack_is_refused():
    with pytest.raises(UsageError, match="RE2"):
        pipeline_with(text__patterns=[r"(a+)\1"])


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(module, source):
        (tmp_path / f"{module}.py").write_text(source)
        info = tmp_path / f"{module}-2.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Name: {module}\nVersion: 2.0\n")
        (info / "entry_points.txt").write_text(f"[scrubline.recognizers]\n{module} = {module}:Recognizer\n")
        monkeypatch.syspath_prepend(tmp_path)

    return install


def test_an_installed_callable(install):
    install("firstword", "from scrubline import Finding\ndef Recognizer(text): return [Finding('WORD', 0, 3)]")
    (finding,) = pipeline_with(text__recognizers=["firstword"]).find("a%62c def")
    assert (finding.label, finding.end, finding.detector) == ("WORD", 5, "firstword@2.0")
    assert values(pipeline_with(), "abc def") == []


def test_an_installed_presidio_recogniser_with_its_context_words(install):
    install(
        "lockers",
        "from presidio_analyzer import Pattern, PatternRecognizer\n"
        "Recognizer = PatternRecognizer('LOCKER', patterns=[Pattern('l', r'L\\d+', 0.1)], context=['locker'])",
    )
    pipeline = pipeline_with(text__recognizers=["lockers"])
    assert_case(pipeline, "her locker is [[LOCKER::L17]]")
    assert_case(pipeline, "see L17")


def test_a_missing_recogniser_is_a_usage_error():
    with pytest.raises(UsageError, match="not in the entry-point group"):
        pipeline_with(text__recognizers=["absent"])
