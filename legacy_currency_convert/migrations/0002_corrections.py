import secrets

from django.db import migrations, models


def announce_pinned_rates(apps, schema_editor):
    """Pinned rates now outrank every source, so amounts that are already indexed must be checked against them."""
    if apps.get_model("legacy_currency_convert", "MonthlyAverage").objects.filter(pinned=True).exists():
        apps.get_model("legacy_currency_convert", "Revision").objects.update(stamp=secrets.token_hex(8))


class Migration(migrations.Migration):
    dependencies = [("legacy_currency_convert", "0001_initial")]

    operations = [
        migrations.AddField("monthlyaverage", "pinned_at", models.DateTimeField(editable=False, null=True)),
        migrations.AddField(
            "monthlyaverage",
            "source_value",
            models.FloatField("the source's figure", editable=False, null=True, help_text="Unpinning restores it."),
        ),
        migrations.AlterField(
            "monthlyaverage",
            "pinned",
            models.BooleanField(
                default=False, help_text="Use this rate before any other of its currency and month. Typing a value pins it."
            ),
        ),
        migrations.AddIndex(
            "monthlyaverage", models.Index(condition=models.Q(pinned=True), fields=["pinned_at"], name="pinned_rates")
        ),
        migrations.RunPython(announce_pinned_rates, migrations.RunPython.noop),
    ]
