import subprocess
import sys
from datetime import UTC

import pytest
from PIL import Image

from inbox.models import Blocker, Message
from inbox.operations.demo import fill_with_examples
from inbox.reports.queries.insights import gather
from tests.support.live import ROOT, clean_environment
from tests.support.services import installed


def test_the_demo_has_something_on_every_page_and_sends_nothing(root, admin, clock):
    fill_with_examples()
    rows = admin.lists()
    clock.advance(hours=12)

    assert [row.id for row in admin.lists()] == [row.id for row in rows]
    assert len(rows) == 13
    marks = ("urgent", "escalated_at", "depends_on", "thin", "repeats")
    for mark in (*marks, "editable", "links", "attachments", "inputs", "messages", "assignee"):
        assert any(row[mark] for row in rows), mark
    assert len([row for row in rows if row.key == "release-freeze"]) == 3
    assert not Message.objects.exists()
    assert not Blocker.objects.filter(closed_at__gt=clock.ago(hours=12)).exists()
    found = gather(days=30, now=clock.now, zone=UTC)
    assert found.answers > 50
    assert (len(found.items), len(found.causes), len(found.questions)) == (5, 5, 3)
    assert (len(found.offers), found.standing_uses) == (1, 3)
    for path, said in {
        "/": "1 of 2 ben approved",
        "/decisions": "Reversed",
        "/standing": "3 uses",
        "/rota": "ben",
        "/agents": "report-writer",
        "/history": "Sent back",
    }.items():
        assert said in root.reads(path)


@pytest.mark.slow
def test_the_script_photographs_a_real_demo_which_leaves_the_real_data_folder_alone(tmp_path):
    installed("chromium", "chromium-browser", "google-chrome", package="chromium")
    picture, scratch = tmp_path / "table.png", tmp_path / "t"
    scratch.mkdir()
    command = [sys.executable, ROOT / "scripts" / "screenshot.py", picture]

    subprocess.run(command, env=clean_environment(XDG_DATA_HOME=scratch), check=True, timeout=120)

    with Image.open(picture) as image:
        assert image.size == (2160, 2250)
    assert 30_000 < picture.stat().st_size < 300_000
    assert list(scratch.iterdir()) == []
