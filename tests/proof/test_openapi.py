"""schemathesis against the served spec. FUZZ_SEED and FUZZ_EXAMPLES choose another run."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from inbox.models import Event

SEED = os.environ.get("FUZZ_SEED", "1")
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "10"))
PHASES = "coverage,fuzzing,stateful" if "FUZZ_EXAMPLES" in os.environ else "fuzzing"
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"

pytestmark = pytest.mark.slow


@pytest.mark.timeout(180 + 10 * EXAMPLES)
def test_no_request_draws_a_500_and_every_reply_conforms(site, agent, person, configure, tmp_path):
    configure(requests_per_minute=0, max_open_per_agent=0)
    rows = [agent.files(f"Approve order {n}", item="0", options=["0", "done"]) for n in range(31)]
    person.answers(rows[0], "done")
    person.sends_back(rows[1], "Ask again tomorrow")
    prepared = Event.objects.latest("pk").pk

    argv = [Path(sys.executable).with_name("schemathesis"), "run", f"{site}/api/v1/openapi.json"]
    argv += ["--generation-with-security-parameters", "false", "--checks", CHECKS, "--phases", PHASES]
    argv += ["--seed", SEED, "--max-examples", str(EXAMPLES), "--generation-database", "none"]
    argv += ["--suppress-health-check", "all", "--warnings", "off", "--no-color", "--request-timeout", "60"]
    env = {
        "SCHEMATHESIS_HOOKS": str(Path(__file__).with_name("schemathesis_hooks.py")),
        "ROWS": " ".join(str(row.id) for row in rows),
        "TOKENS": f"{agent.token} {person.token}",
        "NO_PROXY": "*",
    }
    run = subprocess.run(argv, cwd=tmp_path, env=os.environ | env, capture_output=True, text=True)

    print(run.stdout)
    assert run.returncode == 0, run.stderr
    actors = Event.objects.filter(pk__gt=prepared).values_list("actor", flat=True)
    assert {agent.name, person.name} <= set(actors), "a token's requests never got as far as a write"
