"""Texts about rows that carry a body, a picture or an input."""

import pytest

from tests.oncall.conftest import stored
from tests.support.pictures import picture_bytes

CODE = {"options": None, "inputs": [{"name": "code", "label": "The one-time code"}]}
RUN = {"options": ["run", "deny"]}


def test_one_short_value_is_answered_by_text(ana, urgent, phones):
    row = urgent("Sign in to staging", **CODE)
    assert f'VALUE = The one-time code\nReply "{row.id} done VALUE"' in phones.take_one(ana).body
    for value in ("", "0482\nSent from my phone", "1" * 101, "0482.", '"0482"', "Value"):
        assert ana.texts(f"{row.id} done {value}").startswith("Nothing was answered"), value
    assert ana.texts(f"{row.id} decline 0482").startswith("Nothing was answered")
    assert ana.texts(f"{row.id} Done 0482-aB") == f'#{row.id} answered "done" with 0482-aB.'
    assert stored(row).values == {"code": "0482-aB"}


def test_an_ambiguous_number_is_asked_about(ana, urgent, phones):
    row = urgent(inputs=[{"name": "amount", "type": "number"}])
    phones.take_one(ana)
    assert "could mean 1250 or 1.25" in ana.texts(f"{row.id} rotated 1,250")
    assert ana.texts(f"{row.id} rotated 12,5").endswith("with 12.5.")


@pytest.mark.parametrize("inputs", [[{"name": "key", "type": "secret"}], ["a", "b"]])
def test_a_secret_or_several_values_are_left_to_the_browser(ana, urgent, phones, inputs):
    row = urgent(inputs=inputs)
    assert "For rotated, open" in phones.take_one(ana).body
    said = ana.texts(f"{row.id} rotated swordfish")
    assert (row.url in said, "swordfish" in said, stored(row).is_open) == (True, False, True)
    assert ana.texts(f"{row.id} pause") == f'#{row.id} answered "pause".'


def test_a_short_body_is_texted_and_a_link_is_not(ana, urgent, phones):
    row = urgent("Run it?", body="make deploy\n", links=["https://sso.example/consent"], **RUN)
    body = phones.take_one(ana).body
    assert ("\n> make deploy\n" in body, "sso.example" in body) == (True, False)
    assert "answered" in ana.texts(f"{row.id} run")


@pytest.mark.parametrize("body", ["x" * 201, "make\nrm -r /", "rm  a", "rm \u202ea", None])
def test_a_text_that_cannot_show_the_body_or_picture_takes_only_a_no(ana, agent, urgent, phones, body):
    row = urgent("Run it?", body=body, attachments=[] if body else [agent.uploads(picture_bytes())], **RUN)
    phones.take_one(ana)
    assert ana.texts(f"{row.id} run").startswith("Nothing was answered")
    assert ana.texts(f"{row.id} deny") == f'#{row.id} answered "deny".'
