"""The write-back keeps the file's shape, and every byte outside the queue."""

import codecs
import json
import os
import stat
from difflib import SequenceMatcher

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from blocker_client import Row
from blocker_client.statefile import changes
from blocker_client.statefile.matching import Link
from blocker_client.statefile.reader import read_queue
from blocker_client.statefile.source import Source
from blocker_client.statefile.writeback import Addition, Draft
from tests.client.statefile.reading import HEADING, SAMPLES, queue_of

READABLE = [path for path in sorted(SAMPLES.glob("*.md")) if "error" not in path.name]
MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SHAPES = [
    "| Action | Impact |\n|---|---|\n| Sign | HIGH |\n| ~~Pay~~ | LOW |",
    "Action | Impact\n--- | ---\nSign | HIGH",
    "| Action | Impact | Filed |\n|---|---|---|\n| Sign `it |\n| Pick a | b | HIGH | 2026-01-01 |",
    "- [ ] Sign the lease,\n      both copies\n  - step one",
    "8. Sign\n9. Pay",
    "### Sign the lease ###\n- **Impact:** high\n\nSoon.",
    "- None",
    "None yet.\n\n---",
    "None. We are between releases.",
    "",
]


@pytest.mark.parametrize("sample", READABLE, ids=lambda path: path.stem)
def test_a_sample_only_gains_text_and_reads_the_same_afterwards(sample, file, blockers):
    original, right = sample.read_bytes(), json.loads(sample.with_suffix(".json").read_bytes())
    file.write(original).sync_twice()
    filed = [(row.action, row.urgent, row.repeats) for row in blockers()]
    assert sorted(filed) == sorted((r["action"], r["urgent"], 0) for r in right["rows"] if not r["done"])
    assert file.sync("--dry-run").rows == right["rows"]
    lines = zip(original.splitlines(True), file.path.read_bytes().splitlines(True), strict=True)
    for before, after in lines:
        steps = {step[0] for step in SequenceMatcher(None, before, after, autojunk=False).get_opcodes()}
        assert steps <= {"equal", "insert"}


@pytest.mark.parametrize(
    ("queue", "added"),
    [
        (
            "| Blocker | Since |\n|---|---|\n| _None_ | — |",
            "|---|---| --- |\n| Book the hall | 2026-02-03 | #",
        ),
        ("None yet.", "Actions\n\n| Action | Impact | Filed | Inbox status |\n"),
        ("- none", "Actions\n\n- Book the hall [inbox: #"),
        ("1. Sign", "-->\n2. Book the hall [inbox: #"),
        ("### Sign the lease\nSoon.", "Soon.\n\n### Book the hall [inbox: #"),
    ],
)
def test_another_routes_row_is_added_in_the_queues_own_shape(file, bot, queue, added):
    bot.files("Book the hall", filed_at="2026-02-03")
    file.write(f"{HEADING}{queue}\n## Log\n").sync_twice()
    assert added in file.text
    assert "none" not in file.text.lower()
    assert file.text.endswith("\n## Log\n")


@pytest.mark.parametrize(
    ("encoding", "mark", "line_end"),
    [
        ("utf-8", codecs.BOM_UTF8, "\r\n"),
        ("utf-16-le", codecs.BOM_UTF16_LE, "\r\n"),
        ("utf-16-be", codecs.BOM_UTF16_BE, "\n"),
        ("utf-16-be", b"", "\n"),
        ("utf-32-le", codecs.BOM_UTF32_LE, "\n"),
        ("utf-32-be", codecs.BOM_UTF32_BE, "\n"),
        ("cp1252", b"", "\r"),
    ],
)
def test_encoding_and_line_ends_are_kept(file, bot, blockers, responder, encoding, mark, line_end):
    def stored(text):
        return text.replace("\n", line_end).encode(encoding)

    head, tail = mark + stored(f"Café  \n\n{HEADING}"), stored("\n\n## Log\n\t€5\x1b[0m")
    file.write(head + stored("| Action |\n|---|\n| Pay the café |") + tail).sync()
    responder.answers(blockers()[0], "done", note="日本 é")
    bot.files("Call 東京")
    file.sync_twice()
    data = file.path.read_bytes()
    assert data.startswith(head)
    assert data.endswith(tail)
    text = data.decode(encoding)
    assert not {"\r", "\n"} & set(text.replace(line_end, ""))
    assert "note: 日本 é" in MARKDOWN.render(text)
    assert [(row.action, row.revision) for row in blockers()] == [("Pay the café", 1), ("Call 東京", 1)]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_the_byte_order_of_an_unmarked_file_does_not_depend_on_its_markers(encoding):
    text = (
        "Café  \n\n## Pending Human Actions\n\n| Action | Inbox status |\n|---| --- |\n"
        "| Pay the café | #395 answered: done, by noor; note: 日本 é "
        "<!-- blocker:v1 395f mggkdzmdtqrcndjhdcpcdnts --> |\n"
        "| Call 東京 | #396 open <!-- blocker:v1 396 nghcnszvhmcpqfshdcpcjbtf --> |\n\n## Log\n\t€5\x1b[0m"
    )
    assert Source(text.encode(encoding)).encoding == encoding


def test_permissions_and_links_are_kept_and_nothing_is_left_behind(table):
    table.path.chmod(0o640)
    link = table.sibling("link.md")
    link.path.symlink_to("STATE.md")
    link.sync_twice()
    assert link.path.is_symlink()
    assert "Inbox status" in table.text
    assert stat.S_IMODE(table.path.stat().st_mode) == 0o640
    assert sorted(os.listdir(table.path.parent)) == ["STATE.md", "link.md"]


def test_a_formatters_padding_is_left_alone(table):
    table.sync()
    table.replace(" |", "     |")
    assert not table.sync().written


NASTY = [
    *"|\n\r\\`*_[]<>#&~ a日\x00\x1b\u2028", "~~", "<!--", "-->", "[x]", " — done", "\n## Blockers\n", "```",
    "[inbox: #1 closed]", "<!-- blocker:v1 1f bbbbbbbbbbbbbbbbbbbbbbbb -->", "Status: done", "None", "1. ",
]  # fmt: skip
nasty_text = st.lists(st.sampled_from(NASTY), max_size=6).map("".join)


@settings(max_examples=150, deadline=None)
@given(st.sampled_from(SHAPES), nasty_text, nasty_text, st.sampled_from(["", "\n", "\n## Log\n- Ran\n"]))
def test_no_note_or_action_can_break_the_queue(shape, note, action, tail):
    def written(data, additions):
        queue = queue_of(data)
        links = []
        for number, entry in enumerate([entry for entry in queue.entries if not entry.done], 1):
            row = Row(id=number, status="answered", action=entry.action, verdict="ship", note=note)
            links.append(Link(entry, row, changes.seal(entry, row, born_here=True)))
        return (
            Draft(Source(data), queue, links, additions)
            .finish(lambda source: read_queue(source, "S.md"))
            .data
        )

    original = f"{HEADING}{shape}{tail}".encode()
    other = Addition(Row(id=99, status="answered", action=f"{action}a", verdict="ship", note=note))
    data = written(original, [other])

    before, after = queue_of(original).entries, queue_of(data).entries
    assert [(row.action, row.impact, row.done) for row in after[:-1]] == [
        (r.action, r.impact, r.done) for r in before
    ]
    assert (after[-1].stamp.number, after[-1].done) == (99, False)
    assert data.endswith(tail.encode())
    page = MARKDOWN.render(data.decode())
    assert page.count("<h2>") == MARKDOWN.render(original.decode()).count("<h2>")
    assert page.count("<s>") == shape.count("~~") // 2
    assert written(once := written(original, []), []) == once
