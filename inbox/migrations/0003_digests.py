"""Every row gains a digest. The recipe is repeated here, since a migration must not follow later code."""

import hashlib
import hmac
import json
from typing import Any

from django.db import migrations, models
from django.utils.crypto import salted_hmac

_BATCH = 500
_ID = models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")
_DECISION_KINDS = ("refusal", "policy", "ambiguity")
_TASK_OPTIONS = [{"word": "done", "fixes": True}, {"word": "decline"}]
_PARTS = ("kind", "item", "action", "options", "missing", "recommended")


def _plain(value: Any) -> Any:
    if isinstance(value, list):
        return [{name: _plain(option[name]) for name in sorted(option) if option[name]} for option in value]
    return " ".join(value.split()) if isinstance(value, str) else value


def _hashes(row: dict[str, Any], key: bytes) -> tuple[str, str]:
    def keyed(name: str, value: object) -> str:
        return hmac.digest(key, json.dumps([name, value]).encode(), "sha256").hex()

    parts = {part: _plain(row[part]) for part in _PARTS if row[part]}
    if parts["kind"] not in _DECISION_KINDS and parts["options"] == _TASK_OPTIONS:
        parts.pop("missing", None)
    wording = hashlib.sha256(json.dumps([parts["action"], parts["options"]]).encode()).hexdigest()[:32]
    return keyed("question", {part: keyed(part, value) for part, value in parts.items()}), wording


def take_digests(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    key = salted_hmac("inbox.DigestKey", "", algorithm="sha256").hexdigest()
    apps.get_model("inbox", "DigestKey").objects.using(connection.alias).create(pk=1, value=key)
    rows = apps.get_model("inbox", "Blocker").objects.using(connection.alias).order_by("pk")
    last = 0
    while batch := list(rows.filter(pk__gt=last).values("pk", *_PARTS)[:_BATCH]):
        with connection.cursor() as cursor:
            cursor.executemany(
                "UPDATE inbox_blocker SET digest = %s, wording_hash = %s, predates_digests = %s WHERE id = %s",
                [(*_hashes(row, bytes.fromhex(key)), True, row["pk"]) for row in batch],
            )
        last = batch[-1]["pk"]


def _index(name: str, fields: str, **where: object) -> migrations.AddIndex:
    index = models.Index(name=name, fields=fields.split(), condition=models.Q(**where))
    return migrations.AddIndex("blocker", index)


class Migration(migrations.Migration):
    dependencies = [("inbox", "0002_open_rows_of_an_agent")]

    operations = [
        migrations.CreateModel("DigestKey", [("id", _ID), ("value", models.CharField(max_length=64))]),
        migrations.AddField("blocker", "digest", models.CharField(default="", max_length=64)),
        migrations.AddField("blocker", "exact", models.BooleanField(default=False)),
        migrations.AddField("blocker", "hidden", models.JSONField(default=dict)),
        migrations.AddField("blocker", "other_wordings", models.JSONField(default=list)),
        migrations.AddField("blocker", "predates_digests", models.BooleanField(default=False)),
        migrations.AddField("blocker", "wording_hash", models.CharField(default="", max_length=32)),
        migrations.AddField("event", "question", models.JSONField(null=True)),
        _index("blocker_open_wordings", "status wording_hash agent instance place", status="open"),
        _index("blocker_answer_by_digest", "digest answered_at", answered_at__isnull=False),
        migrations.RunPython(take_digests, migrations.RunPython.noop),
    ]
