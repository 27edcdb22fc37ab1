"""Agents' text stays text, and a service that fails, refuses or asks for a pause loses nothing."""

import contextlib
import json
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inbox.chat.actions.linking import send_test
from inbox.chat.doors import CLIENTS
from inbox.chat.queries.accounts import health_of
from inbox.chat.rules.cards import Card, Part
from inbox.chat.telegram.layout import fields_of
from inbox.chat.tick import update_chats
from inbox.core.send_errors import Retryability, SendFailed
from inbox.core.vocabulary import Route
from inbox.models import ChatService, Message
from tests.support import fake_slack, fake_telegram

HOSTILE = "<!channel> <@U0BOSS> @here *bold* <https://evil.example|docs> &amp; :smile: <b>x</b>"


def writes(chat):
    return [name for name, _ in chat.calls if name in ("sendMessage", "chat.postMessage")]


def test_in_slack_an_agents_words_are_parsed_nowhere(slack, person, files):
    slack.link(person)
    files(
        HOSTILE,
        missing=HOSTILE,
        item=HOSTILE,
        body=HOSTILE,
        options=[{"word": "go", "meaning": HOSTILE}, "no"],
    )
    [message] = slack.messages
    assert message.text.count(HOSTILE) == 5
    marked_up = [
        each
        for block in message.fields["blocks"]
        for each in block.get("elements", [])
        if each["type"] == "mrkdwn"
    ]
    assert "channel" not in json.dumps(marked_up)
    assert "<" not in message.fields["text"]
    assert [message.fields[name] for name in ("parse", "link_names", "unfurl_links")] == [
        "none",
        False,
        False,
    ]


@settings(max_examples=50)
@given(st.lists(st.text(min_size=1), min_size=1, max_size=4))
def test_in_telegram_each_of_an_agents_texts_is_marked_as_a_quotation_to_the_letter(texts):
    fields = fields_of(Card("#1 😀", [Part("Label", text) for text in texts], "http://inbox.test/b/1"))
    wide = fields["text"].encode("utf-16-le")
    quoted = [
        wide[2 * each["offset"] :][: 2 * each["length"]].decode("utf-16-le")
        for each in fields["entities"][1:]
    ]
    assert quoted == texts
    assert "parse_mode" not in fields


def test_the_largest_row_that_is_shown_whole_fits_with_all_its_remarks(chat, ana, agent, files, clock):
    options = [{"word": f"{'語' * 23}{number}", "meaning": "m" * 20} for number in range(9)]
    row = files("😀" * 400, body="😀" * 700, options=options, assignee="ana", urgent=True)
    ana.says(row, "😀" * 1000)
    agent.says(row, "😀" * 1000)
    clock.tick()
    assert len(chat.messages[0].labels) == 13
    assert not Message.objects.filter(state="failed")


@pytest.mark.once
def test_a_429_stops_every_send_for_as_long_as_it_asks_and_uses_up_no_try(chat, ana, bo, files, clock):
    chat.fail(429, retry_after=30, times=40)
    files()
    clock.run(seconds=28, step=timedelta(seconds=4))
    assert len(writes(chat)) == 1
    clock.run(minutes=21, step=timedelta(seconds=30))
    assert (len(writes(chat)), len(chat.messages)) == (42, 2)


def test_an_outage_shows_while_it_lasts_and_the_row_comes_as_it_then_is(chat, ana, agent, files, clock):
    chat.fail(502, times=3)
    row, gone = files(missing="EUR 40"), files("Never mind")
    assert "502" in str(health_of(chat.name, clock.now).problems)
    agent.edits(row, missing="EUR 50")
    agent.closes(gone)
    clock.run(minutes=3, step=timedelta(minutes=1))
    assert ["EUR 50" in each.text for each in chat.messages] == [True]
    assert health_of(chat.name, clock.now).problems == []


def test_a_change_during_a_send_is_caught_up_with(chat, ana, files, clock, monkeypatch):
    send = CLIENTS[chat.name].send

    def send_and_be_overtaken(*place_and_card, **how):
        reference = send(*place_and_card, **how)
        ana.answers(ana.lists()[0], "hold")
        update_chats(clock.now)
        return reference

    monkeypatch.setattr(CLIENTS[chat.name], "send", send_and_be_overtaken)
    files()
    assert [each.labels for each in chat.messages] == [[]]


def test_a_message_that_the_person_deleted_is_no_failure(chat, ana, files, clock):
    row = files()
    chat.messages.clear()
    ana.answers(row, "hold")
    clock.tick()
    assert set(Message.objects.values_list("state", flat=True)) == {"sent"}


def test_tokens_reach_no_log_page_or_table(chat, ana, admin, files, clock, client, caplog, configure):
    chat.is_token_good = False
    files()
    client.force_login(admin.model)
    pages = [client.get(path).text for path in ("/", "/settings/channels", "/settings/chat")]
    assert all("refused the token" in page for page in pages)
    chat.__exit__()
    clock.advance(minutes=1)
    assert "could not be reached" in caplog.text
    everything = str([pages, caplog.text, *Message.objects.values(), *ChatService.objects.values()])
    for token in (fake_telegram.TOKEN.partition(":")[2], fake_slack.BOT_TOKEN, fake_slack.APP_TOKEN):
        assert token not in everything


def test_timeouts_in_a_row_do_not_end_a_message(chat, ana, files, clock, monkeypatch):
    def time_out(*_, **__):
        raise SendFailed("No answer.", Retryability.UNKNOWN)

    with monkeypatch.context() as patch:
        patch.setattr(CLIENTS[chat.name], "send", time_out)
        files()
        clock.advance(minutes=1)
    clock.advance(minutes=5)
    assert len(chat.messages) == 1


def test_what_a_closed_place_missed_comes_once_it_is_open(slack, admin, configure, files, clock):
    configure(slack_channel="C0TEAM")
    slack.closed_places = {"C0TEAM", slack.link(admin).chat_id}
    row = files()
    slack.closed_places.clear()
    send_test(service="slack", with_channel=True, by=admin.model, via=Route.WEB)
    clock.tick()
    assert {each.to for each in slack.messages if f"#{row.id}" in each.text} == {"C0TEAM", admin.chat_id}


def test_a_message_whose_send_was_cut_off_is_edited_once_it_is_pressed(chat, ana, files, clock, monkeypatch):
    send = CLIENTS[chat.name].send

    def send_and_die(*place_and_card, **how):
        send(*place_and_card, **how)
        raise SystemExit

    with monkeypatch.context() as patch, contextlib.suppress(SystemExit):
        patch.setattr(CLIENTS[chat.name], "send", send_and_die)
        files()
    chat.press(ana.chat_id, chat.messages[0], "hold")
    clock.advance(seconds=31)
    assert ['answered "hold"' in each.text for each in chat.messages] == [True]
