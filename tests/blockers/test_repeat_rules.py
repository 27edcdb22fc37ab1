from hypothesis import given, settings
from hypothesis import strategies as st

from inbox.blockers.rules.options import DEFAULT_OPTIONS
from inbox.blockers.rules.question import Question
from inbox.blockers.rules.repeats import ANSWERS_IT, match, question_after_repeat

KEY = b"key"
OWN_OPTIONS = [{"word": "done", "meaning": "Pay", "fixes": True}]
SECRETS = [f"Use ghp_{letters * 18}" for letters in ("a1", "b2")]
parts = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["other", "policy"]),
        "item": st.sampled_from(["", SECRETS[0]]),
        "action": st.sampled_from(["Go at 03:00:00", "go at 09:30:00", *SECRETS]),
        "options": st.sampled_from([DEFAULT_OPTIONS, OWN_OPTIONS]),
        "missing": st.sampled_from(["", "secret: db-2024", *SECRETS]),
        "recommended": st.sampled_from(["", "done"]),
    }
)


@st.composite
def neighbours(draw):
    """Two filings that differ in a few parts at most."""
    one, other = draw(parts), draw(parts)
    changed = draw(st.sets(st.sampled_from(sorted(one)), max_size=2))
    return one, one | {name: other[name] for name in changed}


def question(sent, exact=False):
    return Question(KEY, exact=exact).with_parts(**sent)


@given(neighbours())
def test_an_exact_digest_differs_exactly_when_what_was_sent_does(pair):
    one, other = pair
    assert (question(one, True).digest == question(other, True).digest) == (one == other)


@given(neighbours(), st.booleans())
def test_an_edit_gives_the_digest_and_fingerprint_of_a_whole_filing(pair, exact):
    one, other = pair
    edited = question(one, exact).with_parts(
        **{name: value for name, value in other.items() if value != one[name]}
    )
    assert (edited.digest, edited.fingerprint) == (
        question(other, exact).digest,
        question(other, exact).fingerprint,
    )


@settings(max_examples=1000)
@given(neighbours(), st.booleans(), st.booleans(), st.booleans())
def test_what_a_landing_promises(pair, was_exact, is_exact, keyed):
    stored, sent = question(pair[0], was_exact), question(pair[1], is_exact)
    if match(stored, sent, keyed=keyed) in ANSWERS_IT and not sent.is_task:
        assert stored.parts == sent.parts
    after = question_after_repeat(stored, sent, keyed=keyed)
    assert after is not None or not keyed
    if after is not None:
        assert after.exact == (was_exact or is_exact)
        assert question_after_repeat(after, sent, keyed=keyed) == after
        assert after.digest == sent.digest or not is_exact
        assert after.digest == stored.digest or keyed or not (was_exact or is_exact)


def test_the_recipe_of_a_digest_is_fixed_and_needs_the_key():
    sent = {"action": "Pay 5 €", "kind": "policy", "missing": "Sign-off", "options": OWN_OPTIONS}
    assert question(sent).digest == "448a1f5e294de1d9d8d584045fd6e73e86d6f10c78736a1430d8bc519e248ed2"
    assert Question(b"another").with_parts(**sent).digest != question(sent).digest
