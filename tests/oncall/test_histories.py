"""Random histories, checked against an account of each row that the test keeps for itself.

Each is a shuffle of the same steps. PAGING_HISTORIES=200 runs more of them.
"""

import os
import random
from collections import defaultdict
from datetime import timedelta

import pytest

from inbox.blockers.actions.answering import undo_answer
from inbox.core.vocabulary import Route
from inbox.models import Blocker
from inbox.oncall.actions.paging import acknowledge
from inbox.triage import actions
from tests.oncall.conftest import listed

ABOUT_A_ROW = ["file", "file urgent", "revise", "lower", "snooze", "ack", "answer", "undo", "withdraw"]
MISHAPS = ["restart", "stop", "start", "lose a text", "outage"]
WAITS = {"wait": 1, "wait a while": 601, "wait for escalation": 3 * 86400, "jump": 120 * 86400}
STEPS = [*ABOUT_A_ROW, *MISHAPS, *WAITS, *["file urgent", "wait", "wait a while"] * 3]


class Story:
    def __init__(self, *, agent, people, phones, clock, http, die_while_sending):
        self.agent, self.people, self.phones, self.clock, self.http = agent, people, phones, clock, http
        self.die_while_sending = die_while_sending
        self.ids, self.open, self.urgent, self.acked, self.answered = {}, set(), set(), set(), set()
        self.texts, self.lost, self.times, self.stopped = [], [], defaultdict(list), set()

    def play(self, step, which):
        person = self.people[which % 2]
        if step in WAITS:
            self.clock.advance(seconds=WAITS[step])
        elif step in ABOUT_A_ROW:
            self.change_row(step, which, person)
        elif step == "restart":
            self.die_while_sending()
        elif step in ("stop", "start"):
            person.texts(step)
            (self.stopped.add if step == "stop" else self.stopped.discard)(person.number)
        elif step == "outage":
            self.phones.fail(status=503, times=3)
        elif self.texts:
            self.lost.append(self.texts[-1])
            self.phones.report(self.http, self.texts[-1], "undelivered", 30003)
        self.check_new_texts()

    def change_row(self, step, key, person):
        row, how = self.ids.get(key), {"by": person.model, "via": Route.WEB}
        if step.startswith("file"):
            urgent = step == "file urgent"
            filed = self.agent.files(f"Matter {key}", key=str(key), urgent=urgent, impact="CRITICAL")
            self.ids[key] = filed.id
            self.answered.discard(filed.id)  # A repeat collects the answer.
            if filed.status == "open":
                self.open.add(filed.id)
                self.urgent |= {filed.id} if urgent else set()
        elif step == "undo" and row in self.answered:
            undo_answer(blocker_id=row, **how)
            self.open.add(row)
            self.answered.remove(row)
            self.acked.discard(row)
        elif row in self.open:
            self.change_open_row(step, row, person, how)

    def change_open_row(self, step, row, person, how):
        if step == "revise":
            self.agent.edits(row, action=f"Matter {row}, as of text {len(self.texts)}")
        elif step == "lower":
            self.agent.edits(row, urgent=False)
            self.urgent.discard(row)
        elif step == "snooze":
            actions.snooze(blocker_id=row, duration=timedelta(hours=4), **how)
        elif step == "ack" and row in self.urgent:
            acknowledge(blocker_id=row, **how)
            self.acked.add(row)
        elif step == "answer":
            person.answers(person.reads(row), "done")
            self.open.remove(row)
            self.answered.add(row)
        elif step == "withdraw":
            self.agent.closes(row)
            self.open.remove(row)

    @property
    def needing_someone(self):
        return (self.open & self.urgent) - self.acked

    def check_new_texts(self):
        for text in self.phones.take():
            assert set(listed([text])) <= self.needing_someone
            assert text.to not in self.stopped
            self.texts.append(text)
            self.times[text.to].append(self.clock.now)
            assert sum(self.clock.now - at < timedelta(minutes=15) for at in self.times[text.to]) <= 5

    def end(self):
        self.phones.recover()
        for _ in range(2):
            self.clock.advance(seconds=61)
            self.check_new_texts()
        reached = listed(text for text in self.texts if text not in self.lost)
        for row in Blocker.objects.filter(pk__in=self.needing_someone):
            shown_as_unpaged = row.page_state == "not_paged" and row.page_note.startswith("Nobody was paged.")
            assert shown_as_unpaged or (row.pk in reached and row.page_state in ("paging", "unanswered"))


@pytest.mark.parametrize("seed", range(int(os.environ.get("PAGING_HISTORIES", "3"))))
def test_only_rows_that_need_someone_page_and_each_reaches_someone_or_says_so(
    seed, agent, ana, bob, phones, clock, http, die_while_sending
):
    story = Story(
        agent=agent,
        people=[ana, bob],
        phones=phones,
        clock=clock,
        http=http,
        die_while_sending=die_while_sending,
    )
    chance = random.Random(seed)
    for step in chance.sample(STEPS * 2, k=2 * len(STEPS)):
        story.play(step, chance.randrange(3))
    story.end()
