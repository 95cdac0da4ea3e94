"""Typed access to phrases.toml."""

import tomllib
from pathlib import Path
from typing import Any

_DATA = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))

TITLES: dict[str, str] = _DATA["titles"]
TASKS: dict[str, str] = _DATA["tasks"]
WORK: dict[str, str] = _DATA["work"]
CHECKS: dict[str, dict[str, str]] = _DATA["checks"]
RISKS: dict[str, dict[str, str]] = _DATA["risks"]
FLAG_NAMES: dict[str, str] = _DATA["parameters"]["flags"]
NUMBER_NAMES: dict[str, str] = _DATA["parameters"]["numbers"]
POSITION_NAMES: dict[str, list[str]] = _DATA["parameters"]["positions"]
CODE_FLAGS = frozenset(_DATA["parameters"]["code"])
PROSE_FLAGS = frozenset(_DATA["parameters"]["prose"])
ADVICE: dict[str, dict[str, Any]] = _DATA["advice"]
TOPICS: dict[str, str] = _DATA["topics"]
