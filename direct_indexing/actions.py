"""The buttons for IATI work on the admin's front page."""

from iaticloud.admin.buttons import Action

ACTIONS = [
    Action(
        "update",
        "Update IATI data",
        "direct_indexing.tasks.start",
        "Fetches the datasets that have changed, and drops those that were withdrawn. The first update loads them all.",
        {"update": True},
    ),
    Action(
        "rebuild",
        "Rebuild IATI cores",
        "direct_indexing.tasks.start",
        "Builds the IATI cores again beside the live ones, checks them, and then replaces the live ones. "
        "Readers see the old data until then. It takes as long as a first load, and twice the disk space.",
        {"update": False},
        ask_first=True,
    ),
    Action(
        "cancel",
        "Cancel all tasks",
        "direct_indexing.tasks.revoke_all_tasks",
        "Empties every queue, those of other apps too, and cancels the runs under way. Steps that have started finish.",
        ask_first=True,
    ),
]
