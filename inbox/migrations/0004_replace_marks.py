"""The key-value table `Mark` becomes typed tables and columns."""

import json
from typing import Any

from django.db import migrations, models
from django.db.models import BigAutoField, CharField, DateField, DateTimeField, IntegerField, TextField

_JOBS = ("tick", "worker-tick", "serving", "listening", "reminder", "new-rows-notice")


def copy_marks(apps: Any, schema_editor: Any) -> None:
    def rows(model: str) -> Any:
        return apps.get_model("inbox", model).objects.using(schema_editor.connection.alias)

    state = {}
    for name, at, text in rows("Mark").values_list("name", "at", "text"):
        kind, key = name.split(":")[0], name.split(":")[-1]
        if name in _JOBS:
            rows("LastRun").create(job=name, at=at)
        if name == "serving":
            state["served_address"] = text
        elif name == "team-rules":
            state["team_instructions"] = text
        elif name == "digest":
            state["last_digest_on"] = text
        elif name == "new-rows-since":
            state["new_rows_since"] = at
        elif name == "escalation-backlog":
            backlog = json.loads(text)
            for pk in rows("Blocker").only("pk").in_bulk(backlog["waiting"]):
                rows("PendingEscalation").create(blocker_id=pk)
            for noticed_at in backlog["noticed_at"]:
                rows("ThrottleHit").create(key="escalation-notice", at=noticed_at)
        elif kind == "result":
            rows("ChannelResult").create(destination=key, at=at, error=text)
        elif kind == "callback-gone":
            rows("Agent").filter(pk=key).update(gone_callback_hash=text)
        elif kind == "waiters":
            rows("WaiterCount").create(process=key, at=at, count=int(text))
        elif name not in _JOBS:
            rows("ThrottleHit").create(key=name, at=at)
    rows("InboxState").create(pk=1, **state)


def _table(name: str, **fields: Any) -> migrations.CreateModel:
    return migrations.CreateModel(name, list(fields.items()))


_KEY: dict[str, Any] = {"primary_key": True, "serialize": False}
_ID = {**_KEY, "auto_created": True, "verbose_name": "ID"}


class Migration(migrations.Migration):
    dependencies = [("inbox", "0003_digests")]

    operations = [
        _table(
            "InboxState",
            id=BigAutoField(**_ID),
            team_instructions=TextField(default=""),
            served_address=TextField(default=""),
            last_digest_on=DateField(null=True),
            new_rows_since=DateTimeField(null=True),
        ),
        _table("LastRun", job=CharField(max_length=16, **_KEY), at=DateTimeField()),
        _table(
            "PendingEscalation",
            blocker=models.OneToOneField("inbox.blocker", models.CASCADE, related_name="+", **_KEY),
        ),
        _table("ThrottleHit", id=BigAutoField(**_ID), key=TextField(db_index=True), at=DateTimeField()),
        _table("ChannelResult", destination=TextField(**_KEY), at=DateTimeField(), error=TextField()),
        _table("WaiterCount", process=TextField(**_KEY), at=DateTimeField(), count=IntegerField()),
        migrations.AddField("agent", "gone_callback_hash", CharField(default="", max_length=64)),
        migrations.RunPython(copy_marks),
        migrations.DeleteModel("Mark"),
    ]
