"""The manual covers the product, and its links and examples hold."""

import argparse
import json
import re

import pytest
from django.core.management import get_commands, load_command_class

from inbox.api.root import api
from inbox.api.schemas import Row
from inbox.cli import COMMANDS
from inbox.config import SETTINGS
from tests.support.live import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / name).read_text()


def usages(parser, words):
    """Each command with its own flags: ("agent add", ["--project", ...])."""
    inherited = {"-h", "--help", *load_command_class("inbox", "serve").suppressed_base_arguments, "-v"}
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from usages(inner, f"{words} {name}")
    yield (
        words,
        [flag for action in parser._actions for flag in action.option_strings if flag not in inherited],
    )


def test_the_settings_page_lists_exactly_the_settings():
    first_cells = re.findall(r"^\| (`[A-Z].+?) \|", page("settings.md"), re.M)
    assert set(re.findall(r"\w+", " ".join(first_cells))) == set(SETTINGS)


def test_every_command_and_flag_has_an_entry():
    assert set(COMMANDS) == {name for name, app in get_commands().items() if app == "inbox"}
    for name in COMMANDS:
        for words, flags in usages(
            load_command_class("inbox", name).create_parser("blocker-inbox", name), name
        ):
            entries = " ".join(re.findall(rf"`{words}\b[^`]*`", page("settings.md")))
            assert entries, words
            assert [flag for flag in flags if flag not in entries] == []


def test_every_route_and_field_of_the_api_has_an_entry():
    for path, methods in api.get_openapi_schema()["paths"].items():
        for method in methods:
            assert re.search(
                rf"`{method.upper()} {re.escape(path.removeprefix('/api/v1'))}[`?]", page("api.md")
            )
    assert [field for field in Row.model_fields if f"`{field}`" not in page("api.md")] == []


@pytest.mark.parametrize("name", ["api.md", "carrying.md"])
def test_the_example_filing_is_complete(agent, name):
    (example,) = re.findall(r"```json\n(.+?)```", page(name), re.S)
    row = agent.files(**json.loads(example))
    assert (row.advice, set(row)) == ([], set(Row.model_fields))


def test_the_readme_lists_every_page():
    assert [path.name for path in PAGES[1:] if f"(docs/{path.name})" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_every_link_leads_somewhere(path):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", path.read_text(), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.+)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
