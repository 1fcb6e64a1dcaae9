import subprocess
import sys
from argparse import ArgumentParser
from typing import Any

from iaticloud import registry
from iaticloud.commands import ProductCommand
from iaticloud.home import SOURCE
from iaticloud.search import get_solr
from solr import collections


class Command(ProductCommand):
    help = "Serve the API on loopback until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, **options: Any) -> None:
        collections.ensure(get_solr(), registry.cores().values())
        address = f"127.0.0.1:{options['port']}"
        command = [sys.executable, "-m", "gunicorn", "iaticloud.wsgi", "--bind", address, "--threads", "16"]
        with subprocess.Popen(command, cwd=SOURCE) as web:
            self.stdout.write(f"API: http://{address}/api/v2/activity")
            try:
                web.wait()
            except KeyboardInterrupt:
                web.terminate()
