"""A press answers the question that its message showed, once, for the person who is linked, or nothing."""

import pytest

from inbox.blockers.actions.answering import undo_answer
from inbox.blockers.actions.approvals import withdraw_approval
from inbox.blockers.actions.erasing import erase
from inbox.core.vocabulary import Route
from inbox.models import Event, Post, Role
from inbox.people.actions.people import deactivate_person, set_role
from tests.chat.conftest import stored
from tests.support.pictures import picture_bytes

KEY = "ghp_" + "a1B2c3D4e5" * 4
TWO = [{"word": "go", "approvals": 2}, "wait", "deny"]


def test_a_press_answers_and_every_message_of_the_row_says_so(chat, ana, bo, agent, files, clock):
    row = files(missing="EUR 40 to ACME", item="INV-7", recommended="hold", body="Dear ACME,\n  paid.")
    mine, his = chat.to(ana.chat_id) + chat.to(bo.chat_id)
    for shown in (
        "Pay the invoice",
        "EUR 40 to ACME",
        "INV-7",
        "approve: Pay it today",
        "Dear ACME,\n  paid.",
    ):
        assert shown in mine.text
    assert mine.labels[:3] == ["approve", "hold (its pick)", "reject"]
    late = his.button("reject")
    chat.press(ana.chat_id, mine, "approve")
    assert 'already answered "approve" by ana' in chat.press(bo.chat_id, his, data=late)
    clock.tick()
    assert (agent.reads(row).verdict, Event.objects.get(kind=Event.ANSWERED).via) == ("approve", chat.name)
    assert [(each.text.splitlines()[0], each.labels) for each in chat.messages] == [
        (f'#{row.id} was answered "approve" by ana.', [])
    ] * 2


def test_a_revision_edits_the_message_and_its_old_buttons_answer_nothing(chat, ana, agent, files, clock):
    row = files(missing="EUR 40")
    [message] = chat.messages
    old = message.button("approve")
    agent.edits(row, missing="EUR 4000")
    assert "has changed" in chat.press(ana.chat_id, message, data=old)
    clock.tick()
    assert "Revised" in message.text
    assert "EUR 4000" in message.text
    assert "changed just as you pressed" in chat.press(ana.chat_id, message, "approve")
    clock.skip(seconds=3)
    chat.again()
    assert "has changed" in chat.press(ana.chat_id, message, data=old)
    assert stored(row).is_open
    chat.press(ana.chat_id, message, "approve")
    assert (stored(row).verdict, len(chat.messages)) == ("approve", 1)


def test_a_press_from_before_an_undo_or_for_another_digest_answers_nothing(chat, ana, files, clock):
    row = files()
    [message] = chat.messages
    old = message.button("approve")
    assert "has changed" in chat.press(ana.chat_id, message, data=f"{row.id}:1.0000000000:0")
    chat.press(ana.chat_id, message, "approve")
    undo_answer(blocker_id=row.id, by=ana.model, via=Route.WEB)
    assert "has changed" in chat.press(ana.chat_id, message, data=old)
    clock.tick()
    assert stored(row).is_open
    assert "approve" in message.labels


@pytest.mark.parametrize("who", ["stranger", "leaver", "viewer", "no approver"])
def test_only_a_linked_responder_who_may_answer_counts(chat, ana, bo, admin, files, who):
    row = files(approvers=["ana"] if who == "no approver" else [])
    if who == "leaver":
        deactivate_person(person_id=bo.model.pk, by=admin.model, via=Route.WEB)
    if who == "viewer":
        set_role(person_id=bo.model.pk, role=Role.VIEWER, by=admin.model, via=Route.WEB)
    presser = next(chat.user_ids) if who == "stranger" else bo.chat_id
    said = [chat.press(presser, chat.messages[0], word) for word in ("approve", "reject")]
    assert all(said)
    assert stored(row).is_open
    assert "invoice" not in str(said)


@pytest.mark.parametrize("data", ["nonsense", "1:1.:9", "99999999999999999999:1.a:0", "424242:1.a:0"])
def test_data_that_no_button_had_is_refused_in_words(chat, ana, files, data):
    row = files()
    assert chat.press(ana.chat_id, chat.messages[0], data=data)
    assert stored(row).is_open


def test_an_update_that_comes_again_gives_no_approval_back(chat, ana, bo, files, clock):
    row = files(options=TWO)
    chat.press(ana.chat_id, chat.to(ana.chat_id)[0], "go")
    withdraw_approval(blocker_id=row.id, by=ana.model, via=Route.WEB)
    chat.again()
    assert not stored(row).approvals.exists()


def test_two_approvals_need_two_people_and_chat_clears_nobodys(chat, ana, bo, files, clock):
    row = files(options=[{"word": "go", "approvals": 2}, {"word": "half", "approvals": 2}, "deny"])
    [mine], [his] = chat.to(ana.chat_id), chat.to(bo.chat_id)
    other_word = his.button("half")
    for _ in range(2):
        chat.press(ana.chat_id, mine, "go")
    assert "Nothing was sent" in chat.press(bo.chat_id, his, data=other_word)
    clock.tick()
    assert stored(row).is_open
    assert "1 of 2: ana approved go" in his.text
    chat.press(bo.chat_id, his, "go")
    assert stored(row).verdict == "go"


@pytest.mark.parametrize(
    "more",
    [
        {"body": "word " * 700},
        {"body": "😀" * 1500},
        {"body": "rm -rf \u202e/tmp"},
        {"missing": "why " * 900},
        {"links": [{"url": "https://pay.example/?token=abc", "label": "Pay"}]},
        "picture",
    ],
    ids=["long", "wide", "hidden", "long need", "link", "picture"],
)
def test_what_cannot_be_shown_whole_takes_only_ack_or_a_no(telegram, person, agent, files, more):
    ana = telegram.link(person)
    row = files(
        urgent=True, **({"attachments": [agent.uploads(picture_bytes())]} if more == "picture" else more)
    )
    [message] = telegram.messages
    assert message.labels == ["reject", "ack", "Add a note", "Send back", "Ask the agent"]
    assert f"/b/{row.id}" in message.text
    assert "pay.example" not in message.text
    forged = message.button("reject")[:-1] + "0"
    assert "cannot show all" in telegram.press(ana.chat_id, message, data=forged)
    telegram.press(ana.chat_id, message, "reject")
    assert stored(row).verdict == "reject"


def test_a_note_sending_back_and_asking(chat, ana, agent, files, fills_in, clock):
    noted, returned, asked = (files(f"Pay invoice {letter}") for letter in "ABC")
    first, second, third = chat.messages
    fills_in(ana, first, "Add a note", "After lunch", word="hold")
    fills_in(ana, second, "Send back", "Wrong vendor")
    fills_in(ana, third, "Ask the agent", "Which account?")
    assert (stored(noted).verdict, stored(noted).note) == ("hold", "After lunch")
    assert (stored(returned).status, stored(returned).note) == ("returned", "Wrong vendor")
    assert "Which account?" in agent.brief()
    agent.says(asked, "The main one")
    clock.tick()
    assert [each.sounds for each in chat.messages if "The main one" in each.text] == [True, True]
    assert not Post.objects.exclude(note="")


def test_values_are_read_as_in_the_browser_and_a_bad_one_is_named(chat, ana, files, fills_in):
    row = files(
        inputs=[{"name": "id", "label": "Price id"}, {"name": "sum", "label": "Amount", "type": "number"}]
    )
    [message] = chat.messages
    assert "must be a number" in fills_in(ana, message, "approve", "007", "plenty")
    assert stored(row).is_open
    fills_in(ana, message, "approve", "007", "12,5")
    assert stored(row).values == {"id": "007", "sum": 12.5}


def test_a_form_that_was_open_during_a_revision_sends_nothing(slack, person, agent, files):
    ana, row = slack.link(person), files(missing="EUR 40")
    slack.press(ana.chat_id, slack.messages[0], "Add a note")
    agent.edits(row, missing="EUR 4000")
    assert "has changed" in slack.submit(ana.chat_id, "Fine", word="approve")
    assert stored(row).is_open


def test_a_typed_reply_answers_nothing_until_a_button_says_what_it_is_for(
    telegram, person, agent, files, clock
):
    ana, row = telegram.link(person), files(missing="EUR 40")
    telegram.write(ana.chat_id, "approve", reply_to=telegram.messages[0])
    clock.tick()
    draft = telegram.messages[-1]
    old = draft.button("approve")
    assert stored(row).is_open
    assert "EUR 40" in draft.text
    agent.edits(row, missing="EUR 4000")
    clock.advance(seconds=5)
    assert (draft.labels, "has changed" in draft.text) == ([], True)
    assert "has changed" in telegram.press(ana.chat_id, draft, data=old)
    clock.advance(days=2)
    assert not Post.objects.exclude(note="")


def test_a_secret_is_never_taken(chat, ana, files, fills_in, clock):
    row = files(inputs=[{"name": "key", "label": "API key", "type": "secret"}])
    [message] = chat.messages
    assert message.labels == ["hold", "reject"]
    assert "Nothing was sent" in chat.press(ana.chat_id, message, data=message.button("hold")[:-1] + "0")
    plain = files("Another")
    assert "never taken in chat" in fills_in(ana, chat.messages[-1], "Send back", f"use {KEY}")
    assert stored(plain).is_open
    if chat.name == "telegram":
        chat.write(ana.chat_id, "hunter2", reply_to=message)
        clock.tick()
        assert "never taken in chat" in chat.messages[-1].text
    assert stored(row).is_open
    kept = str([*Event.objects.values(), *Post.objects.values()])
    assert KEY not in kept
    assert "hunter2" not in kept


def test_an_erased_message_leaves_chat(chat, ana, admin, files, clock):
    row = files()
    ana.says(row, "The door code is blue")
    clock.tick()
    assert "door code" in chat.messages[0].text
    event = Event.objects.get(kind=Event.ASKED)
    erase(blocker_id=row.id, event_id=event.pk, part="message", by=admin.model, via=Route.WEB)
    clock.tick()
    assert "door code" not in chat.messages[0].text


@pytest.mark.parametrize("label", ["approve", "Add a note"])
def test_no_form_opens_on_a_question_that_has_just_changed(chat, ana, agent, files, clock, label):
    row = files(missing="EUR 40", inputs=[{"name": "id"}])
    agent.edits(row, missing="EUR 4000")
    clock.tick()
    assert "changed just as you pressed" in chat.press(ana.chat_id, chat.messages[0], label)


def test_a_stale_press_mends_a_message_whose_edit_was_lost(chat, ana, agent, files, clock):
    agent.edits(files(missing="EUR 40"), missing="EUR 4000")
    Event.objects.update(news=None)
    chat.press(ana.chat_id, chat.messages[0], "approve")
    clock.tick()
    assert "EUR 4000" in chat.messages[0].text
