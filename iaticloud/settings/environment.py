from pathlib import Path

import environ
import platformdirs

from iaticloud.home import default_home

env = environ.Env()

HOME = Path(env.str("IATICLOUD_HOME", default="") or default_home()).expanduser().resolve()
HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
CACHE = platformdirs.user_cache_path("iaticloud")
