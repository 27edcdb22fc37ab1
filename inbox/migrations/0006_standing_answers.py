import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0005_what_a_row_carries"),
    ]

    operations = [
        migrations.CreateModel(
            name="StandingAnswer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                ("revision", models.IntegerField()),
                ("verdict", models.TextField()),
                ("note", models.TextField(default="")),
                ("given_at", models.DateTimeField()),
                ("expires_at", models.DateTimeField()),
                ("ended_at", models.DateTimeField(null=True)),
                ("ending", models.CharField(default="", max_length=16)),
                (
                    "agent",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="inbox.agent",
                    ),
                ),
                (
                    "given_by",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="standing_given",
                        to="inbox.blocker",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="blocker",
            name="standing_answer",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="uses",
                to="inbox.standinganswer",
            ),
        ),
        migrations.AddIndex(
            model_name="blocker",
            index=models.Index(
                condition=models.Q(("standing_answer__isnull", False)),
                fields=["standing_answer", "created_at"],
                name="blocker_standing_uses",
            ),
        ),
        migrations.AddConstraint(
            model_name="standinganswer",
            constraint=models.UniqueConstraint(
                condition=models.Q(("ended_at", None)), fields=("digest", "agent"), name="one_standing_answer"
            ),
        ),
    ]
