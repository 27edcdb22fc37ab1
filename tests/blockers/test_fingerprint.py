from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inbox.blockers.rules.fingerprint import fingerprint, same_words

OPTIONS = [("approve", "Refund it"), ("decline", "Keep the money")]
TIME_FORMATS = [
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%dT%H:%M:%S.%f+05:30",
    "%Y-%m-%d %H:%M:%S,123",
    "%Y-%m-%d %H:%M:%S.%f +0000 UTC",
    "%Y/%m/%d %H:%M:%S CEST",
    "%Y%m%dT%H%M%SZ",
    "%a, %d %b %Y %H:%M:%S -0800 (PST)",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%a %b %e %H:%M:%S UTC %Y",
    "%a %b %e %H:%M:%S %Y",
    "%a %b %e %I:%M:%S %p PDT %Y",
    "%a %d %b %Y %I:%M:%S %p UTC",
    "%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)",
    "%A, %B %d, %Y at %I:%M:%S %p",
    "%b %e %H:%M:%S",
    "%d/%b/%Y:%H:%M:%S +0000",
    "%m/%d/%Y, %I:%M:%S %p",
    "%d.%m.%Y %H:%M:%S",
    "%H:%M:%S",
    "%H:%M:%S.%f",
]
moments = st.integers(10**9, 4 * 10**9).map(lambda seconds: datetime.fromtimestamp(seconds, UTC))


def question(action="Refund order 1234", *, options=OPTIONS, is_decision=False, **changes):
    fields = {"kind": "policy" if is_decision else "infra", "item": "SHOP-88"} | changes
    return fingerprint(action=action, options=[{"word": w, "meaning": m} for w, m in options], **fields)


@pytest.mark.parametrize(
    "again",
    [
        "  DEPLOY   failed\n",
        "Deploy \x1b[31mfailed\x1b[0m",
        "Deploy failed.",
        "Deploy failed (attempt 3 of 5)",
        "Deploy failed [attempt 3/5].",
        "Deploy failed, retry #2",
        "Deploy failed - retry 12",
        "Deploy failed retry 2",
        "Deploy failed. Attempt 4.",
        "Deploy failed on attempt 104",
        "Deploy failed on the 3rd attempt",
        "Deploy failed (retry attempt 2)",
        "Deploy failed attempt=7",
        "Deploy (retry 2) failed",
        "Deploy attempt 2 failed",
        "Deploy retry 2 failed",
        "Attempt 3: deploy failed",
        "Retry 3 - deploy failed",
        "[2026-03-01 10:00:07] [attempt 2] Deploy failed",
        "Deploy failed (attempt 2, 10:00:07)",
        "Deploy failed, retry 2 at 2026-03-01T10:00:07Z",
        "Deploy failed at 10:00:07 (retry 2)",
    ],
)
def test_the_same_question_in_other_clothes_is_a_repeat(again):
    assert question(again) == question("Deploy failed")


@pytest.mark.parametrize(
    "wording",
    [
        "Attempt {} failed: no price id",
        "Attempt {} to reach Stripe failed",
        "Attempt {} deploy is blocked",
        "Retry {} failed with 403",
        "Stripe refused attempt {} outright",
        "Map the price id retry {} please",
        "Map the price id, attempt {} please",
        "Blocked on retry {} waiting for the key",
    ],
)
def test_a_counter_within_a_sentence_is_ignored_in_decisions_too(wording):
    assert question(wording.format(2), is_decision=True) == question(wording.format(13), is_decision=True)


@pytest.mark.parametrize(
    "wording",
    [
        "Refund order 123{}",
        "Refund payment attempt 8841{}",
        "Deploy failed (attempt 100{})",
        "Retry 123{} failed payments",
        "Retry {} failed payments",
        "Retry {} of 9 payments",
        "Manually retry {} webhooks",
        "Approve retry {} failed payments",
        "Approve retry #123{}",
        "Attempt {} more refunds",
        "Retry order 123{}",
        "Retry #123{} for Dana",
        "Retry {}",
        "Should I retry #{}?",
        "May I retry {} times",
        "Attempt 12{} EUR refund",
        "Set retry={}",
        "Set max_retry {}",
        "Retry 10.0.0.{}",
        "Retry 202{}-03-01",
        "Attempt 3-{}",
        "Restore the backup of 2026-03-0{}",
        "Restart at 2026-03-01 10:0{}",
        "Allow device 00:11:22:33:44:5{}",
        "Allow device aa:bb:cc:10:20:3{}",
        "Allow 2001:db8::10:20:3{}",
        "At 10:00:07 202{} rows were lost",
        "Order 123{} 10:00:07",
        "10:00:07 -123{} EUR",
    ],
)
def test_any_other_number_tells_questions_apart(wording):
    assert question(wording.format(4)) != question(wording.format(5))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("rm -rf /tmp", "rm -rf / tmp"),
        ("Pay 1 23", "Pay 12 3"),
        ("Pay -5", "Pay 5"),
        ("git add .", "git add"),
    ],
)
def test_a_space_or_sign_that_carries_meaning_counts(one, other):
    assert question(one) != question(other)


@given(moments, moments)
def test_timestamps_are_ignored_except_in_decisions(first, second):
    for spelling in TIME_FORMATS:
        one, other = (f"Sync stopped at {moment:{spelling}}, see log" for moment in (first, second))
        assert question(one) == question(other) == question("Sync stopped, see log"), spelling
        assert (question(one, is_decision=True) == question(other, is_decision=True)) == (one == other)


def test_every_part_of_the_question_counts():
    variants = [
        {},
        {"kind": "auth"},
        {"item": "SHOP-89"},
        {"item": "", "action": "SHOP-88 Refund order 1234"},
        {"options": OPTIONS[:1]},
        {"options": [("yes", "Refund it"), OPTIONS[1]]},
        {"options": [("approve", "Keep the money"), ("decline", "Refund it")]},
    ]
    assert len({question(**variant) for variant in variants}) == len(variants)


def test_the_order_and_case_of_options_do_not_count():
    assert question(options=[("Decline", "keep the  money"), ("APPROVE", "Refund it")]) == question()


def test_an_accent_counts_the_same_however_it_is_encoded():
    assert question("Pay the caf\xe9") == question("Pay the CAFE\u0301") != question("Pay the cafe")


def test_lone_surrogates_are_compared_like_any_character():
    assert question("Read \udcfe") != question("Read \udcff")


def test_only_new_words_say_something_new():
    assert same_words("No key as of 10:00:07 (attempt 1)", "no key as of 11:30:00 (attempt 2)")
    assert not same_words("No key", "No key, and the customer is waiting")
