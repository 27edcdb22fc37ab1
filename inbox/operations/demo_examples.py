"""What the demo's agents ask and decide: a made-up web shop and its data team."""

from dataclasses import dataclass, field
from typing import Any

AGENTS = {
    "atlas": "shop",
    "billing-bot": "shop",
    "release-bot": "shop",
    "support-bot": "shop",
    "etl-nightly": "data",
    "report-writer": "data",
}
PEOPLE = {"ana": "admin", "ben": "responder", "mei": "responder", "noor": "viewer"}


@dataclass(frozen=True)
class Waiting:
    """An open row."""

    filer: str
    hours_old: float
    filing: dict[str, Any]
    repeats: int = 0
    failed_checks: int = 0
    after_key: str = ""  # the key of the row that it depends on
    screenshot: tuple[str, ...] = ()  # its lines of text
    messages: tuple[str, ...] = ()  # a person's and the agent's, in turn


@dataclass(frozen=True)
class Routine:
    """A question that was settled many times. `{n}` stands for a number that differs each time."""

    filer: str
    times: int
    typical_hours: float
    filing: dict[str, Any]
    # How it ended, in rotation: an option's word, `returned`, `check` or `withdrawn`.
    endings: list[str]
    notes: dict[str, str] = field(default_factory=dict)


def _filing(action: str, impact: str, kind: str, item: str, missing: str, **rest: Any) -> dict[str, Any]:
    return {"action": action, "impact": impact, "kind": kind, "item": item, "missing": missing, **rest}


def _choose(*, fixes: str = "", **meanings: str) -> dict[str, Any]:
    """The first option is the agent's pick."""
    options = [{"word": word, "meaning": says, "fixes": word == fixes} for word, says in meanings.items()]
    return {"options": options, "recommended": options[0]["word"]}


def _tried(*attempts: tuple[str, str]) -> dict[str, Any]:
    return {"attempted": [{"command": command, "output": output} for command, output in attempts]}


def _push_refused(item: str) -> dict[str, Any]:
    return _filing(
        "Allow pushes to release/4.2, which is frozen",
        "HIGH", "refusal", item, "A maintainer's say on the release freeze",
        key="release-freeze",
        **_choose(hold="Wait for the freeze to end", allow="Lift the freeze for this fix"),
        **_tried(("git push origin HEAD:release/4.2", "remote: GH006: Protected branch update failed")),
    )  # fmt: skip


_STAGING_LOGIN = _filing(
    "Sign in to the staging admin again: it asks for a second factor",
    "MEDIUM", "auth", "SHOP-E2E", "The one-time code",
    **_tried(("shop login --env staging", "Enter the 6-digit code"), ("shop whoami", "session expired")),
)  # fmt: skip
_REFUND = _filing(
    "Refund order 55{n}, which is past the 30-day window",
    "MEDIUM", "policy", "HELP-8{n}", "Authority to refund after 30 days",
    **_choose(refund="Pay it all back", credit="Give store credit", deny="Keep to the policy"),
)  # fmt: skip
_PAY, *_OTHERWISE = _REFUND["options"]
_LARGE_REFUND = _REFUND | {"approvers": ["ana", "ben"], "options": [_PAY | {"approvals": 2}, *_OTHERWISE]}

_APOLOGY = """\
**Subject: Your order was late, and we are sorry**

Hello,

Your order of last week arrived up to four days late. Our carrier lost a day of labels, and we did not notice.

- We have refunded your **shipping in full**.
- The code `SORRY10` takes 10% off your next order.

You can follow every parcel at https://shop.example/orders.

The Shop team
"""
_RETURNS_DIFF = """\
--- a/shop/returns.py
+++ b/shop/returns.py
@@ -12,5 +12,6 @@ from shop.models import Order
-RETURN_WINDOW = timedelta(days=30)
+RETURN_WINDOW = timedelta(days=45)
 def can_return(order: Order, today: date) -> bool:
+    # The window starts when the parcel arrives.
-    started = order.paid_on
+    started = order.delivered_on or today
     return today - started <= RETURN_WINDOW
 # Gift cards are handled in cards.py.
"""

# fmt: off
WAITING = [
    Waiting("billing-bot", 98, _filing(
        "Create the yearly plan's live price, and send me its id",
        "CRITICAL", "infra", "SHOP-212", "Write access to the live payment account",
        inputs=[{"name": "price_id", "label": "Price id"}],
        links=[{"url": "https://payments.example/products/yearly", "label": "The yearly plan"}],
        **_tried(
            ("payments prices list --live --product yearly", "No prices found"),
            ("payments prices create --live --amount 9900", "403: this key is read-only in live mode"),
        )), repeats=31, failed_checks=12),
    Waiting("billing-bot", 0.3, _filing(
        "Rotate the card processor's key: checkout is failing",
        "CRITICAL", "auth", "SHOP-240", "A new key from the processor's dashboard", urgent=True,
        **_choose(rotated="Use this new key", pause="Pause checkout", fixes="rotated"),
        inputs=[{"name": "key", "label": "New key", "type": "secret"}],
        **_tried(
            ("shop checkout --probe", "401 api_key_expired"),
            ("vault read shop/processor", "version 7, unchanged for 365 days"),
        )), repeats=2),
    Waiting("etl-nightly", 51, _filing(
        "Create the warehouse schema returns_v2",
        "PREREQ", "dependency", "DATA-57", "CREATE on the warehouse", key="returns-schema",
        **_tried(
            ("dbt run --select returns_v2", 'schema "returns_v2" does not exist'),
            ("psql -c '\\dn returns*'", "returns (1 row)"),
        )), failed_checks=4),
    Waiting("etl-nightly", 49, _filing(
        "Choose how far back to load returns",
        "HIGH", "ambiguity", "DATA-57", "The ticket says both 'all history' and 'this year'",
        **_choose(year="This year: 20 minutes", all="Since 2019: 9 hours")), after_key="returns-schema"),
    Waiting("atlas/worktree-1", 7, _push_refused("SHOP-231")),
    Waiting("atlas/worktree-2", 6.2, _push_refused("SHOP-233")),
    Waiting("release-bot", 5, _push_refused("SHOP-236")),
    Waiting("support-bot", 3, _filing(
        "Approve the apology email to 1,840 customers",
        "HIGH", "policy", "HELP-905", "Approval to write to customers in bulk",
        **_choose(send="Send the draft now", hold="Keep it as a draft"),
        body=_APOLOGY, editable=True)),
    Waiting("atlas/worktree-2", 2, _filing(
        "Merge the longer return window",
        "HIGH", "policy", "https://git.example/shop/pull/412", "A maintainer's review",
        **_choose(merge="Merge it", reject="Close the pull request"),
        body=_RETURNS_DIFF, body_format="diff")),
    Waiting("report-writer", 27, _filing(
        "Does 'active customer' mean 30 or 90 days?",
        "MEDIUM", "ambiguity", "DATA-61", "Finance and Growth define it differently",
        **_choose(quarter="90 days, as Finance", month="30 days, as Growth"))),
    Waiting("support-bot", 9, _LARGE_REFUND, messages=("Have they had a late refund before?", "No, never.")),
    Waiting("atlas/worktree-1", 1.5, _STAGING_LOGIN, repeats=3),
    Waiting("release-bot", 0.7, {"action": "Accept the app store's new developer terms", "kind": "physical"},
        screenshot=("The developer terms have changed", "The account holder must accept them.")),
]

STANDING = {
    "action": "Run the integration tests against the staging database",
    "kind": "policy", "exact": True, "body": "make test-integration DATABASE=staging", "body_format": "text",
    **_choose(allow="Run it", deny="Do not run it"),
}
STANDING_ANSWER = ("allow", "They roll back whatever they write.")
# Who asked it, and how many hours ago. A person answers the first.
STANDING_ASKED = [
    ("atlas/worktree-1", 50), ("atlas/worktree-2", 31), ("atlas/worktree-1", 26), ("atlas/worktree-2", 3),
]

ROUTINES = [
    Routine("etl-nightly", 5, 2, _filing(
        "Drop the loader's scratch tables", "MEDIUM", "policy", "OPS-7", "Approval to delete data",
        **_choose(drop="They are rebuilt every night", keep="Leave them")), ["drop"]),
    Routine("release-bot", 34, 1.2, _filing(
        "Deploy patch release 4.1.{n} to production",
        "HIGH", "policy", "REL-1{n}", "Approval to deploy",
        **_choose(ship="Deploy it now", hold="Wait for the next window")), ["ship"]),
    Routine("support-bot", 26, 3, _REFUND, ["refund"] * 11 + ["credit"],
        {"credit": "Third late refund for this customer."}),
    Routine("atlas/worktree-1", 19, 2, _STAGING_LOGIN, ["done"]),
    Routine("atlas/worktree-2", 14, 5, _filing(
        "Merge pull request 3{n}, a major version of a dependency",
        "MEDIUM", "policy", "SHOP-1{n}", "A maintainer's review",
        **_choose(merge="Merge it", skip="Stay on this version")),
        ["merge", "skip", "merge", "returned"], {"returned": "Split it: one library a pull request."}),
    Routine("etl-nightly", 9, 7, _filing(
        "Free disk space on the warehouse loader",
        "HIGH", "environment", "OPS-{n}", "Root on the loader", key="loader-disk",
        **_tried(("load --night", "No space left on device"), ("df -h /scratch", "100% used"))),
        ["done", "check", "done"], {"done": "Cleared old extracts."}),
    Routine("report-writer", 16, 52, _filing(
        "Grant read access to the restricted dataset ds-0{n}",
        "MEDIUM", "infra", "DATA-{n}", "The data owner's consent",
        **_tried(("warehouse show ds-0{n}", "403: access denied"), ("warehouse roles", "analyst"))),
        ["done", "done", "decline", "done"], {"decline": "It holds salaries. Use the totals."}),
    Routine("atlas/worktree-1", 18, 44, _filing(
        "Say whether feature flag 2{n} covers guests",
        "MEDIUM", "ambiguity", "SHOP-{n}", "The product owner's intent",
        **_choose(members="Signed-in customers only", everyone="Guests too")),
        ["members", "everyone", "members"]),
    Routine("billing-bot", 5, 9, _filing(
        "Write off invoice 20{n}, unpaid for 90 days",
        "MEDIUM", "policy", "FIN-{n}", "Authority to write off a debt",
        **_choose(chase="Send one more reminder", forgive="Write it off")), ["chase", "forgive"]),
    Routine("atlas/worktree-2", 1, 230, _filing(
        "Provide the carrier's tracking endpoint, which is not live yet",
        "HIGH", "dependency", "SHOP-174", "The carrier's sandbox",
        **_tried(("carrier track 1Z999", "404"), ("carrier status", "tracking: coming soon"))), ["check"]),
    Routine("report-writer", 1, 140, _filing(
        "Sign the data processing agreement with the survey vendor",
        "MEDIUM", "physical", "DATA-44", "A signature"), ["done"]),
    Routine("report-writer", 1, 60, _filing(
        "Say whether the board report includes marketplace sales",
        "MEDIUM", "ambiguity", "DATA-49", "The brief reads both ways",
        **_choose(include="Count them", exclude="Own sales only")), ["withdrawn"]),
]

# Whether its first open row holds it up, and the rest of its beat.
BEATS: dict[str, tuple[bool, dict[str, Any]]] = {
    "atlas/worktree-1": (False, {"progress": "commit 9f41c2e"}),
    "atlas/worktree-2": (False, {"progress": "commit 07bd3a1"}),
    "billing-bot": (True, {"progress": "invoice 2148"}),
    "release-bot": (False, {"progress": "build 4.2.0-rc3", "waits_on": ["billing-bot"]}),
    "support-bot": (False, {"progress": "41 tickets today"}),
    "etl-nightly": (True, {"progress": "18 of 23 models"}),
    "report-writer": (False, {"progress": "section 3 of 5", "waits_on": ["etl-nightly"]}),
}

# The filer, hours ago, the decision, and the note with which it was reversed.
DECISIONS: list[tuple[str, float, dict[str, Any], str]] = [
    ("atlas/worktree-2", 5, {
        "chose": "Store prices as whole cents", "rejected": "A decimal column", "item": "SHOP-219",
        "why": "The processor counts in cents, so nothing is rounded twice.", "costly_to_undo": True}, ""),
    ("etl-nightly", 30, {
        "chose": "Partition the orders table by month", "rejected": "Partition by region", "item": "DATA-52",
        "why": "Nine of the ten slowest queries filter by date.", "costly_to_undo": True}, ""),
    ("atlas/worktree-1", 75, {
        "chose": "Put product slugs in public URLs", "rejected": "Keep numeric ids", "item": "SHOP-198",
        "why": "They read better in search results.", "costly_to_undo": True},
     "Slugs change when a product is renamed. Keep the id, and add the slug after it."),
    ("support-bot", 2, {
        "chose": "Reply in the customer's language", "rejected": "Reply in English", "item": "HELP-899",
        "why": "The ticket was written in Portuguese."}, ""),
    ("release-bot", 20, {
        "chose": "Group the changelog by area", "rejected": "List commits by date", "item": "REL-133"}, ""),
    ("report-writer", 52, {
        "chose": "Show the median order value", "rejected": "Show the mean", "item": "DATA-58",
        "why": "Three wholesale orders double the mean."}, ""),
]
# fmt: on
