"""What a person types reaches the caller exactly, and a secret goes nowhere else."""

import json
import logging

import pytest

from blocker_client import Client, Option, Refused
from blocker_client.errors import BlockerError
from tests.client.carrying import APPROVAL, kept_under
from tests.client.front import BAD_GATEWAY, LOSE_REPLY

KEY = "-----BEGIN-----\nhunter2-Zoë\n-----END-----"
ASK_FOR_KEY = ("ask", "The key?", "--input", "key:secret", "--print", "key")
SECRET = [{"name": "key", "type": "secret"}]
NOTE = "  First:\n\n\tedit src/__init__.py"


@pytest.fixture
def keyed(agent, person):
    """A row that has been answered with the key."""
    row = agent.file("The key?", exact=True, inputs=SECRET)
    person.answers(row.id, "done", values={"key": KEY})
    return row


def change_secret(live, row, change):
    live.python(f"from inbox.models import Secret; Secret.objects.filter(blocker={row.id}).update({change})")


@pytest.mark.parametrize(
    ("flag", "typed", "printed"),
    [
        ("id", "007", "007"),
        ("id:text=The id: a=b", "price_*Zoë*\n  two", "price_*Zoë*\n  two"),
        ("id:Number", "1,250.50", "1250.5"),
        ("id:number", 12.0, "12"),
        ("id:number", "0", "0"),
        ("id:number", "-0,00001", "-0.00001"),
    ],
)
def test_print_gives_the_value_in_place_of_the_word(blocker, answered, flag, typed, printed):
    answer = answered("done", values={"id": typed})
    result = blocker("ask", "The id?", "--input", flag, "--print", "id")
    assert (result.status, result.out) == (0, f"{printed}\n")
    assert answer.result().inputs[0]["label"] == (flag.partition("=")[2] or "id")


def test_values_that_are_not_printed_are_told(blocker, answered):
    answered("done", values={"id": "p_1", "amount": 2.5})
    result = blocker("ask", "Which?", "--input", "id", "--input", "amount:number")
    assert result.ok() == "done"
    assert {"value id: p_1", "value amount: 2.5"} <= set(result.err.splitlines())


def test_a_no_prints_no_value(blocker, answered):
    answered("decline", values={"id": "p_1"})
    assert "answered decline" in blocker("ask", "The id?", "--input", "id", "--print", "id").failed(5)


def test_a_value_is_given_until_the_row_is_closed(blocker, agent, person):
    number = agent.file("The id?", inputs="id").id
    person.answers(number, "done", values={"id": "p_1"})
    results = [blocker("wait", str(number), "--print", "id", *more) for more in ([], ["--close"], [])]
    assert [(each.status, each.out) for each in results] == [(0, "p_1\n"), (0, "p_1\n"), (4, "")]


@pytest.mark.parametrize(("word", "status"), [("approve", 0), ("hold", 5), ("deny", 5), (None, 4)])
@pytest.mark.parametrize("flags", [[], ["--close"]])
def test_print_note_gives_the_note_of_any_answer(blocker, agent, person, word, status, flags):
    number = blocker("file", "Deploy", *APPROVAL).ok()
    person.answers(number, word, note=NOTE) if word else person.sends_back(number, NOTE)
    result = blocker("wait", number, "--print", "note", *flags)
    assert (result.status, result.out) == (status, f"{NOTE}\n")


def test_the_note_of_a_used_approval_or_another_question_is_not_printed(blocker, agent, account, person):
    used, revised = (blocker("file", action, *APPROVAL).ok() for action in ("Deploy", "Publish"))
    account.closes(person.answers(used, "approve", note="Go"))
    person.sends_back(account.edits(revised, missing="More"), "Why?")
    assert [blocker("wait", number, "--print", "note").out for number in (used, revised)] == ["", ""]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--input", "id", "--print", "di"], "It takes: id, note"),
        (["--input", "id:date"], "text, number, secret"),
        (["--input", "key:secret", "--json"], "Add --print key"),
        (["--input", "a:secret", "--input", "b:secret", "--print", "a"], "wipe the other secrets"),
        (["--option", "go", "--declines", "stop"], "names no --option"),
    ],
)
def test_nobody_is_asked_for_what_would_be_dropped(blocker, agent, flags, said):
    assert said in blocker("ask", "Which?", *flags).failed(1)
    assert agent.list() == []


def test_wait_names_a_wrong_name_before_it_waits(blocker, agent):
    number = agent.file("The id?", inputs="id").id
    assert "It takes: id, note" in blocker("wait", str(number), "--print", "di").failed(1)


@pytest.mark.parametrize(
    ("flags", "word", "status"),
    [
        (["--declines", "LATER"], "later", 5),
        (["--declines", "later", "--approve", "later"], "later", 5),
        (["--approve", "no"], "no", 0),
    ],
)
def test_a_no_needs_no_value_and_a_marked_one_never_approves(blocker, answered, flags, word, status):
    answered(word)
    options = ("--option", "later", "--option", "no", "--option", "yes")
    needs = ("--input", "id") if "--declines" in flags else ()
    result = blocker("ask", "Is it broken?", *options, *needs, *flags)
    assert (result.status, result.out) == (status, f"{word}\n")


def test_options_come_back_as_they_were_filed(agent):
    options = (Option("go"), Option("deny"), Option("later", declines=True), Option("no", declines=False))
    row = agent.file("Go?", options=options)
    assert (row.options, [each.is_no for each in row.options]) == (options, [False, True, True, False])


@pytest.mark.parametrize(
    ("fault", "path"),
    [(None, ""), (BAD_GATEWAY, "/key"), *[(LOSE_REPLY, p) for p in ("/key", "/claim", "/close")]],
)
def test_ask_reads_a_secret_before_its_claim_and_keeps_no_copy(
    blocker, agent, front, home, answered, fault, path
):
    front.once(fault, path=path)
    answer = answered("done", values={"key": KEY})
    result = blocker(*ASK_FOR_KEY)
    assert (result.status, result.out) == (0, f"{KEY}\n")
    steps = [each.path.rpartition("/")[2] for each in front.requests]
    assert steps.index("key") < steps.index("claim") < steps.index("close")
    assert "hunter2" not in result.err
    assert b"hunter2" not in kept_under(home)
    with pytest.raises(Refused, match="holds no secret"):
        agent.secret(answer.result().id, "key")


def test_only_print_shows_a_secret(blocker, agent, keyed, home):
    number = str(keyed.id)
    assert blocker("wait", number, "--print", "key").out == blocker("wait", number, "--print", "key").out
    assert agent.secret(keyed.id, "key") == agent.wait(keyed.id, 0, secrets=True).secrets["key"] == KEY
    assert json.loads(blocker("wait", number, "--json").ok())["values"] == {"key": None}
    for line in (
        ["wait", number],
        ["list", "--status", "all"],
        ["list", "--status", "all", "--json"],
        ["brief"],
    ):
        result = blocker(*line)
        assert "key" in result.ok() + result.err
        assert "hunter2" not in result.out + result.err
    assert b"hunter2" not in kept_under(home)


def test_a_row_shows_only_the_names_of_its_secrets(agent, keyed, caplog):
    caplog.set_level(logging.DEBUG, "blocker_client")
    row = agent.take(keyed, 0)
    assert (dict(row.secrets), row.status) == ({"key": KEY}, "closed")
    assert "hunter2" not in f"{row} {row.secrets} {row.raw} {vars(row)} {caplog.text}"


def test_wait_does_not_close_over_an_unread_secret(blocker, keyed):
    assert "would wipe its secret" in blocker("wait", str(keyed.id), "--close").failed(1)
    assert blocker("wait", str(keyed.id), "--close", "--print", "key").out == f"{KEY}\n"
    assert "used up" in blocker("wait", str(keyed.id), "--print", "key").failed(4)


def test_a_caller_that_read_the_secret_but_lost_the_claim_does_not_get_it(agent, account, keyed, front):
    def claim_first(request):
        if request.path.endswith("/claim"):
            account.post(f"/blockers/{keyed.id}/claim", {"claim": "another"})

    front.fault = claim_first
    row = agent.take(keyed, 0)
    assert (row.verdict, row.spent_verdict, dict(row.secrets)) == (None, "done", {})
    assert agent.secret(keyed.id, "key") == KEY


def test_another_agent_gets_no_secret(agent, keyed, live):
    with pytest.raises(Refused, match="no such blocker"):
        Client(token=live.agent().token).secret(keyed.id, "key")


@pytest.mark.parametrize("change", ["ciphertext=''", "expires_at='2001-01-01T00:00Z'"])
def test_a_lost_secret_is_asked_for_again(agent, person, keyed, live, meanwhile, change):
    change_secret(live, keyed, change)
    taking = meanwhile(lambda: agent.take(agent.get(keyed.id)))
    person.answers(person.reads(person.sees(1)[0]), "done", values={"key": "second"})
    assert taking.result().secrets["key"] == "second"


def test_a_secret_that_is_replaced_before_the_claim_is_not_the_one_given(agent, person, keyed, live, front):
    def replace_once(request):
        if request.path.endswith("/claim") and not front.seen("/claim"):
            change_secret(live, keyed, "ciphertext=''")
            person.answers(person.reads(person.sees(1)[0]), "done", values={"key": "second"})

    front.fault = replace_once
    assert agent.take(keyed).secrets["key"] == "second"


def test_a_secret_that_was_read_and_has_expired_is_an_error(agent, account, keyed, live):
    agent.secret(keyed.id, "key")
    change_secret(live, keyed, "expires_at='2001-01-01T00:00Z'")
    with pytest.raises(BlockerError, match="has been wiped since"):
        agent.take(keyed, 0)
    assert account.reads(keyed.id).status == "answered"


def test_a_secret_is_printed_though_the_edit_cannot_be_saved(
    blocker, agent, person, meanwhile, tmp_path, home
):
    draft = tmp_path / "draft.md"
    draft.write_text("Mine")

    def change_and_answer():
        (number,) = person.sees(1)
        draft.write_text("Theirs")
        person.answers(number, "done", values={"key": KEY}, body="Edited")

    meanwhile(change_and_answer)
    result = blocker(*ASK_FOR_KEY, "--body", str(draft), "--editable")
    assert (result.status, result.out) == (1, f"{KEY}\n")
    assert b"hunter2" not in kept_under(home) + result.err.encode()


def test_a_decline_that_is_no_no_goes_to_one_caller(agent, person):
    row = agent.file("Decline the invoice?", exact=True, options=[Option("decline", declines=False), "pay"])
    person.answers(row.id, "decline")
    assert [agent.take(row, 0).verdict for _ in range(2)] == ["decline", None]


def test_a_no_by_default_can_still_say_that_the_obstacle_is_gone(agent, person):
    row = agent.file("Is it still down?", options=["yes", Option("no", fixes=True)])
    person.answers(row.id, "no")
    assert agent.get(row.id).fixed


def test_the_brief_prints_an_edit_with_its_own_line_ends(blocker, agent, person):
    row = agent.file("Send it", body="a\r\nb\r\n", editable=True)
    person.answers(row.id, "done", body="a\r\n\fc\r\n")
    assert "```\na\r\n\fc\r\n\n```" in blocker("brief").out
