"""An address becomes a link that shows the host it opens, or stays text."""

from urllib.parse import urlsplit

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inbox.triage.rules.links import labelled_link, linked
from tests.triage.markup import Markup, inside


@pytest.mark.parametrize(
    ("text", "hrefs"),
    [
        ("Open https://a.example/x.", ["https://a.example/x"]),
        ("Is it https://a.example/x?", ["https://a.example/x"]),
        ("(see https://a.example/x_(y)), then", ["https://a.example/x_(y)"]),
        ("“https://a.example/x” or <https://b.example>", ["https://a.example/x", "https://b.example"]),
        ("https://a.example,https://b.example", ["https://a.example", "https://b.example"]),
        (
            "https://a.example/?next=https://b.example/&n=1",
            ["https://a.example/?next=https://b.example/&n=1"],
        ),
        ("https://a.example/?state=ab_", ["https://a.example/?state=ab_"]),
        ("_https://a.example/x_", ["https://a.example/x"]),
        ("HTTP://LocalHost:8000/X", ["http://localhost:8000/X"]),
        ('https://a.example/"onclick="x', ["https://a.example/"]),
        ("javascript://a.example/%0aalert(1) ftp://a.example www.a.example", []),
        ("http://2130706433/ http://0x7f.1/ https://a%2eb.example/ https://a.example:99999/", []),
    ],
)
def test_an_address_ends_where_its_writer_meant_and_the_text_stays_whole(text, hrefs):
    shown = Markup(linked(text))
    assert (shown.hrefs, shown.text) == (hrefs, text)


@pytest.mark.parametrize(
    ("address", "host"),
    [
        ("https://bank.example@evil.example/x", "evil.example"),
        ("https://bank.example:443@x@evil.example/", "evil.example"),
        ("https://evil.example\\@bank.example", "evil.example"),
        ("https://аpple.com/login", "xn--pple-43d.com"),
    ],
)
def test_a_disguised_address_is_text_beside_a_link_that_names_its_real_host(address, host):
    html = linked(address)
    assert inside("a", html) == [f"opens {host}"]
    assert Markup(html).text.startswith(address)
    assert inside("a", labelled_link(address, "bank.example")) == [f"{host} bank.example"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("https://a.example/?token=[masked]", "partly masked"),
        ("https://a.example/lo…", "cut short"),
        ("https://a.example/lo\n[... 1,200 bytes cut ...]", "cut short"),
        ("https://a.example\u200b.evil.example", "hidden characters"),
        ("https://a.example/<U+202E>x", "hidden characters"),
    ],
)
def test_an_address_that_would_not_work_is_no_link_and_says_why(text, why):
    shown = Markup(linked(text))
    assert shown.hrefs == []
    assert f"no link: {why}" in shown.text


def test_a_folded_address_is_still_whole():
    address = f"https://a.example/consent?state={'x' * 600}"
    html = linked(address, fold=True)
    assert (Markup(html).hrefs, Markup(html).text) == ([address], address)
    assert "Show the whole address" in html


PIECES = ["https://", "a.example", "b.example", "аb", "%2e", ":80", "[::1]", *"@/\\?#.:\"'<> \t\u202e。"]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map(lambda pieces: "https://" + "".join(pieces)))
def test_every_link_opens_its_bold_host_in_a_new_tab_without_a_referrer(text):
    for html in (linked(text), linked(text, fold=True), labelled_link(text, "<b>label</b>")):
        anchors = Markup(html).anchors
        hosts = [urlsplit(anchor["href"].replace("\\", "/")).netloc.rpartition("@")[2] for anchor in anchors]
        assert hosts == inside("b", html)
        assert all((each["target"], each["rel"]) == ("_blank", "noopener noreferrer") for each in anchors)
