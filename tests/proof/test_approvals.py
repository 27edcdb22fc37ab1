import os

import pytest

from tests.client.front import Front
from tests.proof.approvals import Walk

SEEDS = range(int(os.environ.get("APPROVAL_SEEDS", "2")))

pytestmark = pytest.mark.slow


@pytest.fixture
def front(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    proxy = Front(site)
    yield proxy
    proxy.close()


@pytest.mark.parametrize(
    "seed", [SEEDS[0], *(pytest.param(seed, marks=pytest.mark.once) for seed in SEEDS[1:])]
)
def test_an_approval_reaches_only_its_own_question_and_is_taken_once(
    front, agent, person, configure, tmp_path, seed
):
    configure(requests_per_minute=0)
    walk = Walk(seed=seed, agent=agent, person=person, front=front, folder=tmp_path)
    walk.run(400)
    # A client that withheld every answer would keep the promise too.
    assert walk.happened["approved"] >= 10, walk.happened
    for what in ("withheld", "spooled", "stale", "stamped", "body", "edit", "value", "standing"):
        assert walk.happened[what], walk.happened
