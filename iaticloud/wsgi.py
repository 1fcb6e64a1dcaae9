from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

application = get_wsgi_application()
# Commands put off loading the views and the admin. Here it would fall to the first visitor.
import_module(settings.ROOT_URLCONF)
