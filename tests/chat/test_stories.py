"""Both doors on real processes: file, message, press, and the waiting agent gets the word."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.proof.stack import MODES, Stack
from tests.support.fake_chat import zone_in_daytime
from tests.support.fake_slack import APP_TOKEN, BOT_TOKEN, FakeSlack
from tests.support.fake_telegram import TOKEN, FakeTelegram
from tests.support.processes import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=MODES)
def story(request, tmp_path_factory):
    postgres = request.getfixturevalue("postgres") if request.param == "celery" else None
    with FakeSlack() as slack, FakeTelegram() as telegram:
        settings = slack.settings | telegram.settings | {"INBOX_TIME_ZONE": zone_in_daytime()}
        copies = 2 if postgres else 1
        with Stack(
            tmp_path_factory.mktemp("chat"), postgres=postgres, copies=copies, on_call=0, **settings
        ) as stack:
            slack.user, telegram.user = next(slack.user_ids), next(telegram.user_ids)
            stack.person("ana", "--slack", slack.user, "--telegram", telegram.user, "--on-call")
            eventually(lambda: slack.is_heard and telegram.is_heard, what="the inbox listens")
            yield stack, {"slack": slack, "telegram": telegram}


@pytest.mark.parametrize("door", ["slack", "telegram"])
def test_a_press_reaches_the_waiting_agent_and_both_messages_say_so(story, door):
    stack, doors = story
    agent, chat = stack.agent(), doors[door]
    row = agent.files(f"Ship it by {door}?", options=["ship", "hold"], urgent=door == "telegram")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(agent.reads, row, wait=50)
        chat.press(chat.user, [each.wait_for(row.action) for each in (*doors.values(), chat)][-1], "ship")
        assert (waiting.result().verdict, waiting.result().answered_by) == ("ship", "ana")
    for each in doors.values():
        each.wait_for(f'#{row.id} was answered "ship" by ana')
        assert sum(row.action in message.text for message in each.messages) == 1
    assert (doors["telegram"].conflicts, len(doors["slack"].sockets), stack.twilio.texts) == (0, 1, [])


def test_a_form_works_after_slack_has_changed_the_socket_and_after_it_broke(story):
    stack, slack = story[0], story[1]["slack"]
    agent = stack.agent()
    row = agent.files("Give the price id", inputs=[{"name": "id", "label": "Price id"}])
    message = slack.wait_for(row.action)
    for lose in (slack.recycle_socket, lambda: slack.sockets[0].close()):
        [old] = slack.sockets
        lose()
        eventually(lambda old=old: slack.sockets and old not in slack.sockets, what="a new socket")
    slack.press(slack.user, message, "done")
    assert "required" in slack.submit(slack.user, " ")
    assert slack.submit(slack.user, "price_007", "Live mode") == ""
    assert (agent.reads(row)["values"], agent.reads(row).note) == ({"id": "price_007"}, "Live mode")


def test_the_doctor_is_content_and_the_logs_hold_no_token(story):
    stack, _ = story
    said = stack.run("doctor").stdout
    assert said.count("@inbox_bot answers and listens") == 2
    everything = said + "".join(process.output for process in stack.processes)
    assert not any(token in everything for token in (TOKEN.partition(":")[2], BOT_TOKEN, APP_TOKEN))
    assert stack.tracebacks() == []
