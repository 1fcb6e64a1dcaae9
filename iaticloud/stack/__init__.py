"""The processes of an installation: starting and supervising them, queueing tasks, and their health."""
