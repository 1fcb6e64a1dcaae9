"""The platform that the apps stand on: settings, commands, runs, the stack, the admin and the query API.

It imports no app, and finds what they declare through `registry`.
"""

from iaticloud.celery import app as celery_app

__all__ = ["celery_app"]
__version__ = "0.3.0"
