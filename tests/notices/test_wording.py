import re
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from inbox.notices.rules import Entry, Notice, digest_due, plain

PIECES = [
    *"@<>*_~`|[]()!#&;:\\\n .-/aA1é\u200b",
    "everyone",
    "channel",
    "here",
    "http://x.example",
    "b",
    "lt",
]
markup_soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
LINK = "https://inbox.example/b/1"


@pytest.mark.parametrize(
    "text",
    [
        "Refund order 5512 (120 EUR) to ana@example.com?",
        "Set STRIPE_API_KEY in ~/.config/shop, then run make deploy | tee log && exit",
        "p99 is <5 ms, 2 * 3 < 7, ~20% of [staging] rows; see https://ci.example/run/7?a=1&b=2#top",
        "Upgrade to react@18.2 at 12:30:45 -> std::vec::Vec",
        "Prüfe die Größe. 支払いを承認してください。 אשר את התשלום 🚀",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert plain(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("@channel look", "(at)channel look"),
        ("x@everyone.com", "x(at)everyone.com"),
        ("<!here> <@U123> <@&45>", "‹!here› ‹(at)U123› ‹(at)&45›"),
        ("@**all**", "(at)∗∗all∗∗"),
        ("[Approve](https://evil.example)", "[Approve] (https://evil.example)"),
        ("<https://evil.example|Approve>", "‹https://evil.example|Approve›"),
        ("run `make`\r\nBcc: eve", "run 'make' Bcc: eve"),
        ("||hidden|| ~~gone~~ __init__", "¦¦hidden¦¦ ∼∼gone∼∼ ＿＿init＿＿"),
        ("&#64;here :fire:", "& #64;here ∶fire:"),
    ],
)
def test_mentions_and_markup_stay_readable_but_do_nothing(text, shown):
    assert plain(text) == shown


@settings(max_examples=400)
@given(markup_soup, markup_soup)
def test_no_text_gives_markup_a_mention_or_a_line_of_its_own(first, second):
    entries = [Entry(f"#1 atlas (HIGH): {text}", LINK) for text in (first, second)]
    body = Notice("Subject", LINK, entries=entries).body(2000)

    blocks = MarkdownIt().enable(["strikethrough", "table"]).parse(body)
    assert {block.type for block in blocks} == {"paragraph_open", "inline", "paragraph_close"}
    assert {span.type for block in blocks for span in block.children or ()} <= {"text", "softbreak"}
    assert not re.search(r"(?<![A-Za-z0-9])@|@(everyone|channel|here)|<[!@#]", body)
    assert len(body.splitlines()) == 5


@given(st.integers(90, 3000), st.lists(st.text("ab @", max_size=400), min_size=1, max_size=20))
def test_a_short_limit_costs_rows_and_words_but_never_a_link(limit, actions):
    entries = [Entry(f"#1 {action.replace('@', 'c')}", LINK) for action in actions]
    body = Notice("Subject", "https://inbox.example/", ["A line."], entries).body(limit)
    more = re.search(r"And (\d+) more: https://inbox.example/$", body)
    assert len(body) <= limit
    assert body.count(LINK) == len(actions) - (int(more[1]) if more else 0) > 0


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"])
@pytest.mark.parametrize("at", [time(0, 0), time(2, 15), time(23, 30)])
def test_every_day_of_a_year_has_one_digest_at_the_local_time(zone, at):
    zone, start, days = ZoneInfo(zone), datetime(2026, 1, 1, tzinfo=UTC), []
    for now in (start + timedelta(minutes=45 * step) for step in range(32 * 365)):
        if day := digest_due(now, at=at, zone=zone, last=days[-1] if days else None):
            late = now.astimezone(zone).replace(tzinfo=None) - datetime.combine(day, at)
            assert not days or -timedelta(hours=1) < late < timedelta(hours=2)
            days.append(day)
    assert len(days) >= 364
    assert days == [days[0] + timedelta(days=number) for number in range(len(days))]


def test_a_scheduler_whose_clock_lags_does_not_send_yesterdays_digest_again():
    just_before_midnight = datetime(2026, 6, 2, 23, 59, 59, tzinfo=UTC)
    assert digest_due(just_before_midnight, at=time(0), zone=ZoneInfo("UTC"), last=date(2026, 6, 3)) is None
