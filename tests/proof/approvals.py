"""A random walk of agents, a person and an operator, which checks every approval that reaches a caller.

Each answer has a note of its own, which tells what the person saw. So the check needs no digest, and trusts
nothing that the inbox or the client works out.
"""

import random
import re
import subprocess
from collections import Counter

from django.db import connection

from blocker_client import Client, Refused
from blocker_client.statefile.sync import sync_file
from inbox.blockers.actions.answering import undo_answer
from inbox.core.errors import Conflict
from inbox.core.vocabulary import Route
from tests.client.front import HANG_UP, LOSE_REPLY
from tests.support.live import COMMAND, clean_environment

ACTIONS = (
    ("Restore the database to 03:00:00", "Restore the database to 09:30:00"),
    ("Refund payment attempt 88412", "Refund payment attempt 90077", "Refund payment attempt 7"),
    ("Delete /srv/Backup", "Delete /srv/backup", "Delete  /srv/backup"),
)
VARIANTS = {
    "missing": (None, "refund 20 USD", "refund 2,000 USD", "Refund 20 USD"),
    "kind": (None, "policy"),
    "item": (None, "SHOP-1"),
    "options": (None, ("approve", "hold"), ("hold", "approve")),
    # The long ones differ only past what a row keeps of them, and in white space.
    "body": (None, "rm -r a/b", "rm -r a/ b", *(f"{'Dear Ana, ' * 30}{end}" for end in ("20\n", "20\r\n"))),
    "editable": (None, True, False),
    "inputs": (None, ("id",), ({"name": "id", "type": "secret"},), ({"name": "id", "label": "Test id"},)),
}
FILE_OPTIONS = ("approve", "hold")
_STAMPED = re.compile(r"answered: approve\b.*note: (answer-\d+)")


def as_read(fields):
    """All that a person decides on, from a filing or a row."""
    options = fields.get("options") or ("done", "decline")
    texts = [
        " ".join((fields.get(name) or "").split()) for name in ("action", "item", "missing", "recommended")
    ]
    words = tuple(each if isinstance(each, str) else each["word"] for each in options)
    inputs = [{"name": each} if isinstance(each, str) else each for each in fields.get("inputs") or ()]
    asked = [(each["name"], each.get("label", each["name"]), each.get("type", "text")) for each in inputs]
    body = fields.get("body") and (fields["body"], bool(fields.get("editable")))
    return fields.get("kind") or "other", *texts, words, body, asked


def asks_for_approval(fields):
    return any(fields.get(name) for name in ("kind", "options", "body", "inputs"))


class Walk:
    def __init__(self, *, seed, agent, person, front, folder):
        self.dice = random.Random(seed)
        self.person, self.front, self.folder = person, front, folder
        self.agent, self.file_agent = agent, agent.as_instance("file")
        self.clients = [self._client(name, instance="") for name in ("one", "two")]
        self.file_client = self._client("one", instance="file")
        self.asked = [self._fresh_question()]
        self.replays = {}
        self.pending = []  # (client, what it sent, its row), to take up later
        self.seen = {}  # by note: the row as the person saw it
        self.typed = {}  # by note: the values and the edit that went with it
        self.takers = {}  # by note: the state folder that took it
        self.forgotten = set()  # notes whose claim a restore has wiped out
        self.standing = set()  # notes that were given to stand
        self.taken_at_backup = None
        self.file_row = None
        self.happened = Counter()

    def run(self, steps):
        weights = {
            self.ask: 10,
            self.file_and_wait: 4,
            self.replay: 3,
            self.ask_in_an_outage: 2,
            self.take: 8,
            self.answer: 12,
            self.edit: 3,
            self.let_it_stand: 2,
            self.undo: 1,
            self.check: 2,
            self.withdraw: 2,
            self.edit_the_file: 3,
            self.sync: 4,
            self.answer_the_file: 2,
        }
        for step in range(steps):
            if step == steps // 3:
                self.back_up()
            elif step == steps // 2:
                self.restore()
            self.dice.choices([*weights], [*weights.values()])[0]()

    # Agents

    def ask(self, **more):
        client, sent = self.dice.choice(self.clients), self._question()
        if "idempotency_key" not in more and self.dice.random() < 0.3:
            more["idempotency_key"] = f"run-{len(self.replays)}"
            self.replays[more["idempotency_key"]] = sent
        if not sent.get("options") and self.dice.random() < 0.5:
            more["check"] = "false"
        self._got(client, sent, client.ask(**sent, **more, timeout=0))

    def replay(self):
        if self.replays:
            client, key = self.dice.choice(self.clients), self.dice.choice([*self.replays][-4:])
            self._got(
                client, self.replays[key], client.ask(**self.replays[key], idempotency_key=key, timeout=0)
            )

    def ask_in_an_outage(self):
        client, sent = self.dice.choice(self.clients), self._question()
        self.front.fault = self.dice.choice([HANG_UP, LOSE_REPLY])
        row = client.ask(**sent, timeout=0)
        self.front.come_back()
        self.happened["spooled"] += row.spooled
        self._got(client, sent, row)

    def file_and_wait(self):
        """As a script does it: the second command knows only the number, and the state folder."""
        name, sent = f"script-{self.dice.random()}", self._question()
        row = self._client(name, instance="").file(**sent)
        for _ in range(self.dice.randrange(3)):
            self.dice.choice([self.ask, self.edit, self.answer])()
        self.answer(row.id)
        if asks_for_approval(sent):
            self._check(sent, self._client(name, instance="").wait(row.id, 0, secrets=True))

    def take(self):
        if self.pending:
            client, sent, row = self.pending.pop(self.dice.randrange(len(self.pending)))
            try:
                self._got(client, sent, client.take(row, 0))
            except Refused as refusal:
                if refusal.status != 404:
                    raise
                self.happened["lost in a restore"] += 1

    def edit(self):
        agent = self.dice.choice([self.agent, self.agent, self.file_agent])
        if row := self._any_row(agent, "open"):
            # Parts that the state file has a cell for.
            part = self.dice.choice(["action", "missing", *([] if agent is self.file_agent else VARIANTS)])
            value = (
                self._other_action(row.action) if part == "action" else self.dice.choice(VARIANTS[part][1:])
            )
            # With other options, the inputs have to say anew which word they are for.
            inputs = [{**each, "for": []} for each in row.inputs]
            agent.edits(row, **{"inputs": inputs, part: value})

    def check(self):
        if row := self._any_row(self.agent, "open,answered"):
            after = self.agent.checks(row, passed=self.dice.random() < 0.2)
            self.happened["reopened"] += (row.status, after.status) == ("answered", "open")

    def withdraw(self):
        if row := self._any_row(self.agent, "open,answered"):
            self.agent.closes(row)

    # The state file

    def edit_the_file(self):
        action = self._other_action(self.file_row[0] if self.file_row else ACTIONS[2][0])
        notes = self.dice.choice(VARIANTS["missing"][1:])
        path = self.folder / "STATE.md"
        if self.file_row is None:
            self.file_row = action, notes
            path.write_text(
                "## Human action queue\n\n| Action | Notes | Options |\n|---|---|---|\n"
                f"| {action} | {notes} | {', '.join(FILE_OPTIONS)} |\n"
            )
            return
        lines = path.read_text().splitlines()
        cells = lines[4].split("|")
        at, text = self.dice.choice([(1, action), (2, notes), (2, notes)])
        cells[at] = f" {text} "
        lines[4] = "|".join(cells)
        path.write_text("\n".join(lines) + "\n")

    def sync(self):
        if self.file_row is None:
            return
        path = self.folder / "STATE.md"
        assert sync_file(self.file_client, str(path)).failure is None
        for line in path.read_text().splitlines():
            if stamped := _STAMPED.search(line):
                action, notes = (cell.strip() for cell in line.split("|")[1:3])
                # Beside a row that sync has added, `missing` stands in the stamp.
                notes = f"Notes: {notes}" if notes else "".join(re.findall(r"; missing: ([^;]+);", line))
                stated = {"action": action, "missing": notes, "options": FILE_OPTIONS}
                assert as_read(self.seen[stamped[1]]) == as_read(stated), (
                    line,
                    as_read(self.seen[stamped[1]]),
                )
                self.happened["stamped"] += 1

    def answer_the_file(self):
        if row := self._any_row(self.file_agent, "open"):
            self.answer(row.id)

    # The person

    def answer(self, blocker_id=None, *, standing=False):
        """They read the row, and the agent may change it before they answer."""
        chosen = blocker_id or self._any_row(self.agent, "open")
        if not chosen or (row := self.person.reads(chosen)).status != "open":
            return
        if self.dice.random() < 0.3:
            self.dice.choice([self.ask, self.edit])()
        note, words = f"answer-{len(self.seen)}", [option["word"] for option in row.options]
        self.seen[note] = row
        word = self.dice.choice([*words, *[word for word in words if word in ("approve", "done")] * 6])
        typed = self.typed[note] = {
            "values": {each["name"]: f"0{note}" for each in row.inputs if word in each["for"]},
            "body": f"{row.body}\r\n{note} " if row.editable and self.dice.random() < 0.7 else None,
        }
        if standing and word == "approve" and not row.inputs and not typed["body"]:
            typed["standing"] = "1d"
            self.standing.add(note)
        reply = self.person.post(
            f"/blockers/{row.id}/verdict", {"verdict": word, "note": note, "revision": row.revision, **typed}
        )
        assert reply.status_code in (200, 409), reply.text
        self.happened["stale"] += reply.status_code == 409

    def let_it_stand(self):
        """The question is then asked again, and so are others that differ from it in one part."""
        sent = self._question() | {"options": FILE_OPTIONS, "inputs": None, "editable": None}
        self.asked.append(sent)
        self.answer(self.clients[0].file(**sent).id, standing=True)
        for client in self.clients:
            self._got(client, sent, client.ask(**sent, timeout=0))

    def undo(self):
        if row := self._any_row(self.dice.choice([self.agent, self.file_agent]), "answered"):
            try:
                undo_answer(blocker_id=row.id, by=self.person.model, via=Route.WEB)
                self.happened["undone"] += 1
            except Conflict:
                self.happened["too late to undo"] += 1

    # The operator

    def back_up(self):
        self._command("backup", self.folder / "backup")
        self.taken_at_backup = set(self.takers)

    def restore(self):
        """As into a new database, which has no count of its own to carry on from."""
        with connection.cursor() as cursor:
            if connection.vendor == "sqlite":
                cursor.execute("DELETE FROM sqlite_sequence WHERE name = 'inbox_blocker'")
            else:
                cursor.execute("ALTER TABLE inbox_blocker ALTER id RESTART")
        self._command("restore", "--overwrite", self.folder / "backup")
        self.forgotten = set(self.takers) - self.taken_at_backup

    def _command(self, *arguments):
        scheme = "sqlite:///" if connection.vendor == "sqlite" else "postgres://{USER}@{HOST}:{PORT}/"
        url = (scheme + "{NAME}").format(**connection.settings_dict)
        settings = clean_environment(INBOX_DATABASE_URL=url, INBOX_DATA_DIR=self.folder / "data")
        subprocess.run([*COMMAND, *arguments], env=settings, check=True)

    # The promise

    def _got(self, client, sent, row):
        if row.status in ("open", "spooled"):
            self.pending.append((client, sent, row))
        elif self._check(sent, row):
            folder = client.settings.state_dir
            # After a restore, only the state folder that took an answer can know that it was taken.
            answer = f"{row.note}, standing for #{row.id}" if row.standing else row.note
            is_excused = answer in self.forgotten and self.takers[answer] != folder
            assert answer not in self.takers or is_excused, f"{answer} on #{row.id} was taken twice"
            self.forgotten.discard(answer)
            self.takers[answer] = folder

    def _check(self, sent, row):
        """Whether the caller was handed an approval."""
        if row.verdict not in ("approve", "done"):
            self.happened["withheld"] += row.spent_verdict in ("approve", "done")
            assert row.verdict or not (row.values or row.secrets or row.edited_body or row.approved_body)
            return False
        seen = self.seen[row.note]
        assert as_read(seen) == as_read(sent), f"#{row.id} was approved as another question"
        assert seen.get("digest") == row.raw.get("digest")
        assert row.note in self.standing if row.standing else row.id == seen.id
        typed = self.typed[row.note]
        assert {**row.values, **row.secrets} == typed["values"]
        assert row.approved_body == (typed["body"] or sent.get("body"))
        came = {
            "approved": True,
            "body": row.body,
            "edit": row.edited,
            "standing": row.standing,
            "value": row.values,
            "secret": row.secrets,
        }
        self.happened.update(what for what in came if came[what])
        return True

    def _question(self):
        """Mostly a recent one, or one that differs from it in a single part, so that filings collide."""
        sent, chance = dict(self.dice.choice(self.asked[-3:])), self.dice.random()
        if chance < 0.08:
            sent = self._fresh_question()
        elif chance < 0.3:
            sent["action"] = self._other_action(sent["action"])
        elif chance < 0.55:
            part = self.dice.choice(["missing", *VARIANTS])
            sent[part] = self.dice.choice(VARIANTS[part])
        elif chance < 0.65:
            sent["key"] = self.dice.choice([None, "deploy"])
        sent["recommended"] = self.dice.choice([None] * 8 + ["approve", "hold"]) if sent["options"] else None
        self.asked.append(sent)
        return sent

    def _fresh_question(self):
        parts = {name: self.dice.choice(values) for name, values in VARIANTS.items()}
        action = self.dice.choice(self.dice.choice(ACTIONS))
        return {"action": action, "key": self.dice.choice([None, "deploy"]), **parts}

    def _other_action(self, action):
        return self.dice.choice(next(family for family in ACTIONS if action[:6] == family[0][:6]))

    def _any_row(self, agent, status):
        """Read by the person, which collects nothing."""
        rows = [row for row in self.person.lists(status=status, limit=200) if row.agent == agent.name]
        return self.dice.choice(sorted(rows, key=lambda row: row.id)[-3:]) if rows else None

    def _client(self, name, *, instance):
        return Client(
            self.front.url, self.agent.token, instance=instance, state_dir=self.folder / name, retries=0
        )
