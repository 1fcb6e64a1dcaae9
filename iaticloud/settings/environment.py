from pathlib import Path

import platformdirs

from iaticloud.home import default_home
from iaticloud.settings.parsing import env

HOME = Path(env.str("IATICLOUD_HOME", default="") or default_home()).expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
CACHE = platformdirs.user_cache_path("iaticloud")
