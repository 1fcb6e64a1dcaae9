import django.utils.timezone
from django.db import migrations, models


def send_statuses_again(apps, schema_editor):
    """They went without the `authentication` header, and the gateway may have answered 200 and changed nothing."""
    datasets = apps.get_model("hdx_adapter", "Dataset").objects
    for key, sent in list(datasets.filter(sent__has_key="status").values_list("pk", "sent")):
        datasets.filter(pk=key).update(sent=sent | {"status": ""}, sent_revision=0)


class Migration(migrations.Migration):
    dependencies = [("hdx_adapter", "0001_initial")]

    operations = [
        migrations.AddField("dataset", "own_tags", models.JSONField(blank=True, default=list)),
        migrations.CreateModel(
            name="Removal",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("package_id", models.CharField(blank=True, db_index=True, max_length=100)),
                ("package_name", models.CharField(db_index=True, max_length=100, verbose_name="package")),
                ("title", models.TextField(blank=True)),
                ("wanted_resource", models.TextField(blank=True)),
                ("resource_name", models.TextField(blank=True)),
                ("removed", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={"verbose_name": "removed dataset"},
        ),
        migrations.RunPython(send_statuses_again, migrations.RunPython.noop),
    ]
