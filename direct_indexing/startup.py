"""What is finished before the site or a command reads the IATI cores."""

from direct_indexing.jobs.recovery import finish_stopped_update, prepare_totals

AT_START = [finish_stopped_update, prepare_totals]
