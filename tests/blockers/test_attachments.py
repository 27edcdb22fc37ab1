from datetime import timedelta

import pytest
from PIL import Image

from inbox.models import Attachment
from tests.support.callers import problem
from tests.support.pictures import picture_bytes

PNG = picture_bytes()
MEGABYTE = 1024 * 1024


def padded(colour, size):
    return picture_bytes(colour).ljust(size, b"\0")


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_a_picture_is_stored_once_as_what_its_bytes_are(agent, kind):
    content = picture_bytes(kind=kind)
    reply = agent.post("/attachments", content=content, headers={"Content-Type": "text/html"})
    assert (reply.status_code, reply.json()) == (201, {"id": agent.uploads(content)})
    stored = Attachment.objects.get()
    assert (stored.media_type, bytes(stored.content)) == (f"image/{kind.lower()}", content)


@pytest.mark.parametrize(
    ("make", "status", "cause"),
    [
        (lambda: b"", 422, "not a whole PNG"),
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", 422, "not a whole PNG"),
        (lambda: picture_bytes(kind="GIF"), 422, "not a whole PNG"),
        (lambda: PNG[:60], 422, "not a whole PNG"),
        (lambda: picture_bytes(0, mode="1", size=(5001, 5000)), 422, "pixels"),
        (lambda: picture_bytes(0, mode="1", size=(14_000, 14_000)), 422, "pixels"),
        (lambda: picture_bytes(save_all=True, append_images=[Image.new("RGB", (64, 36))]), 422, "animated"),
        (lambda: padded("red", 5 * MEGABYTE + 1), 413, "over 5 MB"),
    ],
)
def test_what_is_no_picture_or_is_too_large_is_refused(agent, make, status, cause):
    reply = agent.post("/attachments", content=make())
    assert problem(reply) == (status, "attachment")
    assert cause in reply.json()["detail"]
    assert not Attachment.objects.exists()


def test_the_real_server_takes_five_megabytes_and_no_more(live):
    agent = live.agent()
    replies = [agent.post("/attachments", content=padded("red", 5 * MEGABYTE + more)) for more in (0, 1)]
    assert [problem(reply) for reply in replies] == [(201, None), (413, "attachment")]


def test_another_agents_upload_is_refused_as_if_it_were_none(agent, new_agent):
    theirs = new_agent("other").uploads(PNG)
    reply = agent.post("/blockers", {"action": "Look", "attachments": [theirs]})
    assert (problem(reply), agent.lists()) == ((422, "attachments"), [])
    assert agent.uploads(PNG) != theirs


def test_each_agent_has_a_quota_for_a_day(agent, new_agent, configure, clock):
    configure(upload_mb_per_agent_per_day=1)
    first, second = padded("red", 600_000), padded("blue", 600_000)
    assert agent.uploads(first) == agent.uploads(first)
    assert problem(agent.post("/attachments", content=second)) == (429, "attachment")
    new_agent("other").uploads(second)
    clock.skip(hours=25)
    agent.uploads(second)


def test_another_picture_is_another_question_even_on_a_task(agent):
    one, two = (agent.uploads(picture_bytes(colour)) for colour in ("red", "blue"))
    rows = [agent.files("Is this right?", attachments=[picture]) for picture in (one, one, two)]
    assert rows[0].id == rows[1].id != rows[2].id


def test_an_unused_upload_goes_after_a_day_and_a_used_one_with_its_last_row(agent, clock, configure):
    configure(prune_evidence_after=timedelta(days=30))
    used, _ = agent.uploads(PNG), agent.uploads(picture_bytes("red"))
    rows = [agent.files(action, attachments=[used]) for action in ("Look", "Look again")]
    for row in rows:
        clock.advance(days=31)
        assert list(Attachment.objects.values_list("pk", flat=True)) == [used]
        agent.closes(row)
    clock.advance(days=31)
    assert not Attachment.objects.exists()
