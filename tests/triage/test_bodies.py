"""Diffs, JSON, and what an edit changed."""

import difflib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inbox.triage.rules.bodies import shown_body
from inbox.triage.rules.diffs import diff_html, read_diff
from inbox.triage.rules.edits import changes_html
from tests.triage.markup import Markup, inside

HUNK = "@@ -1 +1 @@\n-a\n+b\n"


@pytest.mark.parametrize(
    ("diff", "names"),
    [
        (f"diff --git a/x.py b/x.py\n--- a/x.py\n+++ b/x.py\n{HUNK}", ["x.py"]),
        (f"--- x\t2026-01-01\n+++ x\t2026-01-02\n{HUNK}--- y\n+++ y\n{HUNK}", ["x", "y"]),
        ("--- /dev/null\n+++ b/x\n@@ -0,0 +1 @@\n+a\n", ["x (new)"]),
        ("--- a/x\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n", ["x (deleted)"]),
        ("diff --git a/x b/y\nrename from x\nrename to y\n", ["x → y"]),
        ("--- a/x.sql\n+++ b/x.sql\n@@ -1 +1 @@\n--- a comment\n+++ b\n", ["x.sql"]),
        ("not a diff\n", []),
    ],
)
def test_a_diff_names_its_files_and_shows_every_line(diff, names):
    html = shown_body(diff, "diff").rendered
    assert inside("bdi", html) == names
    assert [line.text for file in read_diff(diff) for line in file.lines] == diff.splitlines()


def test_a_line_past_the_end_of_its_hunk_is_coloured_but_has_no_number():
    (file,) = read_diff("@@ -7,2 +9,2 @@\n a\n-b\n\\ No newline at end of file\n+c\n+d\n")
    assert [(line.kind, line.old, line.new) for line in file.lines[1:]] == [
        ("same", 7, 9),
        ("minus", 8, None),
        ("meta", None, None),
        ("plus", None, 10),
        ("plus", None, None),
    ]


def test_no_line_of_2000_is_lost_and_each_has_its_number_in_its_file():
    old = [f"<line {n}>" for n in range(2_500)]
    new = [f"{line} changed" if n % 10 == 0 else line for n, line in enumerate(old) if n % 70]
    lines = list(difflib.unified_diff(old, new, "a/x", "b/x", lineterm=""))
    html = shown_body("\n".join(lines), "diff").rendered
    assert len(lines) > 2_000
    assert inside("span", html)[1:] == lines
    rows = [attributes for tag, attributes in Markup(html).elements if tag == "div"][1:]
    for side, source in (("data-old", old), ("data-new", new)):
        numbered = [(int(row[side]), line) for row, line in zip(rows, lines, strict=True) if side in row]
        assert len(numbered) > 1_500
        assert all(source[number - 1] == line[1:] for number, line in numbered)


def test_a_diff_shows_a_cr_only_where_it_may_be_the_change():
    assert "U+000D" in shown_body("-a\n+a\r\n", "diff").rendered
    assert "U+000D" not in shown_body("-a\r\n+b\r\n", "diff").rendered


def test_json_is_laid_out_with_its_duplicate_keys_and_all_its_digits():
    source = r'{"n":1.10,"n":12345678901234567890e2,"to":["caf\u00e9 \u202e\"<b>",{ }]}'
    assert inside("div", shown_body(source, "json").rendered) == [
        "{",
        '"n": 1.10,',
        '"n": 12345678901234567890e2,',
        '"to": [',
        r'"café \u202e\"<b>",',
        "{}",
        "]",
        "}",
    ]


TEXTS = st.text('aé"\\\n,:[]{}<& \u200b😀', max_size=6)
VALUES = st.recursive(
    st.none() | st.integers() | TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner)
)


@given(VALUES, st.sampled_from([None, 2]))
def test_the_json_that_is_shown_has_the_value_of_its_source(value, indent):
    shown = Markup(shown_body(json.dumps(value, indent=indent), "json").rendered).text
    assert json.loads(shown) == value
    assert "\u200b" not in shown


@pytest.mark.parametrize(
    ("source", "body_format", "why"),
    [
        ('{"a": <b>}', "json", "does not parse"),
        ("[" * 50_000 + "]" * 50_000, "json", "JSON"),
        ("[" + "1," * 30_000 + "1]", "json", "too many parts"),
        ("+\n" * 30_000, "diff", "too many lines"),
        ("**a**\r\n<b>", "text", ""),
    ],
    ids=["bad", "deep", "wide", "long", "text"],
)
def test_what_is_not_laid_out_is_shown_as_its_source(source, body_format, why):
    shown = shown_body(source, body_format)
    assert (shown.rendered, Markup(shown.source).text) == ("", source)
    assert why in shown.why_not_rendered


@pytest.mark.parametrize(
    ("before", "after", "removed", "added"),
    [
        ("Refund 120 EUR\n", "Refund 100 EUR\n", ["120"], ["100"]),
        ("a b", "a  b", [], [" "]),
        ("pay", "pay\u200b", [], ["<U+200B>"]),
        ("a", "a <b>", [], [" <b>"]),
        ("返金します", "返品します", ["金"], ["品"]),
        ("same", "same", [], []),
    ],
)
def test_an_edit_marks_the_words_that_changed(before, after, removed, added):
    html = changes_html(before, after)
    assert (inside("del", html), inside("ins", html)) == (removed, added)


def test_an_edit_shows_a_changed_line_end_and_folds_the_lines_that_stay():
    lines = "".join(f"line {n}\n" for n in range(100))
    html = changes_html(f"{lines}end\n", f"{lines}end\r\n")
    assert inside("div", html) == ["98 unchanged lines", " line 98", " line 99", "-end", "+end"]
    assert '<del class="lf">' in html
    assert '<ins class="crlf">' in html


def test_an_edit_too_large_to_compare_still_shows_all_its_new_text():
    before, after = "a b " * 25_000, "b b a " * 17_000
    assert inside("div", changes_html(before, after)) == [f"-{before}", f"+{after}"]


def test_a_diff_of_several_files_counts_and_names_them_first():
    files = [f"--- a/<{n}>\n+++ b/<{n}>\n@@ -1 +1 @@\n-a\n+b\n" for n in range(10)]
    first = diff_html("".join(files)).partition("</p>")[0]
    assert "10 files" in first
    assert "&lt;7&gt;</span> and 2 more" in first
    assert "file-list" not in diff_html(files[0])
