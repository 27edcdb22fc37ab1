"""Agents: their tokens, their options and the lines that connect them."""

import json
from typing import Any

from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404

from inbox.core import links
from inbox.core.vocabulary import Route
from inbox.fleet.actions import agents as actions
from inbox.models import Agent
from inbox.people.queries import all_agents
from inbox.web import forms
from inbox.web.access import PageRequest, admins_only

_PLACEHOLDER = "TOKEN"


@admins_only
def agents(request: PageRequest) -> HttpResponseBase:
    return forms.serve(request, _show_all, {"add": _add})


@admins_only
def agent(request: PageRequest, agent_id: int) -> HttpResponseBase:
    steps = {"save": _save, "rotate": _rotate, "revoke": _revoke, "secret": _new_secret}
    return forms.serve(request, _show_one, steps, agent_id=agent_id)


def _show_all(request: PageRequest, **shown: Any) -> HttpResponse:
    listed = all_agents()
    projects = sorted({agent.project for agent in listed})
    return forms.page(request, "settings/agents", agents=listed, projects=projects, **shown)


def _show_one(request: PageRequest, agent_id: int, token: str = "", **shown: Any) -> HttpResponse:
    agent = get_object_or_404(Agent, pk=agent_id)
    was_saving = request.POST.get("do") == "save"
    return forms.page(
        request,
        "settings/agent",
        agent=agent,
        options=_typed_options(request) if was_saving else agent,
        token=token,
        token_version=actions.token_version(agent.token_hash),
        lines=_connection_lines(token or _PLACEHOLDER),
        **shown,
    )


def _connection_lines(token: str) -> dict[str, str]:
    server = {
        "type": "http",
        "url": f"{links.base_url()}/mcp",
        "headers": {"Authorization": f"Bearer {token}"},
    }
    return {
        "curl": links.curl_line(token),
        "client": "\n".join(links.client_lines(token)),
        "mcp": json.dumps({"mcpServers": {"blocker-inbox": server}}),
    }


def _typed_options(request: PageRequest) -> dict[str, Any]:
    return {
        "strict": "strict" in request.POST,
        "may_page": "may_page" in request.POST,
        "callback_url": request.POST.get("callback", ""),
    }


def _add(request: PageRequest) -> HttpResponse:
    agent, token = actions.add_agent(
        name=request.POST.get("name", ""),
        project=request.POST.get("project", ""),
        **_typed_options(request),
        by=request.user,
        via=Route.WEB,
    )
    return _show_one(request, agent.pk, token)


def _save(request: PageRequest, agent_id: int) -> HttpResponse:
    actions.configure_agent(agent_id=agent_id, **_typed_options(request), by=request.user, via=Route.WEB)
    return forms.done(request, "Saved.")


def _rotate(request: PageRequest, agent_id: int) -> HttpResponse:
    replaces = request.POST.get("replaces", "")
    _, token = actions.rotate_token(agent_id=agent_id, replaces=replaces, by=request.user, via=Route.WEB)
    return _show_one(request, agent_id, token)


def _revoke(request: PageRequest, agent_id: int) -> HttpResponse:
    agent = actions.revoke_token(agent_id=agent_id, by=request.user, via=Route.WEB)
    return forms.done(request, f"The token of {agent.name} is revoked. Its rows stay.")


def _new_secret(request: PageRequest, agent_id: int) -> HttpResponse:
    actions.rotate_callback_secret(agent_id=agent_id, by=request.user, via=Route.WEB)
    return forms.done(request, "Callbacks are now signed with a new secret.")
