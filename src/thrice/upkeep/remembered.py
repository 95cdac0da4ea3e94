"""Keeps what was derived in the log's index, for as long as its inputs stay the same."""

from collections.abc import Callable
from hashlib import sha256
from typing import TypeVar

import msgspec

from thrice import __version__
from thrice.mishaps import survived
from thrice.workspace.log.events import open_log
from thrice.workspace.log.index import LogIndex
from thrice.workspace.log.reading import is_read_only
from thrice.workspace.paths import Workspace

Input = TypeVar("Input")
Result = TypeVar("Result")


def remembered(
    workspace: Workspace,
    name: str,
    inputs: object,
    work_out: Callable[[], Result],
    kind: type[Result],
    holds: Callable[[Result], bool] = lambda _: True,
) -> Result:
    """Calls `work_out` only if the log or `inputs` have changed, or the last result no longer `holds`."""
    if not workspace.is_initialised or is_read_only(workspace):
        return work_out()
    with open_log(workspace) as log:
        fingerprint = sha256(repr([__version__, log.index.note("observed"), inputs]).encode()).hexdigest()
        if log.index.note(f"{name} inputs") == fingerprint:
            result = msgspec.json.decode(log.index.note(name), type=kind)
            if holds(result):
                return result
    faults = len(survived)
    result = work_out()
    if len(survived) > faults:
        return result
    with open_log(workspace) as log:
        log.index.set_note(f"{name} inputs", fingerprint)
        log.index.set_note(name, msgspec.json.encode(result).decode())
    return result


def each_remembered(
    index: LogIndex, work_out: Callable[[list[Input]], list[Result]], kind: type[Result], inputs: list[Input]
) -> list[Result]:
    """For results that depend on one input each. `work_out` is given only those that are new."""
    if index.note("derived by") != __version__:
        index.forget_derived()
        index.set_note("derived by", __version__)
    keys = [sha256(msgspec.msgpack.encode(one)).hexdigest()[:24] for one in inputs]
    decode = msgspec.msgpack.Decoder(kind).decode
    results = {key: decode(data) for key, data in index.derived(keys).items()}
    new = {key: one for key, one in zip(keys, inputs, strict=True) if key not in results}
    results |= zip(new, work_out(list(new.values())), strict=True)
    index.keep_derived({key: msgspec.msgpack.encode(results[key]) for key in new})
    return [results[key] for key in keys]
