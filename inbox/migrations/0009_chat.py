import datetime
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def wake_unpaged_rows(apps: Any, schema_editor: Any) -> None:
    """A chain that had reached nobody used to end. Now it waits for someone to become reachable."""
    chains = apps.get_model("inbox", "Chain").objects.using(schema_editor.connection.alias)
    chains.filter(live=True, due_at=None, blocker__page_state="not_paged").update(waits_for_people=True)


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0008_sign_on"),
    ]

    operations = [
        migrations.CreateModel(
            name="ChatAccount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("service", models.CharField(max_length=16)),
                ("user_id", models.CharField(max_length=32)),
                ("linked_at", models.DateTimeField()),
                ("fault", models.TextField(default="")),
                ("recoveries", models.IntegerField(default=0)),
                ("only_mine", models.BooleanField(default=False)),
                ("lowest_impact", models.CharField(default="PREREQ", max_length=16)),
                ("quiet_from", models.TimeField(default=datetime.time(22, 0))),
                ("held_until", models.DateTimeField(null=True)),
                ("quiet_until", models.TimeField(default=datetime.time(8, 0))),
            ],
        ),
        migrations.CreateModel(
            name="ChatCode",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("service", models.CharField(max_length=16)),
                ("code_hash", models.CharField(max_length=64, unique=True)),
                ("expires_at", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="ChatService",
            fields=[
                ("name", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("listener", models.CharField(default="", max_length=32)),
                ("lease_ends_at", models.DateTimeField(null=True)),
                ("listening_error", models.TextField(default="")),
                ("sending_error", models.TextField(default="")),
                ("channel_error", models.TextField(default="")),
                ("tried_at", models.DateTimeField(null=True)),
                ("bot_name", models.TextField(default="")),
                ("paused_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Post",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("service", models.CharField(max_length=16)),
                ("place", models.CharField(max_length=80)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("card", "Card"),
                            ("fold", "Fold"),
                            ("prompt", "Prompt"),
                            ("draft", "Draft"),
                        ],
                        max_length=8,
                    ),
                ),
                ("loudness", models.IntegerField(default=0)),
                ("button", models.CharField(default="", max_length=64)),
                ("note", models.TextField(default="")),
                ("created_at", models.DateTimeField()),
                ("grown_at", models.DateTimeField()),
                ("reference", models.CharField(default="", max_length=128)),
                ("shown", models.CharField(default="", max_length=64)),
                ("question", models.CharField(default="", max_length=32)),
                ("question_changed_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.AddField(
            model_name="event",
            name="news",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="phone",
            name="recoveries",
            field=models.IntegerField(default=0),
        ),
        migrations.AddField(
            model_name="text",
            name="channel",
            field=models.CharField(default="sms", max_length=16),
        ),
        migrations.AddField(
            model_name="text",
            name="way",
            field=models.CharField(default="", max_length=16),
        ),
        migrations.AlterField(
            model_name="message",
            name="channel",
            field=models.CharField(
                choices=[
                    ("sms", "SMS"),
                    ("notice", "Notice"),
                    ("callback", "Callback"),
                    ("slack", "Slack"),
                    ("telegram", "Telegram"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="text",
            name="number",
            field=models.CharField(max_length=32),
        ),
        migrations.AddIndex(
            model_name="event",
            index=models.Index(condition=models.Q(("news", True)), fields=["id"], name="event_news"),
        ),
        migrations.AddField(
            model_name="chataccount",
            name="person",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="chat_accounts",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="chatcode",
            name="person",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="post",
            name="rows",
            field=models.ManyToManyField(related_name="posts", to="inbox.blocker"),
        ),
        migrations.AddConstraint(
            model_name="chataccount",
            constraint=models.UniqueConstraint(fields=("person", "service"), name="one_account_per_service"),
        ),
        migrations.AddConstraint(
            model_name="chataccount",
            constraint=models.UniqueConstraint(fields=("service", "user_id"), name="one_person_per_account"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(fields=["service", "place", "grown_at"], name="post_in_place"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(fields=["reference"], name="post_by_reference"),
        ),
        migrations.AddIndex(
            model_name="post",
            index=models.Index(
                condition=models.Q(("kind", "draft")), fields=["created_at"], name="post_drafts"
            ),
        ),
        migrations.AddField(
            model_name="chain",
            name="ways",
            field=models.CharField(default="", max_length=64),
        ),
        migrations.RunPython(wake_unpaged_rows, migrations.RunPython.noop),
    ]
