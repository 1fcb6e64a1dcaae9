from django.db import migrations
from django.db.models import F, Q


def queue_misread_answers(apps, schema_editor):
    """Outages of ADS's service were stored as unresolved, and its text `None` as a bibcode. Both are asked again."""
    resolved, history, compare = (
        apps.get_model("reference_pipeline", name).objects for name in ("Resolved", "History", "Compare")
    )
    outage = Q(state="unresolved", evidence__reason__icontains="status_code")
    misread = resolved.filter(outage | Q(state="resolved", bibcode="None"), latest=True, evidence__resolver="ADS")
    for key, run, state in list(misread.values_list("pk", "history", "state")):
        resolved.filter(pk=key).update(state="queued", bibcode="", score=None, evidence={})
        compare.filter(pk=key).delete()
        history.filter(pk=run).update(answered=F("answered") - 1)
        if state == "resolved":
            history.filter(pk=run).update(resolved=F("resolved") - 1)


class Migration(migrations.Migration):
    dependencies = [("reference_pipeline", "0002_pipeline")]

    operations = [migrations.RunPython(queue_misread_answers, migrations.RunPython.noop)]
