"""Who gets in, and requests that no good client sends."""

import httpx
import pytest
from django.db import InternalError, OperationalError
from psycopg.errors import ReadOnlySqlTransaction

from tests.mcp.clients import PUBLIC_HOST, connected, post, tool_call
from tests.support.callers import Caller

BRIEF = tool_call("get_brief")


def test_only_an_agent_s_token_gets_in(bot, ana):
    for authorization in ("", "Bearer", "Bearer wrong", f"Basic {bot.token}"):
        refused = post(bot, BRIEF, Authorization=authorization)
        assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert post(ana, BRIEF).status_code == 403
    assert post(bot, BRIEF, Authorization=f"bearer  {bot.token}").status_code == 200
    assert post(bot, BRIEF, **{"Blocker-Instance": "x" * 101}).json()["field"] == "Blocker-Instance"
    assert bot.http.get("/mcp/", headers=bot.headers).status_code == 405


def test_only_the_inbox_s_own_hosts_and_pages(bot):
    for headers, status in [
        ({"Host": f"{PUBLIC_HOST.upper()}:443", "Origin": f"https://{PUBLIC_HOST}"}, 200),
        ({"Host": "localhost", "Origin": "vscode-file://vscode-app"}, 200),
        ({"Host": "other.example.org"}, 421),
        ({"Host": PUBLIC_HOST, "Origin": "https://other.example.org"}, 403),
        ({"Host": PUBLIC_HOST, "Origin": "null"}, 403),
    ]:
        assert post(bot, BRIEF, **headers).status_code == status, headers


def test_text_is_cleaned_as_by_the_api(bot):
    filing = r'{"action": "Fix \u0000 \ud800 \u202e it", "missing": "password=hunter2hunter2"}'
    row = post(bot, tool_call("report_blocker", filing)).json()["result"]["structuredContent"]
    assert (row["action"], "hunter2" in row["missing"]) == ("Fix <U+0000> <U+D800> <U+202E> it", False)
    assert bot.post("/blockers", content=filing).json()["id"] == row["id"]


def test_faulty_json_is_refused_with_its_cause(inbox, bot):
    for arguments, cause in [
        ('{"action": "x", "depends_on": [NaN]}', "`depends_on[0]` is NaN"),
        (f'{{"action": "x", "extra": {"[" * 40}{"]" * 40}}}', "`extra` is nested"),
        ("[]", "must be a JSON object"),
    ]:
        result = post(bot, tool_call("report_blocker", arguments)).json()["result"]
        assert (result["isError"], cause in result["content"][0]["text"]) == (True, True)
    for body in (
        "",
        "{",
        "[]",
        "7",
        b"\xff",
        "[" * 100_000,
        BRIEF.replace('"params": {', '"params": 1, "x": {'),
    ):
        refused = post(bot, body)
        assert (refused.status_code, "error" in refused.json()) == (400, True)
    assert post(bot, tool_call("report_blocker", f'{{"action": "{"x" * 2**20}"}}')).status_code == 413
    assert bot.lists() == []
    assert "Traceback" not in inbox.web.output


@pytest.mark.anyio
async def test_the_rate_limit_and_a_lost_database_come_with_advice(
    site, agent, configure, monkeypatch, settings
):
    from mcp import MCPError

    settings.ALLOWED_HOSTS = ["*"]  # as without INBOX_URL

    def database_is_away(**_):
        raise OperationalError("disk I/O error")

    def database_is_read_only(**_):
        raise InternalError("cannot execute INSERT") from ReadOnlySqlTransaction()

    async with connected(site, agent) as session:
        monkeypatch.setattr("inbox.blockers.actions.filing.file_blocker", database_is_read_only)
        assert "the same call again shortly" in await session.is_refused("report_blocker", action="Pay")
        monkeypatch.setattr("inbox.blockers.actions.filing.file_blocker", database_is_away)
        assert "the same call again shortly" in await session.is_refused("report_blocker", action="Pay")
        configure(requests_per_minute=1)
        await session.is_refused("report_blocker", action="Pay")
        with pytest.raises(MCPError, match=r"Wait \d+ s, then make the same call again"):
            await session.uses("get_brief")
    with httpx.Client(base_url=site, trust_env=False) as http:
        refused = post(Caller(http, agent.token), BRIEF)
    assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (429, True)
