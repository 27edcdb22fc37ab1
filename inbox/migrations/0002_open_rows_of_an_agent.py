from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("inbox", "0001_initial"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="blocker",
            name="blocker_of_agent",
        ),
        migrations.AddIndex(
            model_name="blocker",
            index=models.Index(fields=["agent", "status", "instance", "place"], name="blocker_of_agent"),
        ),
    ]
