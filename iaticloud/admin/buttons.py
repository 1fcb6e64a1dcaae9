from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Action:
    """A button on the admin home that queues a task. Apps list theirs in `<app>/actions.py` as `ACTIONS`."""

    name: str  # in its address
    label: str
    task: str
    description: str
    arguments: dict[str, Any] = field(default_factory=dict)
    ask_first: bool = False
