from datetime import timedelta
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models
from django.utils import timezone

LINK_LASTS = timedelta(days=3)


def end_links_that_a_leaver_may_have_made(apps: Any, schema_editor: Any) -> None:
    """Nobody knows who made the links so far, so those from before the latest loss of rights go."""
    database = schema_editor.connection.alias
    events = apps.get_model("inbox", "Event").objects.using(database)
    losses = events.filter(
        models.Q(detail__startswith="deactivated ") | models.Q(detail__contains=" from admin to "),
        blocker=None,
        at__gt=timezone.now() - LINK_LASTS,
    )
    if latest := losses.aggregate(at=models.Max("at"))["at"]:
        links = apps.get_model("inbox", "SignInLink").objects.using(database)
        links.filter(expires_at__lte=latest + LINK_LASTS).delete()


def _maker(related_name: str) -> Any:
    return models.ForeignKey(
        null=True,
        on_delete=django.db.models.deletion.PROTECT,
        related_name=related_name,
        to=settings.AUTH_USER_MODEL,
    )


class Migration(migrations.Migration):
    dependencies = [("inbox", "0007_who_answers")]

    operations = [
        migrations.RunPython(end_links_that_a_leaver_may_have_made, migrations.RunPython.noop),
        migrations.AddField("signinlink", "made_by", _maker("+")),
        migrations.AddField("signinlink", "made_on_server", models.BooleanField(default=False)),
        migrations.AddField("inboxstate", "passwords_off_for", models.TextField(default="")),
        migrations.CreateModel(
            name="SignOn",
            fields=[
                (
                    "person",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="sign_on",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("email", models.TextField(default="")),
                ("invited_by", _maker("+")),
                ("issuer", models.TextField(default="")),
                ("subject", models.TextField(default="")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=~models.Q(email=""), fields=["email"], name="one_person_per_email"
                    ),
                    models.UniqueConstraint(
                        condition=~models.Q(subject=""),
                        fields=["issuer", "subject"],
                        name="one_person_per_subject",
                    ),
                ]
            },
        ),
    ]
