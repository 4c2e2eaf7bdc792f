import pytest
from text_cases import assert_case, pipeline_for

BODY = (
    "f3Kq9ZpL2mXv7Rt4Wn8Bk3Jd5Yc1Hs6Ue0Ga"  # joined to a prefix only here, so that no scanner takes it for a real key
)


@pytest.mark.parametrize("prefix", ["ghp_", "github_pat_", "sk-proj-", "sk_live_", "xoxb-44-", "AIza", "hf_", "npm_"])
def test_an_issuers_prefix_needs_no_cue(prefix):
    assert_case(pipeline_for("code"), f"use({prefix}short, '[[SECRET::{prefix}{BODY}]]')")


def test_aws_key_id():
    assert_case(pipeline_for("code"), f"[[SECRET::AKIA{BODY[:16].upper()}]]")


@pytest.mark.parametrize(
    "marked",
    [
        r'{"password": "[[PASSWORD::K1te\"run]]", "next": 1}',
        "https://shop.test/login?password=[[PASSWORD::K1te%20run%26x]]&next=1",
        f'key = ("-----BEGIN PRIVATE KEY-----\\n"\n  "[[{BODY * 2}]]\\n"\n  "[[{BODY[:8]}==]]\\n")',
    ],
)
def test_a_secret_is_found_to_its_end(marked):
    assert_case(pipeline_for("code"), marked)


def test_a_public_key_stays():
    assert_case(pipeline_for("code"), f"-----BEGIN PUBLIC KEY-----\n{BODY * 2}\n-----END PUBLIC KEY-----")
