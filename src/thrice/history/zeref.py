"""Event logs: Zeref's PATTERNS.jsonl, and those of other thrice workspaces."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from thrice.history.source import Source
from thrice.model.events import LOG_VERSION, Event
from thrice.workspace.log.lines import LineParser

_DECODER: msgspec.json.Decoder[Any] = msgspec.json.Decoder()
_TIME = re.compile(rb'(?i)"(?:ts|timestamp)"\s*:')
_EVENT = re.compile(rb'"(?i:event)"\s*:\s*"')


def default_places() -> Iterable[Path]:
    return []  # a repository's own log is read where it is


def recognises(path: Path, head: bytes) -> bool:
    if not _EVENT.search(head):
        return False
    return any(_TIME.search(line) and _EVENT.search(line) for line in head.splitlines()[:10])


def read(source: Source) -> Iterable[Event]:
    source.restart()  # a line's id depends on how many identical lines came before it
    parser = LineParser()
    for record in source.records(_DECODER):
        try:
            yield parser.event_of(record, is_ours=isinstance(record, dict) and record.get("v") == LOG_VERSION)
        except ValueError as error:
            source.damaged.append(f"{source.line}: {error}")
