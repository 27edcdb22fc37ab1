"""`blocker setup`: connect Claude Code, Codex or Cursor."""

from __future__ import annotations

import argparse

from blocker_client import settings
from blocker_client.client import Client
from blocker_client.commands.common import duration, say
from blocker_client.commands.login import confirm_agent
from blocker_client.connect.coding_agents import CODING_AGENTS, Prompts, project_root
from blocker_client.connect.launch import Launch
from blocker_client.errors import BlockerError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", choices=CODING_AGENTS, help="the coding agent to connect")
    parser.add_argument(
        "--project", action="store_true", help="write this repository's shared settings instead of your own"
    )
    parser.add_argument(
        "--prompts", action=argparse.BooleanOptionalAction, help="send permission prompts to the inbox"
    )
    parser.add_argument(
        "--prompt-delay",
        type=duration,
        metavar="DURATION",
        help="how long a prompt waits at the terminal first (default: 20s)",
    )
    parser.add_argument("--dry-run", action="store_true", help="name the files that would change")


def run(args: argparse.Namespace) -> int:
    if args.prompts and args.agent not in ("claude-code", "codex"):
        raise BlockerError("--prompts works only with claude-code and codex.")
    prompts = Prompts(args.prompts, None if args.prompt_delay is None else f"{args.prompt_delay:g}s")
    client = Client()
    who = confirm_agent(client)
    launch = Launch.shared(client.settings) if args.project else Launch.personal(client.settings)
    # Every edit is worked out before any is written, so one unreadable file leaves all of them untouched.
    edits = CODING_AGENTS[args.agent](launch, project_root() if args.project else None, prompts)
    for edit in edits:
        if not edit.changes:
            say(f"Already set: {edit.path} ({edit.purpose})")
        elif args.dry_run:
            say(f"Would write {edit.path} ({edit.purpose})")
        else:
            edit.write()
            say(f"Wrote {edit.path} ({edit.purpose})")
    if args.dry_run:
        return 0
    _keep_login(client.settings)
    if instance := client.settings.instance:
        say(f"blocker: warning: No instance is saved. Start the agent with BLOCKER_INSTANCE={instance}.")
    if args.project:
        say("These files hold no token. Commit them, so that new worktrees have them.")
    say(f"{args.agent} is connected to {client.settings.url}{who}. Restart it to load the settings.")
    return 0


def _keep_login(current: settings.Settings) -> None:
    """A coding agent is often started without this shell's variables. It then uses the saved login."""
    saved = settings.saved_login(current.state_dir)
    if not any(saved):
        say(f"Saved the login in {settings.save_login(current)}")
    elif saved != (current.url, current.token):
        say(
            "blocker: warning: Another login is saved, and was left alone. Start the coding agent with these "
            f"BLOCKER_URL and BLOCKER_TOKEN, or run `blocker login {current.url}`."
        )
