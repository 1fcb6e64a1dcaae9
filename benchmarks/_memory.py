"""Watches the memory of all the processes of one installation."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from benchmarks import Figure

SECONDS_BETWEEN_LOOKS = 1.5
_LIMIT = "8,000 or less"


class MemoryWatch:
    """Adds up proportional set sizes, so that a page which several processes share counts once."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self._roots: dict[str, int] = {}
        self._peak = 0.0
        self._peak_held: Counter[str] = Counter()

    def include(self, name: str, process_id: int) -> None:
        """Count this process, and all that it starts."""
        self._roots[name] = process_id

    @contextmanager
    def watching(self) -> Iterator[None]:
        finished = threading.Event()

        def watch() -> None:
            while not finished.wait(SECONDS_BETWEEN_LOOKS):
                self._look()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            finished.set()

    def peaks(self, label: str) -> Iterator[Figure]:
        """The peaks since the last call. Solr maps its index, and the kernel takes those pages back when it must."""
        self._look()
        peak, held = self._peak, self._peak_held
        self._peak, self._peak_held = 0, Counter()
        yield Figure(f"{label}, peak memory with mapped files", peak, "MB")
        yield Figure(f"{label}, peak memory without mapped files", held.total(), "MB", _LIMIT)
        for part, megabytes in held.most_common():
            yield Figure(f"{label}, of that {part}", megabytes, "MB")

    def _look(self) -> None:
        whole, held = 0.0, Counter[str]()
        for process_id, part in self._parts().items():
            sizes = _megabytes(process_id)
            whole += sizes["Pss"]
            held[part] += round(sizes["Pss"] - sizes["Pss_File"])
        self._peak = max(self._peak, whole)
        self._peak_held = max(self._peak_held, held, key=Counter.total)

    def _parts(self) -> dict[int, str]:
        """The part of the stack that each process is, by its id."""
        parts = {}
        for name, process_id in list(self._roots.items()):
            with suppress(psutil.Error):
                root = psutil.Process(process_id)
                for process in (root, *root.children(recursive=True)):
                    parts[process.pid] = self._service_of(process) or name
        # Solr may outlive the process that started it.
        with suppress(OSError, ValueError):
            parts[int((self._home / "solr" / "pid").read_text())] = "Solr"
        return parts

    def _service_of(self, process: psutil.Process) -> str:
        """Each service of `serve` writes to a log that bears its name."""
        with suppress(OSError):
            output = Path(f"/proc/{process.pid}/fd/1").readlink()
            if output.parent == self._home / "logs":
                return output.stem
        return ""


def _megabytes(process_id: int) -> Counter[str]:
    """The kernel's sums for a process, by name. Nothing if it has ended."""
    try:
        text = Path(f"/proc/{process_id}/smaps_rollup").read_text()
    except OSError:
        return Counter()
    return Counter({name: round(int(size) * 1024 / 1e6) for name, size in re.findall(r"(\w+): +(\d+) kB", text)})
