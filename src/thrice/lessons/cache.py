"""JSON files that can be rebuilt, so a missing or damaged one is simply empty."""

import json
from pathlib import Path
from typing import Any

from thrice.lessons.jsonl import VERSION
from thrice.workspace.files import write_atomic


def read_cache(path: Path) -> dict[str, Any]:
    try:
        values = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) and values.get("version") == VERSION else {}


def write_cache(path: Path, values: dict[str, Any]) -> None:
    write_atomic(path, json.dumps({"version": VERSION} | values) + "\n")
