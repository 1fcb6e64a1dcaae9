"""The only package that reads the environment. docs/settings.md describes each variable."""

from iaticloud.settings.api import *
from iaticloud.settings.environment import *
from iaticloud.settings.hdx import *
from iaticloud.settings.iati import *
from iaticloud.settings.rates import *
from iaticloud.settings.recovery import *
from iaticloud.settings.reference_files import *
from iaticloud.settings.references import *
from iaticloud.settings.search import *
from iaticloud.settings.storage import *
from iaticloud.settings.web import *
from iaticloud.settings.workers import *
