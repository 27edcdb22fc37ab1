"""Chat in the paging chain."""

from datetime import time, timedelta

import pytest

from inbox.chat.actions.linking import choose
from inbox.core.vocabulary import Route
from inbox.oncall.actions.rota import add_to_rota, start_shift_now
from tests.chat.conftest import stored


@pytest.fixture
def rota(chat, ana, bo, clock):
    """Neither has a phone, and neither wants rows that are not theirs."""
    for each in (ana, bo):
        add_to_rota(person=each.model, via=Route.COMMAND)
        wishes = {"only_mine": True, "lowest_impact": "CRITICAL", "quiet": (time(22), time(8))}
        choose(person=each.model, service=chat.name, via=Route.WEB, **wishes)
    clock.tick()
    chat.messages.clear()


def test_people_with_no_phone_are_paged_in_turn_at_night_until_one_acknowledges(
    chat, ana, bo, rota, files, clock
):
    clock.skip(hours=14)
    row = files(urgent=True)
    assert stored(row).page_note == "Paged ana."
    clock.advance(minutes=10)
    assert [(each.to, each.sounds) for each in chat.messages] == [(ana.chat_id, True), (bo.chat_id, True)]
    assert chat.messages[1].text.startswith("You are being paged")
    chat.press(bo.chat_id, chat.messages[1], "ack")
    clock.run(hours=1, step=timedelta(minutes=10))
    assert (stored(row).page_state, stored(row).status) == ("acked", "open")
    assert [("Acknowledged by bo" in each.text, "ack" in each.labels) for each in chat.messages] == [
        (True, False)
    ] * 2


def test_someone_with_both_gets_one_text_and_one_message_and_only_urgent_rows_are_texted(
    chat, on_call, phones, files, clock
):
    ana = chat.link(on_call("ana"))
    clock.tick()
    files("Calm", impact="CRITICAL")
    row = files(urgent=True)
    assert f"#{row.id}" in phones.take_one(ana).body
    assert sum(f"#{row.id}" in each.text for each in chat.messages) == 1


def test_a_page_in_chat_lets_no_text_answer(telegram, on_call, phones, files):
    ana = telegram.link(on_call("ana"))
    phones.fail(21408)
    row = files(urgent=True)
    assert stored(row).page_note == "Paged ana."
    assert "Nothing was answered" in ana.texts(f"{row.id} approve")


def test_urgent_rows_that_come_together_share_a_page_and_each_can_be_acknowledged(
    chat, ana, rota, agent, clock
):
    rows = [agent.files("Fire", item=f"rack {number}", urgent=True) for number in range(3)]
    clock.advance(seconds=2)
    [page] = chat.messages
    chat.press(ana.chat_id, page, f"ack #{rows[1].id}")
    assert [stored(row).page_state for row in rows] == ["paging", "acked", "paging"]


def test_someone_who_blocked_the_bot_is_passed_over_until_they_write_to_it(chat, ana, bo, rota, files, clock):
    chat.closed_places = {ana.chat_id, bo.chat_id}
    row = files(urgent=True)
    assert stored(row).page_state == "not_paged"
    assert chat.name.title() in stored(row).page_note
    chat.closed_places.clear()
    chat.write(bo.chat_id, "/start")
    clock.tick()
    assert stored(row).page_note == "Paged bo."


@pytest.mark.parametrize("trouble", ["token", "pause"])
def test_a_service_that_takes_nothing_holds_up_no_text_to_the_next_person(
    chat, ana, on_call, phones, files, clock, trouble
):
    add_to_rota(person=ana.model, via=Route.COMMAND)
    cy = on_call("cy")
    clock.tick()
    chat.is_token_good = trouble != "token"
    chat.fail(429, retry_after=3600)
    files(urgent=True)
    clock.run(minutes=2, step=timedelta(seconds=2))
    phones.take_one(cy)


def test_whoever_gains_a_shift_is_told_in_chat(chat, ana, bo, rota, clock):
    start_shift_now(person=bo.model, by=ana.model, via=Route.WEB)
    clock.tick()
    assert "on call" in chat.to(bo.chat_id)[0].text
