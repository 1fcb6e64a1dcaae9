from pathlib import Path

import platformdirs

from iaticloud.settings.parsing import env
from iaticloud.storage.home import default_home

HOME = Path(env.str("IATICLOUD_HOME", default="") or default_home()).expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
CACHE = platformdirs.user_cache_path("iaticloud")
