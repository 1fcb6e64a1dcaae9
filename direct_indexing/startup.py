"""What is finished before the site or a command reads the IATI cores."""

from direct_indexing.jobs.recovery import finish_stopped_update, finish_upgrade, prepare_totals

AT_START = [finish_stopped_update, prepare_totals]
# A site comes up at once and leaves this to its workers. A command has none.
BEFORE_COMMANDS = [finish_upgrade]
