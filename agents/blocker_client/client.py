"""The inbox as Python calls."""

from __future__ import annotations

import builtins
import logging
import os
import uuid
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Unpack

from blocker_client import filing, older_inbox, pictures, settings
from blocker_client.asked import AskedStore
from blocker_client.checks import TIME_LIMIT, Check, CheckStore
from blocker_client.errors import BlockerError, Refused, Unreachable
from blocker_client.filing import Fields, Question, Ticket
from blocker_client.limits import require_sendable_body
from blocker_client.messages import Listener, OnMessage
from blocker_client.row import Pulse, Readiness, Row
from blocker_client.spool import Flushed, Spool
from blocker_client.transport import BAD_CERTIFICATE, Transport
from blocker_client.verifying import Verified, verify_all
from blocker_client.waiting import Wait, in_background, secret_route

log = logging.getLogger("blocker_client")
BEAT_TIMEOUT = 5.0  # for a client that beats: an inbox that hangs must not hold up the work for long
_PAGE = 200
_TRIAL_TIME_LIMIT = 10.0


class Client:
    """One agent's connection to the inbox. It is safe to share between threads.

    What is not given comes from the `BLOCKER_*` variables, then from `blocker login`. `timeout` is the number
    of seconds that one request may stay silent, and `retries` how often one that fails quickly is tried
    again. Every call first sends what the spool has kept.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        instance: str | None = None,
        state_dir: str | os.PathLike[str] | None = None,
        timeout: float = settings.REQUEST_TIMEOUT,
        retries: int = 2,
    ) -> None:
        self.settings = settings.load(url=url, token=token, instance=instance, state_dir=state_dir)
        self._transport = Transport(self.settings, timeout=timeout, retries=retries)
        self._spool = Spool(self._transport)
        self._checks = CheckStore(self.settings)
        self._asked = AskedStore(self.settings)
        # Other processes may share the state folder, so what this client sent comes first.
        self._own_digests: dict[int, str] = {}

    def file(
        self,
        action: str,
        *,
        check: str | None = None,
        idempotency_key: str | None = None,
        spool: bool = True,
        **fields: Unpack[Fields],
    ) -> Row:
        """File a blocker and return at once.

        With the inbox away the row comes back `spooled`, or `Unreachable` is raised if `spool` is false.
        `check` is a shell command, kept on this machine, that exits 0 once the obstacle is gone.
        """
        kept_check = None if check is None else Check(check)
        prepared = filing.prepare(
            action, fields, instance=self.settings.instance, idempotency_key=idempotency_key, check=kept_check
        )
        try:
            self._send_kept()
            row = self._spool.deliver(prepared, late=False)
        except Unreachable as error:
            if not spool:
                raise
            row = self._spool.keep(prepared, because=error)
        except Refused as refusal:
            # It may be a captive portal's, which passes. The caller hears of it all the same.
            if spool and refusal.status == BAD_CERTIFICATE:
                self._spool.keep(prepared, because=Unreachable(str(refusal)))
            raise
        if not row.spooled:
            self._own_digests[row.id] = row.expected_digest
        if kept_check and row.status in ("open", "spooled"):
            _warn_if_passing(kept_check)
        return row

    def get(self, blocker_id: int) -> Row:
        """The row as it is now."""
        return Row.from_json(self._call("GET", self._route(blocker_id)))

    def list(
        self,
        *,
        status: str | Sequence[str] = "open",
        item: str | None = None,
        agent: str | None = None,
        limit: int | None = None,
        filed_from: datetime | None = None,
        filed_before: datetime | None = None,
    ) -> builtins.list[Row]:
        """Rows in triage order, across all pages. `status` is one, several, or `all`.

        The two times need a zone, and an inbox of version 0.1 ignores them.
        """
        query = {
            "status": status if isinstance(status, str) else ",".join(status),
            "item": item,
            "agent": agent,
            "filed_from": filed_from.isoformat() if filed_from else None,
            "filed_before": filed_before.isoformat() if filed_before else None,
        }
        rows: dict[int, Row] = {}  # by id, since a row can move to a later page while we read
        cursor = None
        while limit is None or len(rows) < limit:
            size = _PAGE if limit is None else min(_PAGE, limit - len(rows))
            page = self._call(
                "GET", "/blockers", query={**query, "limit": size, "cursor": cursor}, expect="items"
            )
            rows.update((each["id"], Row.from_json(each)) for each in page["items"])
            if not (cursor := page.get("next")):
                break
        return [*rows.values()]

    def wait(
        self,
        blocker_id: int,
        timeout: float | None = None,
        *,
        digest: str | None = None,
        secrets: bool = False,
        on_message: OnMessage | None = None,
        until_message: bool = False,
    ) -> Row:
        """The row once it is not open, or as it is after `timeout` seconds. This reads, and closes nothing.

        It rides out outages, and raises `Unreachable` only if the time ran out with the row never seen. The
        verdict is withheld unless it answers `digest`, which is by default that of what was filed from here.
        `secrets` fills `row.secrets`. `on_message(row, message)` is called once for each message of a person,
        and `until_message` returns the open row while one awaits a reply.
        """
        return self._waited(self._wait(timeout, on_message, until_message), blocker_id, digest, secrets)

    async def wait_async(
        self,
        blocker_id: int,
        timeout: float | None = None,
        *,
        digest: str | None = None,
        secrets: bool = False,
        on_message: OnMessage | None = None,
        until_message: bool = False,
    ) -> Row:
        """`wait` for asyncio. `on_message` is a plain function, and runs on the wait's own thread."""
        wait = self._wait(timeout, on_message, until_message)
        return await in_background(wait, lambda: self._waited(wait, blocker_id, digest, secrets))

    def ask(
        self,
        action: str,
        *,
        timeout: float | None = None,
        check: str | None = None,
        idempotency_key: str | None = None,
        on_message: OnMessage | None = None,
        until_message: bool = False,
        **fields: Unpack[Fields],
    ) -> Row:
        """File, wait, and close the row.

        Of several callers on one row, only one sees its `verdict`, `values`, `edited_body` and `secrets`.
        """
        fields["exact"] = True
        wait = self._wait(timeout, on_message, until_message)
        row = self.file(action, check=check, idempotency_key=idempotency_key, **fields)
        return wait.until_taken(row, claim=uuid.uuid4().hex)

    async def ask_async(
        self,
        action: str,
        *,
        timeout: float | None = None,
        check: str | None = None,
        idempotency_key: str | None = None,
        on_message: OnMessage | None = None,
        until_message: bool = False,
        **fields: Unpack[Fields],
    ) -> Row:
        """`ask` for asyncio. Cancelling it leaves the row open."""
        fields["exact"] = True
        wait = self._wait(timeout, on_message, until_message)

        def work() -> Row:
            row = self.file(action, check=check, idempotency_key=idempotency_key, **fields)
            return wait.until_taken(row, claim=uuid.uuid4().hex)

        return await in_background(wait, work)

    def take(
        self,
        row: Row,
        timeout: float | None = None,
        *,
        claim: str | None = None,
        on_message: OnMessage | None = None,
        until_message: bool = False,
    ) -> Row:
        """The second half of `ask`, for a row that is already filed.

        A row that this very `claim` has closed gives its verdict again; by default each call has a new one.
        """
        wait = self._wait(timeout, on_message, until_message)
        expected = row.expected_digest or self._expected(row.id)
        return wait.until_taken(row, claim=claim or uuid.uuid4().hex, expected=expected)

    def revise(self, blocker_id: int, *, action: str | None = None, **changes: Unpack[Question]) -> Row:
        """Edit an open row. Only the fields that are given change."""
        require_sendable_body(changes.get("body"))
        body = filing.as_json(changes if action is None else {"action": action, **changes})
        body, route = filing.with_pictures_read(body), self._route(blocker_id)
        older_inbox.require_approvers(self._transport, body)
        row = Row.from_json(self._call("PATCH", route, pictures.with_uploads(self._transport, body)))
        older_inbox.warn_of_ignored(row, body)
        # An edit of one part does not make another filer's revision of the rest this caller's own.
        if not row.digest or row.raw.get("previous_digest") == self._expected(row.id):
            self._own_digests[row.id] = row.identity
            self._asked.remember(row.id, row.identity)
        return row

    def secret(self, blocker_id: int, name: str) -> str:
        """The value of a secret input. It can be read until the row closes, for at most a day."""
        route = self._route(blocker_id, secret_route(name))
        with older_inbox.explaining(self._transport, "secrets"):
            return str(self._call("GET", route, expect="value")["value"])

    def reply(self, blocker_id: int, text: str) -> Row:
        """Answer a person's message. The row stays open."""
        with older_inbox.explaining(self._transport, "messages"):
            return Row.from_json(self._call("POST", self._route(blocker_id, "/messages"), {"text": text}))

    def attach(self, picture: pictures.Picture) -> int:
        """Upload a picture, and return the id for `attachments`. The inbox drops it after a day unused."""
        content = pictures.read_picture(picture)
        self._send_kept()
        older_inbox.require(self._transport, "pictures")
        return pictures.upload(self._transport, content)

    def close(self, blocker_id: int, note: str = "") -> Row:
        """Say that the answer was acted on, or withdraw an open row. Harmless to repeat."""
        return self._changed(self._call("POST", self._route(blocker_id, "/close"), {"note": note}))

    def report_check(self, blocker_id: int, *, passed: bool, output: str = "") -> Row:
        """Report whether the obstacle is gone."""
        body = {"passed": passed, "output": filing.cut(output, 40_000)}
        self._send_kept()
        # Sent once: the first try collects a "done", so a second could reopen the row with an older failure.
        return self._changed(self._transport.send_once("POST", self._route(blocker_id, "/checks"), body))

    def attach_check(self, blocker_id: int, command: str) -> Row:
        """Keep a check for `verify`, to run in the current folder. It warns if the check already passes."""
        check = Check(command)
        row = self.get(blocker_id)
        if row.status == "closed":
            raise BlockerError(f"#{row.id} is closed, so there is nothing to check.")
        self._checks.save(row.id, check)
        if row.status == "open":
            _warn_if_passing(check)
        return row

    def verify(self, *, time_limit: float = TIME_LIMIT) -> builtins.list[Verified]:
        """Run every stored check, for at most `time_limit` seconds each, and report the results."""
        self._send_kept()
        return verify_all(self, time_limit=time_limit)

    def ready(self, item: str) -> Readiness:
        """True if no agent of the project has an unclosed row on the item."""
        reply = self._call("GET", "/readiness", query={"item": item}, expect="ready")
        return Readiness(reply["ready"] is True, tuple(reply["blockers"]))

    def brief(self) -> str:
        """Markdown for the top of a loop: answers, open rows, blocked items, reversals and the rules."""
        return str(self._call("GET", "/brief", as_text=True))

    def rules(self) -> str:
        """When to stop, ask or proceed, as Markdown."""
        return str(self._call("GET", "/rules", as_text=True))

    def me(self) -> dict[str, Any]:
        """Whose token this is: `agent` and `project`, or `person` and `role`."""
        return dict(self._call("GET", "/me"))

    def decide(
        self,
        chose: str,
        *,
        rejected: str,
        why: str | None = None,
        item: str | None = None,
        changes_scope: bool = False,
        crosses_boundary: bool = False,
        costly_to_undo: bool = False,
    ) -> dict[str, Any]:
        """Record a choice for review. One that changes scope or crosses a boundary is refused: file that."""
        body = {"chose": chose, "rejected": rejected, "why": why, "item": item}
        flags = {
            "changes_scope": changes_scope,
            "crosses_boundary": crosses_boundary,
            "costly_to_undo": costly_to_undo,
        }
        return dict(
            self._call("POST", "/decisions", {**body, **flags}, idempotency_key=uuid.uuid4().hex, expect="id")
        )

    def heartbeat(
        self,
        *,
        every: str | float | timedelta | None = None,
        waits_on: Sequence[str] = (),
        progress: str | None = None,
        blocked_by: int | None = None,
        finished: bool = False,
        job: Mapping[str, Any] | None = None,
    ) -> Pulse:
        """Report life. `every` is a text such as `30m`, seconds or a timedelta. `blocker run` sends `job`."""
        if isinstance(every, timedelta):
            every = every.total_seconds()
        body = {
            "every": every if every is None or isinstance(every, str) else f"{max(1, round(every))}s",
            "waits_on": [waits_on] if isinstance(waits_on, str) else [*waits_on],
            "progress": progress,
            "blocked_by": blocked_by or None,
            "finished": finished,
            **({"job": job} if job else {}),
        }
        self._send_kept()
        # Sent once: a beat that arrived twice would count twice towards a stall.
        reply = self._transport.send_once("POST", "/heartbeat", body, expect="mode")
        upstream, unknown, advice = (tuple(reply.get(n) or ()) for n in ("upstream", "unknown", "advice"))
        return Pulse(reply["mode"], upstream, unknown, advice, reply)

    def flush(self) -> Flushed:
        """Send what the spool has kept. It raises nothing: the result says what is left, and why."""
        return self._spool.flush(patience=None)

    def _wait(self, timeout: float | None, on_message: OnMessage | None, until_message: bool) -> Wait:
        return Wait(self._transport, timeout=timeout, listener=Listener(on_message, until_message))

    def _waited(self, wait: Wait, blocker_id: int, digest: str | None, secrets: bool) -> Row:
        number = _checked(blocker_id)
        row = wait.until_answered(number, expected=digest or self._expected(number))
        return wait.until_secrets(row) if secrets else row

    def _expected(self, blocker_id: int) -> str:
        return self._own_digests.get(blocker_id) or self._asked.digest_for(blocker_id)

    def _call(self, method: str, route: str, body: Mapping[str, Any] | None = None, **options: Any) -> Any:
        self._send_kept()
        return self._transport.send(method, route, body, **options)

    def _send_kept(self) -> None:
        if outage := self._spool.flush().outage:
            raise outage  # spare the caller a second wait for the same outage

    def _route(self, blocker_id: int, tail: str = "") -> str:
        if isinstance(blocker_id, Ticket):
            blocker_id = self._spool.deliver(blocker_id.filing, late=True).id
        return f"/blockers/{_checked(blocker_id):d}{tail}"

    def _changed(self, reply: Mapping[str, Any]) -> Row:
        row = Row.from_json(reply)
        if row.status == "closed":
            self._checks.forget(row.id)
        return row


def _checked(blocker_id: int) -> int:
    if isinstance(blocker_id, Ticket):
        return blocker_id
    digits = str(blocker_id).strip().removeprefix("#")
    if not digits.isdecimal() or not int(digits):
        raise BlockerError(
            f"{blocker_id!r} is not a row's number. A spooled filing has none until it is sent."
        )
    return int(digits)


def _warn_if_passing(check: Check) -> None:
    try:
        if check.run(_TRIAL_TIME_LIMIT).passed:
            log.warning(
                "The check already passes, so it cannot show that anything was fixed, and `blocker verify` "
                "may close the row unanswered. Use a command that fails while you are blocked."
            )
    except BlockerError as error:
        log.warning("%s", error)
