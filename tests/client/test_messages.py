"""A person asks back, and the agent replies."""

import asyncio
import json

import pytest

from tests.client.carrying import APPROVAL
from tests.client.front import LOSE_REPLY
from tests.support.processes import eventually

REFUND = ("ask", "Refund it", *APPROVAL)
REPLY = "  Zoë:\n\n\tsee src/__init__.py"


def asks(person, number, text="Which customer?"):
    person.post(f"/blockers/{number}/messages", {"text": text}).raise_for_status()


def test_ask_ends_at_a_message_and_finds_its_row_after_the_reply(
    blocker, agent, person, front, meanwhile, answered
):
    meanwhile(lambda: eventually(lambda: front.seen("wait=")) and asks(person, person.sees(1)[0]))
    said = blocker(*REFUND, "--until-message").failed(3)
    (number,) = person.sees(1)
    assert "Which customer?" in said
    assert f"blocker reply {number}" in said
    assert "Which customer?" in blocker("wait", str(number), "--until-message").failed(3)
    assert "waits for your reply" in blocker("list").ok()

    assert blocker("reply", str(number), "-", stdin=REPLY).ok() == ""
    assert [each["text"] for each in person.reads(number).messages] == ["Which customer?", REPLY]
    answered("approve", after=lambda: agent.get(number).repeats)
    result = blocker(*REFUND, "--until-message")
    assert (result.ok(), "Which customer?" in result.err) == ("approve", False)


def test_a_wait_tells_of_a_message_once_and_goes_on(blocker, agent, person, front, answered):
    number = agent.file("The id?", inputs="id").id
    asks(person, number)
    answered("done", values={"id": "p_1"}, after=lambda: front.seen("wait="))
    result = blocker("wait", str(number), "--print", "id", "--close")
    assert (result.ok(), result.err.count("Which customer?")) == ("p_1", 1)


@pytest.mark.parametrize("is_async", [False, True])
def test_on_message_hears_each_message_once_and_can_reply(agent, person, meanwhile, is_async):
    def talk():
        (number,) = person.sees(1)
        for count, text in ((2, "Who?"), (4, "Why?")):
            asks(person, number, text)
            eventually(lambda count=count: len(person.reads(number).messages) == count)
        person.answers(number, "done")

    def reply(row, message):
        agent.reply(row.id, f"Re: {message['text']}")

    meanwhile(talk)
    row = (
        asyncio.run(agent.ask_async("Go", on_message=reply))
        if is_async
        else agent.ask("Go", on_message=reply)
    )
    assert [each["text"] for each in row.messages] == ["Who?", "Re: Who?", "Why?", "Re: Why?"]
    assert row.verdict == "done"


def test_a_message_is_logged_when_nobody_listens(agent, person, caplog):
    number = agent.file("Refund it").id
    asks(person, number)
    assert agent.wait(number, 0).guidance == "reply"
    assert "Which customer?" in caplog.text


def test_a_reply_that_is_sent_twice_arrives_once(blocker, agent, person, front):
    number = agent.file("Refund it").id
    asks(person, number)
    front.once(LOSE_REPLY, path="/messages")
    row = json.loads(blocker("reply", str(number), "Zoë", "--json").ok())
    assert (row["status"], row["guidance"], len(row["messages"])) == ("open", "wait", 2)


def test_a_reply_that_did_not_arrive_is_an_error(blocker, agent, person, front):
    number = agent.file("Refund it").id
    assert "empty" in blocker("reply", str(number), " ").failed(1)
    assert "no such blocker" in blocker("reply", "999999", "Zoë").failed(1)
    person.answers(number, "done")
    assert "answered" in blocker("reply", str(number), "Zoë").failed(1)
    front.go_away()
    assert "Cannot reach" in blocker("reply", str(number), "Zoë").failed(1)
