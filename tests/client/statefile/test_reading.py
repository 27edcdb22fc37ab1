"""Finding the queue, and telling its rows from everything else."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blocker_client.statefile.model import StateFileError
from tests.client.statefile.reading import HEADING, actions, queue_of, rows_under_heading

TABLE = "| Action | Impact | Filed |\n|---|---|---|\n"


@pytest.mark.parametrize(
    "heading",
    [
        "## Pending Priya Actions",
        "## Pending Dr. Okafor Actions (3)",
        "### ⛔ Needs human review",
        "## 2.1 Waiting on human",
        "## IV. Blocked on the user",
        "## **Owner actions** — do these first",
        "## Owner's TODO",
        "## Human-only tasks",
        "## Blocked (needs human)",
        "## Blocked \u2014 waiting on the user",
        "## Human help needed",
        "## Questions for the operator",
        "## Action items for you",
        "# Blockers",
        "## Open blockers and dependencies",
        "## Risks & Blockers",
        "## :warning: Blockers",
        "##Pending Human Actions",
        "Pending Human Actions\n---------------------",
        "**Needs human:**",
        "Blockers:",
        "<details>\n<summary>Pending Human Actions</summary>",
    ],
)
def test_the_queue_is_found_under_its_many_names(heading):
    assert actions(f"Intro.\n\n{heading}\n\n- Sign the lease\n\n# Log\n\n- Ran the tests\n") == [
        "Sign the lease"
    ]


@pytest.mark.parametrize(
    "heading",
    [
        "Resolved Blockers",
        "Blockers (resolved)",
        "Pending Agent Actions",
        "Pending Todos",
        "How ad blockers work",
        "Blocker Inbox",
        "Waiting on CI",
        "Blocked (needs CI)",
        "User stories",
        "Completed Human Actions",
    ],
)
def test_other_sections_are_not_the_queue(heading):
    assert queue_of(f"## {heading}\n\n- Sign the lease\n").sections == []


def test_every_queue_section_is_read():
    text = f"{HEADING}- Sign the lease\n\n## Log\n\n- Ran\n\n## Blockers\n\n- The key has expired\n"
    assert actions(text) == ["Sign the lease", "The key has expired"]


@pytest.mark.parametrize("name", ["BLOCKERS.md", "human_todo.md", "HUMAN_ACTIONS.MD", "NEEDS-HUMAN.md"])
def test_some_files_are_a_queue_from_top_to_bottom(name):
    text = """
        # Things for Sam

        Only a person can do these.

        ## Accounts
        - [ ] Open the bank account
          - bring a passport

        ## Format
        - one line for each

        ## Before the launch in spring
        - [ ] Book the hall

        ## ✅ Resolved
        - [ ] Buy the domain

        ### Order the sign
    """
    assert actions(text, name) == ["Open the bank account", "Book the hall"]


def test_one_heading_for_each_item():
    first, second, third, fourth, fifth = rows_under_heading("""
        ### 1. Renew the tide-gauge licence
        - **Severity:** 🔴 Critical · **Filed:** 2026-03-01
        - **Urgent**: yes
        - **Options:** renew=Pay 90 EUR; lapse (recommended)

        1. Open the portal
        2. Press Renew

        #### Why
        It ends on Friday.

        ### B-002: [HIGH] The ferry feed wants a key
        Status: open
        - [ ] ask the harbour office

        ### ~~Order the buoy~~ ✅ RESOLVED 2026-02-01

        ### B-7
        | Field | Value |
        |---|---|
        | Action | Sign the mooring lease |
        | Status | Done |

        ### Pier camera is offline
        Nobody can reach it from here.
    """)
    assert (first.action, first.impact, first.filed) == (
        "Renew the tide-gauge licence",
        "CRITICAL",
        "2026-03-01",
    )
    assert (first.urgent, first.recommended, first.options[0].meaning) == (True, "lapse", "Pay 90 EUR")
    assert "Press Renew" in first.missing
    assert (second.action, second.impact, second.done) == ("The ferry feed wants a key", "HIGH", False)
    assert (third.action, third.done) == ("Order the buoy", True)
    assert (fourth.action, fourth.done) == ("Sign the mooring lease", True)
    assert (fifth.action, fifth.missing) == ("Pier camera is offline", "Nobody can reach it from here.")


def test_subheadings_may_group_rows_and_lend_them_a_level():
    rows = rows_under_heading("""
        ### 🔴 High priority
        - Sign the lease
        - [P0] Unlock the door

        ### Later
        None.

        ### Hosting
        #### Raise the disk quota
        It is full.

        ### Done
        - Buy the domain
    """)
    assert [(row.action, row.impact) for row in rows] == [
        ("Sign the lease", "HIGH"),
        ("Unlock the door", "CRITICAL"),
        ("Raise the disk quota", None),
    ]


def test_a_short_heading_over_steps_is_a_row():
    assert actions(f"{HEADING}### Bank account\n1. Ring them\n2. Go there\n") == ["Bank account"]
    assert actions(f"{HEADING}### Sign the lease\n- [ ] Ring them\n") == ["Sign the lease"]


def test_a_resolved_label_ends_the_open_rows():
    text = f"{HEADING}**Open:**\n- Sign the lease\n\n**Resolved:**\n- Buy the domain\n"
    assert actions(text) == ["Sign the lease"]


@pytest.mark.parametrize(
    ("written", "action", "impact", "filed", "done"),
    [
        ("**P1:** Sign it", "Sign it", "HIGH", None, False),
        ("Sign it (critical, 2026-01-02)", "Sign it", "CRITICAL", "2026-01-02", False),
        ("[2026-01-02] Sign it — HIGH", "Sign it", "HIGH", "2026-01-02", False),
        ("Sign it\n  Priority: low\n  Since: 2 Jan 2026", "Sign it", "MEDIUM", "2026-01-02", False),
        ("Ship the release (2026-06-01)", "Ship the release (2026-06-01)", None, None, False),
        ("Sign it — DONE", "Sign it", None, None, True),
        ("✅ Sign it", "Sign it", None, None, True),
        ("RESOLVED: Sign it", "Sign it", None, None, True),
        ("<del>Sign it</del>", "Sign it", None, None, True),
        ("~~Sign it~~ (Sam did, on Monday)", "Sign it", None, None, True),
        ("Pay ~~40~~ 50 EUR", "Pay 50 EUR", None, None, False),
        ("Approve: the refund", "Approve: the refund", None, None, False),
        ("Tell us when it is done", "Tell us when it is done", None, None, False),
        ("Run `make x -- done`", "Run make x -- done", None, None, False),
        ("S3: allow the bucket", "S3: allow the bucket", None, None, False),
        ("Set <account id> in pkg/__init__.py", "Set <account id> in pkg/__init__.py", None, None, False),
        ("Read [this](https://example.org/a)", "Read this (https://example.org/a)", None, None, False),
        ("No photo of the hall", "No photo of the hall", None, None, False),
        ("Nothing deploys until you sign", "Nothing deploys until you sign", None, None, False),
        ("Cafe\u0301 sign <!-- later -->", "Café sign", None, None, False),
    ],
)
def test_a_list_item_is_parted_from_its_tags(written, action, impact, filed, done):
    (row,) = queue_of(f"{HEADING}- {written}\n".encode()).entries
    assert (row.action, row.impact, row.filed, row.done) == (action, impact, filed, done)


@pytest.mark.parametrize(
    "nothing",
    [
        "",
        "None.\n---",
        "_(none)_",
        "- None",
        "- [ ] N/A",
        "No open blockers at this time.",
        "Nothing pending 🎉",
        "None — waiting for the review.",
        "None for this milestone.",
        "<!-- list them here -->",
        "Things that only a person can do:",
        f"{TABLE}| - | - | - |\n| | | |",
    ],
)
def test_there_are_many_ways_to_say_that_the_queue_is_empty(nothing):
    queue = queue_of(f"{HEADING}{nothing}\n")
    assert (len(queue.sections), queue.entries) == (1, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Someone must sign the lease before Friday.", "prose"),
        (f"```\n{TABLE}| Sign | HIGH | |", "code fence in the queue is never closed"),
        (f"<!--\n{TABLE}| Sign | HIGH | |", "comment in the queue is never closed"),
        ("- Sign\n\n<<<<<<< HEAD\n- Pay\n=======\n>>>>>>> other\n\n## Log", "merge conflict"),
    ],
)
def test_a_queue_that_cannot_be_read_is_never_taken_for_an_empty_one(text, cause):
    with pytest.raises(StateFileError, match=cause):
        queue_of(f"{HEADING}{text}\n")


def test_a_conflict_around_the_queue_stops_it_and_one_elsewhere_does_not():
    with pytest.raises(StateFileError, match="conflict"):
        queue_of(f"<<<<<<< HEAD\n{HEADING}- Sign\n\n## Log\n=======\n>>>>>>> other\n")
    assert actions(f"{HEADING}- Sign\n\n## Log\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n") == ["Sign"]


def test_a_ragged_table_loses_no_row():
    queue = queue_of(f"""{HEADING}{TABLE}| Sign | HIGH | 2026-01-01 |

| Pay |
<!-- the rest can wait -->
| Run `a | b` | LOW | |
| Pick red | blue | HIGH | 2026-01-02 |
| | HIGH | 2026-01-03 |
---
""")
    assert [(row.action, row.impact) for row in queue.entries] == [
        ("Sign", "HIGH"),
        ("Pay", None),
        ("Run a | b", "MEDIUM"),
        ("Pick red | blue", "HIGH"),
    ]
    assert [warning.split(":")[0] for warning in queue.warnings] == ["line 10", "line 11"]


def test_words_after_a_rows_last_pipe_are_not_part_of_its_action():
    rows = rows_under_heading("| Action | Why |\n|---|---|\n| Sign | Rent | ask Sam\n| Pay | Rent | DONE\n")
    assert [(row.action, row.done) for row in rows] == [("Sign", False), ("Pay", True)]


def test_what_stands_beside_the_table_is_skipped_and_named():
    queue = queue_of(f"""{HEADING}{TABLE}| Sign | HIGH | |

- HIGH means this week

| Level | Meaning |
|---|---|
| HIGH | this week |

- The door is locked

**Notes:**
- Sam is away

### 1. Sign

Both copies.
""")
    assert [row.action for row in queue.entries] == ["Sign", "The door is locked"]
    assert sorted(warning.split(":")[0] for warning in queue.warnings) == ["line 7", "line 9", "lines 16-20"]


def test_a_queue_that_is_the_files_title_does_not_swallow_the_sections_after_it():
    text = f"# Pending Human Actions\n{TABLE}| Sign | | |\n\n## Loop statistics for May\n\nTwelve ran.\n"
    assert actions(text) == ["Sign"]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Item | Description", "B-1 | Sign"),
        ("Blocker | Action", "No lease | Sign"),
        ("Action ID | Issue | Action needed", "7 | No lease | Sign"),
        ("What's needed | Why", "Sign | No lease"),
    ],
)
def test_the_action_column_is_the_one_that_says_what_to_do(header, row):
    assert actions(f"{HEADING}| {header} |\n|---|---|\n| {row} |\n") == ["Sign"]


def test_a_value_in_doubt_is_left_out_with_a_warning_and_the_row_is_kept():
    queue = queue_of(f"""{HEADING}| Action | Filed | Kind | Options | Urgent |
|---|---|---|---|---|
| Sign | 03/04/2026 | legal | sign it now or wait a week | maybe |
""")
    (row,) = queue.entries
    assert (row.filed, row.kind, row.options, row.urgent) == (None, None, (), False)
    assert "sign it now or wait a week" in row.missing
    assert len(queue.warnings) == 4
    assert "ambiguous" in queue.warnings[0]


PIECES = [
    *"|-#*_~`[]()<>\\:\n\n\n x1",
    "- ",
    "### ",
    "[x]",
    "~~",
    "```",
    "<!--",
    "-->",
    "Action",
    "[inbox: #1",
]


@settings(max_examples=150, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, TABLE, "Status: ", "\r", "\x00"]), max_size=40))
def test_any_text_gives_rows_or_a_clear_error(pieces):
    try:
        rows = queue_of((HEADING + "".join(pieces)).encode()).entries
    except StateFileError as error:
        message = str(error)
    else:
        message = "line 0"
        assert all(row.action and row.line > 2 for row in rows)
    assert message.startswith(("line ", "lines "))
