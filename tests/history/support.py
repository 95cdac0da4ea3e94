"""Reads history files the way a scan does."""

import json
import os

from hypothesis import strategies as st

from thrice.history.files import Cursor, Scope, read_new
from thrice.history.readers import READERS
from thrice.history.source import Source
from thrice.model.events import NOTICE, OUTCOME, SHELL
from thrice.times import to_stamp
from thrice.workspace.log.events import open_log
from thrice.workspace.projects import Project

# Commands that survive being one line of a file.
one_line_commands = st.text(st.characters(exclude_categories=["C", "Zl", "Zp"]), min_size=1).map(
    "run {}".format
)


def json_values(*words):
    """Any JSON, leaning on the words that a format gives meaning to."""
    word = st.sampled_from(words)
    leaves = word | st.none() | st.booleans() | st.integers() | st.text(max_size=5)
    return st.recursive(leaves, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(word, inner))


def mutations(records):
    """The records, with a few values at any depth replaced by other JSON."""
    paths = list(_paths(records))
    words = {str(step) for path in paths for step in path}
    changes = st.lists(st.tuples(st.sampled_from(paths), json_values(*sorted(words))), min_size=1, max_size=4)
    return changes.map(lambda chosen: _changed(records, chosen))


def reader_of(path):
    head = path.read_bytes()[: 2**16]
    return next((name for name, reader in READERS.items() if reader.recognises(path, head)), None)


def read(source, name=None):
    source = source if isinstance(source, Source) else Source(source)
    events = list(READERS[name or reader_of(source.path)].read(source))
    source.state = json.loads(json.dumps(source.state))  # as the cursor stores it
    return events


def stored(path, **scope):
    """A file's events as a scan would log them."""
    reading = read_new(str(path), "", Cursor(), Scope(Project(""), True, **scope))
    assert not reading.problem and not reading.damaged
    return [event for event in reading.events if event.target != NOTICE]


def payloads(events, kind):
    return [event.payload for event in events if event.event == kind]


def logged(repo):
    """The log's events, with later records folded in."""
    with open_log(repo.workspace) as log:
        return [event for event in log.read() if event.session]


def write_lines(path, records, mode="w"):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, mode, encoding="utf-8") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def runs(events):
    """Each shell command with its outcome, as the log would hold them."""
    commands, outcomes = {}, {}
    for event in events:
        if event.event == SHELL:
            commands.setdefault(event.id, event.payload["command"])
        if "outcome" in event.payload:
            outcomes.setdefault(
                event.target if event.event == OUTCOME else event.id, event.payload["outcome"]
            )
    return [(command, outcomes.get(key)) for key, command in commands.items()]


def of_kind(events, kind):
    return [event.payload.get("text", event.target) for event in events if event.event == kind]


def assert_well_formed(events):
    for event in events:
        assert to_stamp(event.ts) == event.ts and event.id and event.session
        texts = (event.target, event.session, event.subagent, event.cwd, event.payload.get("command", ""))
        assert all(isinstance(text, str) for text in texts)


def opt_in(home):
    os.environ["THRICE_HOME"] = str(home)
    (home / "config.yaml").write_text("history:\n  shell: true\n")


def _paths(value, path=()):
    members = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, member in members:
        yield (*path, key)
        yield from _paths(member, (*path, key))


def _changed(records, changes):
    records = json.loads(json.dumps(records))
    for path, value in sorted(changes, key=lambda change: -len(change[0])):
        holder = records
        for step in path[:-1]:
            holder = holder[step]
        holder[path[-1]] = value
    return records
