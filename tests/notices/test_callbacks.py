import base64
import ssl
from datetime import timedelta

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from inbox.blockers.actions.answering import undo_answer
from inbox.core.errors import Conflict
from inbox.core.vocabulary import Route
from inbox.engine.delivery import deliver
from inbox.models import Agent, Blocker, Event, Message
from inbox.notices.callbacks import client as callback
from inbox.notices.queries import callbacks
from tests.support.certificates import self_signed
from tests.support.processes import free_port
from tests.support.receiver import DRIP, DROP, FLOOD, HANG, Receiver


@pytest.fixture
def agent(new_agent, receiver):
    return new_agent("atlas", callback_url=f"{receiver.url}/hook")


@pytest.fixture
def answered(agent, person, clock):
    return person.answers(agent.files("Ship it? 出荷", options=["ship", "hold"]), "ship", note="Go")


def verified(agent, request):
    return Webhook(agent.model.callback_secret).verify(request.body, request.headers)


def history(row):
    events = Event.objects.filter(blocker=row.id, kind=Event.CALLBACK).order_by("pk")
    return list(events.values_list("detail", flat=True))


def undo(row, person):
    undo_answer(blocker_id=row.id, by=person.model, via=Route.WEB)


def test_an_answer_arrives_signed_and_can_no_longer_be_undone(agent, person, answered, clock, receiver):
    clock.tick()
    clock.advance(minutes=1)

    (request,) = receiver.requests
    event = verified(agent, request)
    assert (request.path, event["type"]) == ("/hook", "blocker.answered")
    assert event["timestamp"] == answered.answered_at
    assert event["data"] == agent.reads(answered)
    assert history(answered) == ["delivered"]
    with pytest.raises(WebhookVerificationError):
        Webhook(agent.model.callback_secret).verify(request.body.replace(b"ship", b"hold"), request.headers)
    with pytest.raises(Conflict):
        undo(answered, person)


def test_a_row_that_is_sent_back_arrives_with_the_note(agent, person, clock, receiver):
    person.sends_back(agent.files("Which one?"), "Neither")
    clock.tick()
    event = verified(agent, receiver.requests[0])
    assert (event["type"], event["data"]["note"]) == ("blocker.returned", "Neither")


def test_an_edit_and_values_arrive_and_a_secret_does_not(agent, person, clock, receiver):
    row = agent.files("Set it up", body="a", editable=True, inputs=["id", {"name": "key", "type": "secret"}])
    person.answers(row, "done", body="b\r\n", values={"id": "007", "key": "swordfish"})
    clock.tick()
    data = verified(agent, receiver.requests[0])["data"]
    assert (data["edited_body"], data["values"]) == ("b\r\n", {"id": "007", "key": None})
    assert b"swordfish" not in receiver.requests[0].body


def test_a_question_back_arrives_unless_it_has_had_its_reply(agent, person, clock, receiver):
    waiting, replied = (person.says(agent.files(name), "Which one?") for name in "AB")
    agent.says(replied, "This one")
    clock.tick()
    (event,) = (verified(agent, request) for request in receiver.requests)
    assert (event["type"], event["data"]) == ("blocker.message", waiting)
    assert agent.reads(waiting).collected_at is None


def test_a_retry_keeps_its_id_and_is_signed_afresh(agent, answered, clock, receiver):
    receiver.script = [500, DROP]
    clock.tick()
    clock.advance(seconds=2)
    assert len(receiver.requests) == 1
    clock.run(step=timedelta(hours=1), hours=2)

    assert len(receiver.requests) == 3
    assert len({request.headers["webhook-id"] for request in receiver.requests}) == 1
    assert verified(agent, receiver.requests[-1])["data"]["verdict"] == "ship"
    assert history(answered) == [
        "failed, and will be tried again. The receiver answered 500.",
        "delivered at try 3",
    ]


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed_and_the_tries_end(agent, answered, clock, receiver, status):
    receiver.reply = status
    clock.run(step=timedelta(hours=11), hours=121)
    assert [request.path for request in receiver.requests] == ["/hook"] * 10
    assert history(answered)[-1].startswith(f"given up at try 10. The receiver answered {status}")
    assert agent.reads(answered).verdict == "ship"


def test_a_reply_without_an_end_is_not_read(answered, clock, receiver):
    receiver.reply = FLOOD
    clock.tick()
    assert history(answered) == ["delivered"]


@pytest.mark.parametrize("reply", [HANG, DRIP])
def test_a_receiver_that_hangs_is_cut_off_and_may_have_the_answer(
    person, answered, clock, receiver, monkeypatch, reply
):
    monkeypatch.setattr(callback, "TIME_LIMIT_SECONDS", 0.3)
    receiver.reply = reply
    clock.tick()
    assert history(answered) == ["failed, and will be tried again. No answer in 0.3 seconds."]
    with pytest.raises(Conflict):
        undo(answered, person)


def test_an_undone_answer_is_never_delivered_but_the_next_one_is(agent, person, answered, clock, receiver):
    undo(answered, person)
    person.answers(agent.reads(answered), "hold")
    clock.tick()
    assert [request.json["data"]["verdict"] for request in receiver.requests] == ["hold"]
    assert history(answered) == ["not sent: the answer was undone, or the row reopened", "delivered"]


def test_an_answer_that_is_undone_while_connecting_is_not_sent(
    person, answered, clock, receiver, monkeypatch
):
    connect = callback._connect
    monkeypatch.setattr(callback, "_connect", lambda url: (undo(answered, person), connect(url))[1])
    clock.tick()
    assert receiver.requests == []
    assert history(answered) == ["not sent: the answer was undone, or the row reopened"]


def test_an_agent_that_is_down_has_not_collected_and_gets_the_answer_later(agent, answered, clock):
    port = free_port()
    Agent.objects.update(callback_url=f"http://127.0.0.1:{port}/")
    clock.tick()
    assert Blocker.objects.get().awaits_collection
    assert "nothing is listening there" in history(answered)[0]
    with Receiver(port=port) as back:
        clock.advance(minutes=1)
    assert verified(agent, back.requests[0])["data"]["collected_at"]


@pytest.mark.parametrize("change", [{"token_hash": None}, {"callback_url": ""}])
def test_a_revoked_agent_or_a_removed_address_gets_nothing(answered, clock, receiver, change):
    Agent.objects.update(**change)
    clock.tick()
    assert receiver.requests == []
    assert history(answered)[0].startswith("not sent: the agent")
    assert Blocker.objects.get().awaits_collection


def test_an_answer_that_the_agent_has_acted_on_is_not_pushed_again(agent, answered, clock, receiver):
    agent.closes(answered)
    clock.tick()
    assert (receiver.requests, history(answered)) == ([], ["not sent: the row is already closed"])


@pytest.mark.parametrize("mend", ["test", "new address"])
def test_410_switches_the_address_off_until_it_is_mended(
    agent, person, admin, client, answered, clock, receiver, mend
):
    receiver.script = [410]
    clock.tick()
    skipped = person.answers(agent.files("Second"), "done")
    clock.advance(hours=1)
    assert len(receiver.requests) == 1
    assert history(skipped) == ["not sent: its address answered 410 Gone earlier"]
    assert callbacks()[0].is_gone

    if mend == "test":
        client.force_login(admin.model)
        client.post("/settings/channels/test-callback", {"destination": agent.model.pk})
        clock.tick()
        assert verified(agent, receiver.requests[1])["type"] == "inbox.test"
    else:
        Agent.objects.update(callback_url=f"{receiver.url}/new")
    third = person.answers(agent.files("Third"), "done")
    clock.tick()
    assert history(third) == ["delivered"]


def test_credentials_in_the_address_are_sent_and_never_shown(answered, clock, receiver):
    Agent.objects.update(callback_url=f"http://bot:p%40ss@127.0.0.1:{receiver.port}/ü?key=k#part")
    clock.tick()
    assert receiver.requests[0].path == "/%C3%BC?key=k"
    assert receiver.requests[0].headers["authorization"] == f"Basic {base64.b64encode(b'bot:p@ss').decode()}"
    assert callbacks()[0].address == receiver.url


@pytest.mark.slow
def test_https_needs_a_certificate_that_is_trusted(agent, person, tmp_path, monkeypatch):
    certificate, key = self_signed(tmp_path)
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(certificate, key)
    with Receiver(tls=serving) as secure:
        Agent.objects.update(callback_url=secure.url)
        refused, accepted = (person.answers(agent.files(action), "done") for action in ("One", "Two"))
        first, second = Message.objects.order_by("pk")
        deliver(first.pk)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        monkeypatch.setattr(callback, "_tls", callback._tls.__wrapped__)
        deliver(second.pk)
    assert "certificate is not trusted" in history(refused)[0]
    assert history(accepted) == ["delivered"]
