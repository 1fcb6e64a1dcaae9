from pathlib import Path

from iaticloud.settings.environment import HOME
from iaticloud.settings.parsing import env

REFERENCES_FOLDER = Path(env.str("REFERENCES_FOLDER", default="") or HOME / "references").expanduser()
REFERENCES_MAX_FILE_BYTES = env.int("REFERENCES_MAX_FILE_MB", default=128) << 20
