"""A file and a ledger as the released client wrote them, with the blockers that their markers name.

That client left an approval of $15 beside "Pay the courier" when its notes became $9,000.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

from blocker_client import Client, state
from tests.support.live import LiveInbox

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def live(tmp_path):
    """An inbox of its own, since markers hold the blockers' numbers."""
    with LiveInbox(tmp_path / "inbox") as inbox:
        yield inbox


@pytest.mark.parametrize("ledger", ["kept", "lost"])
def test_an_upgrade_keeps_every_row_and_every_rightful_answer(live, bot, file, blockers, ledger):
    noor = live.person("noor")
    for stored in json.loads((RELEASED / "blockers.json").read_bytes()):
        row = bot.files(
            **{name: stored[name] for name in ("action", "impact", "options", "missing", "recommended")}
        )
        if stored["verdict"]:
            noor.answers(row, stored["verdict"])
        if stored["status"] == "closed":
            bot.closes(row)
        times = {name: stored[name] for name in ("created_at", "answered_at")}
        live.python(
            f"from inbox.models import Blocker; Blocker.objects.filter(pk={row.id}).update(**{times})"
        )
    before = [row.status for row in blockers()]
    file.write((RELEASED / "STATE.md").read_bytes())
    if ledger == "kept":
        path = Path(Client().settings.agent_path("sync", f"{state.digest(str(file.path.resolve()))}.json"))
        path.parent.mkdir(parents=True)
        shutil.copy(RELEASED / "ledger.json", path)

    rows = file.sync_twice().rows

    assert [(row["id"], row["verdict"]) for row in rows[:7]] == [
        (1, None),
        (2, "approve"),
        (3, None),
        (4, "approve"),
        (8, None),
        (6, "approve"),
        (7, "red"),
    ]
    assert [row.status for row in blockers()] == [*before, "open"]
    assert "answered" not in file.line("$9,000")
    assert blockers()[2].missing == "Notes: To 50\nArea: Billing"


def test_what_the_released_client_misread_and_filed_stays_filed_once(live, bot, file, blockers):
    """Its rows stand in a legend, in a record, on groups' headings and behind a time."""
    misread, noor = RELEASED / "misread", live.person("noor")
    times = {}
    for stored in json.loads((misread / "blockers.json").read_bytes()):
        created = stored.pop("created_at")
        times[bot.files(**stored).id] = created
    live.python(
        "from inbox.models import Blocker; "
        f"[Blocker.objects.filter(pk=pk).update(created_at=at) for pk, at in {times}.items()]"
    )
    for row in blockers()[::2] + blockers()[1::2][-1:]:
        noor.answers(row, "done")
    before = [(row.id, row.action, row.status, row.revision) for row in blockers()]
    text = (misread / "STATE.md").read_text()
    path = Path(Client().settings.agent_path("sync", f"{state.digest(str(file.path.resolve()))}.json"))
    path.parent.mkdir(parents=True)

    for lost in ("nothing", "ledger", "stamps"):
        shutil.copy(misread / "ledger.json", path)
        if lost == "ledger":
            path.unlink()
        file.write(re.sub(r" \[inbox:.*|#\d+ open <.*>", "", text) if lost == "stamps" else text)
        assert [row["id"] for row in file.sync_twice().rows] == list(times), lost
        assert [(row.id, row.action, row.status, row.revision) for row in blockers()] == before, lost

    file.delete("late by a day")
    assert [change["status"] for change in file.sync_twice().changes] == ["closed"]
