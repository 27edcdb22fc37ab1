import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.test import Client

from inbox.core.errors import Conflict
from inbox.core.vocabulary import Route
from inbox.models import Person, Role, SignInLink
from inbox.people.actions.people import issue_sign_in_link, set_role
from tests.support.visitors import Visitor, shown, words

PEOPLE = "/settings/people"


def signs_in(link):
    browser = Client()
    browser.post(link.removeprefix("http://inbox.test"))
    return browser.get("/settings").status_code == 200


def test_an_invitation_signs_its_person_in_once(root):
    page = root.sends(PEOPLE, do="invite", name="Zoë", role="viewer")

    assert "Zoë Invited" in words(page)
    assert Person.objects.get(username="Zoë").role == "viewer"
    assert [signs_in(shown(page, "link")) for _ in range(2)] == [True, False]
    assert "already a person" in words(root.sends(PEOPLE, do="invite", name="ZOË", role="viewer"))
    assert "/link/" not in root.opens(PEOPLE).text


def test_a_new_link_replaces_the_one_before(root, person):
    first, second = (shown(root.sends(PEOPLE, do="link", person=person.model.pk), "link") for _ in range(2))
    assert (signs_in(first), signs_in(second)) == (False, True)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"do": "invite", "name": "ROOT", "role": "viewer"}, "already a person named"),
        ({"do": "invite", "name": "\0", "role": "viewer"}, "The name must be"),
        ({"do": "invite", "name": "zoe", "role": "owner"}, "The role must be"),
        ({"do": "deactivate", "person": "9" * 30}, "no such person"),
        ({"do": "link", "person": "9" * 18}, "no such person"),
    ],
)
def test_a_refusal_names_its_cause(root, fields, cause):
    assert cause in words(root.sends(PEOPLE, **fields))
    assert Person.objects.count() == 1


def test_a_new_role_holds_for_tokens_too(root, agent, person):
    row = agent.files("Sign")
    assert "ana is now a viewer." in words(
        root.sends(PEOPLE, do="role", person=person.model.pk, role="viewer")
    )
    assert person.post(f"/blockers/{row.id}/verdict", {"verdict": "done"}).status_code == 403


def test_deactivating_ends_every_way_in_and_reactivating_revives_none(root, agent, person):
    row = person.answers(agent.files("Sign"), "done")
    open_tab, sleeping_tab = Visitor(person), Visitor(person)
    old_link = shown(root.sends(PEOPLE, do="link", person=person.model.pk), "link")

    root.sends(PEOPLE, do="deactivate", person=person.model.pk)
    assert open_tab.opens("/history").status_code == 302
    assert root.sends(PEOPLE, do="link", person=person.model.pk).status_code == 409
    assert agent.reads(row).answered_by == "ana"

    new_link = shown(root.sends(PEOPLE, do="reactivate", person=person.model.pk), "link")
    assert (sleeping_tab.opens("/history").status_code, person.get("/me").status_code) == (302, 401)
    assert (signs_in(old_link), signs_in(new_link)) == (False, True)


def test_the_last_admin_stays_until_there_is_another(root, admin, new_person):
    other = new_person("ben", "admin").model
    assert "cannot deactivate yourself" in words(root.sends(PEOPLE, do="deactivate", person=admin.model.pk))
    root.sends(PEOPLE, do="deactivate", person=other.pk)
    for step in ("role", "deactivate"):
        assert "the last admin" in words(root.sends(PEOPLE, do=step, person=admin.model.pk, role="viewer"))

    root.sends(PEOPLE, do="reactivate", person=other.pk)
    stepped_down = root.sends(PEOPLE, do="role", person=admin.model.pk, role="viewer")

    assert (stepped_down.status_code, stepped_down.redirect_chain) == (200, [("/settings", 302)])


def test_two_admins_demoting_each_other_at_once_leave_one(transactional_db, new_person):
    admins, together = [new_person(name, "admin").model for name in ("ana", "ben")], threading.Barrier(2)

    def demote(by, other):
        together.wait()
        try:
            return set_role(person_id=other.pk, role=Role.VIEWER, by=by, via=Route.WEB).role
        except Conflict as refusal:
            return refusal.code
        finally:
            connection.close()

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(demote, admins, admins[::-1])) == ["last_admin", "viewer"]


@pytest.mark.parametrize("step", ["deactivate", "role"])
def test_links_end_with_their_makers_rights(root, person, new_person, step):
    leaver = new_person("ben", "admin")
    kept = shown(Visitor(leaver).sends(PEOPLE, do="invite", name="spare", role="admin"), "link")
    before_the_upgrade = f"/link/{issue_sign_in_link(person=person.model, via=Route.COMMAND)}"
    SignInLink.objects.filter(person=person.model).update(made_on_server=False)
    on_server = f"/link/{issue_sign_in_link(person=person.model, via=Route.COMMAND)}"
    by_another = shown(root.sends(PEOPLE, do="invite", name="cy", role="viewer"), "link")

    root.sends(PEOPLE, do=step, person=leaver.model.pk, role="responder")
    root.sends(PEOPLE, do="reactivate", person=leaver.model.pk)
    root.sends(PEOPLE, do="role", person=leaver.model.pk, role="admin")

    links = (kept, before_the_upgrade, on_server, by_another)
    assert [signs_in(link) for link in links] == [False, False, True, True]


def test_a_name_is_the_same_with_either_apostrophe(root, agent):
    page = root.sends(PEOPLE, do="invite", name="O’Brien", role="responder")
    assert "O'Brien Invited" in words(page)
    assert "already a person" in words(root.sends(PEOPLE, do="invite", name="o'brien", role="viewer"))
    assert agent.files("Sign", assignee="o’brien").assignee == "O'Brien"
