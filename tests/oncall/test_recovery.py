"""An open, unacknowledged urgent row that has reached nobody is paged whenever anyone becomes reachable."""

import os
import random
from datetime import timedelta

import pytest

from inbox.core.errors import Conflict
from inbox.core.vocabulary import Route
from inbox.models import Blocker, Message, Text
from inbox.oncall.actions.paging import page_again
from inbox.oncall.actions.phones import set_number
from inbox.oncall.actions.rota import add_override, add_to_rota
from tests.oncall.conftest import listed, standing
from tests.support.fake_twilio import AUTH_TOKEN

OBSTACLES = ["phone off", "landline", "opted out", "wrong token", "no balance", "bot blocked"]
REMEDIES = ["joins", "override", "links chat", "own remedy"]
CASES = [(obstacle, remedy) for obstacle in OBSTACLES for remedy in REMEDIES]


@pytest.mark.once
@pytest.mark.parametrize("seed", range(int(os.environ.get("PAGING_HISTORIES", len(CASES)))))
def test_a_row_that_reached_nobody_is_paged_as_soon_as_someone_can_be(
    seed, agent, new_person, on_call, phones, telegram, clock, configure, http
):
    """Each pair of obstacle and remedy, after a seeded stretch of filings and waits."""
    (obstacle, remedy), chance = CASES[seed % len(CASES)], random.Random(seed)
    ana = telegram.link(new_person("ana")) if obstacle == "bot blocked" else on_call("ana")
    if obstacle == "bot blocked":
        telegram.closed_places.add(ana.chat_id)
        add_to_rota(person=ana.model, via=Route.COMMAND)
    elif obstacle == "wrong token":
        configure(twilio_auth_token="wrong")
    elif obstacle == "opted out":
        ana.texts("STOP")
    elif obstacle != "phone off":
        phones.fail({"landline": 21614, "no balance": 20003}[obstacle], to=ana.number)

    def run(**duration):
        clock.advance(**duration)
        for text in phones.take():
            phones.report(http, text, "undelivered", 30003)
        clock.tick()

    rows = []
    for step in ["file", *chance.choices(["file", 31, 400, 4000, 90_000], k=5), 31, 31, 901]:
        rows += (
            [agent.files(f"Matter {len(rows)}", key=str(len(rows)), urgent=True)] if step == "file" else []
        )
        run(seconds=1 if step == "file" else step)
    assert {standing(row)[0] for row in rows} == {"not_paged"}
    if len(rows) > 1:
        agent.edits(rows.pop(), urgent=False)

    if remedy == "links chat":
        add_to_rota(person=telegram.link(new_person("bo")).model, via=Route.COMMAND)
    elif remedy != "own remedy":
        configure(twilio_auth_token=AUTH_TOKEN)
        bo = on_call("bo", rota=remedy == "joins")
        if remedy == "override":
            until = clock.now + timedelta(days=1)
            add_override(person=bo.model, starts_at=clock.now, ends_at=until, by=bo.model, via=Route.WEB)
    elif obstacle == "bot blocked":
        telegram.closed_places.clear()
        telegram.write(ana.chat_id, "/start")
    elif obstacle == "wrong token":
        configure(twilio_auth_token=AUTH_TOKEN)
    elif obstacle == "landline":
        set_number(person=ana.model, typed="+12025550199", via=Route.COMMAND)
    elif obstacle == "no balance":
        phones.recover()
        clock.skip(days=1)  # Nothing tells the inbox of this one.
    else:
        ana.texts("START")
    for _ in range(3):
        clock.advance(seconds=1)
    phones.take()
    went_out = Text.objects.filter(fate__in=Text.WENT_OUT, purpose=Text.PAGE)
    assert set(went_out.values_list("pages__chain__blocker", flat=True)) == {row.id for row in rows}
    assert {standing(row)[0] for row in rows} == {"paging"}


@pytest.mark.once
@pytest.mark.parametrize("code", [30003, 21408, 30034])
def test_texts_that_keep_failing_grow_rare_and_so_do_their_notices(
    ana, urgent, phones, clock, http, notices, code
):
    urgent()
    count = 0
    for _ in range(3 * 24 * 2):
        for text in phones.take():
            phones.report(http, text, "undelivered", code)
            count += 1
        clock.advance(minutes=30)
    phones.take()
    assert 6 <= count <= 14
    assert Message.objects.filter(purpose="not_paged").count() <= 3


def test_a_person_can_page_again_as_often_as_the_limit_on_texts_allows(ana, urgent, phones, clock):
    row = urgent()
    how = {"blocker_id": row.id, "by": ana.model, "via": Route.WEB}
    for _ in range(3):
        with pytest.raises(Conflict, match="Paged ana"):
            page_again(**how)
        clock.run(minutes=20, step=timedelta(minutes=10))
        assert (listed(phones.take()), standing(row)[0]) == ([row.id] * 2, "unanswered")
        page_again(**how)
        clock.tick()
    assert (len(phones.take()), Blocker.objects.get().chains.filter(live=True).count()) == (1, 1)


def test_paging_again_is_refused_while_it_could_reach_nobody(ana, urgent, phones, clock):
    how = {"by": ana.model, "via": Route.WEB}
    rows = [urgent(f"Matter {letter}") for letter in "ABCDEF"]
    assert len(phones.take()) == 5
    with pytest.raises(Conflict, match="limit of pages for another 14 minutes"):
        page_again(blocker_id=rows[-1].id, **how)
    ana.texts("STOP")
    with pytest.raises(Conflict, match="nobody can be reached"):
        page_again(blocker_id=rows[-1].id, **how)
