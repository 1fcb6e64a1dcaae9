from django.dispatch import Signal

# Sent after the commit, once for each import, update or admin edit that changed a rate. With `in_background` true
# (from a task or the admin) a receiver queues its work; otherwise (from a command) it does the work at once.
rates_changed = Signal()
