import json
from datetime import datetime, timedelta
from pathlib import Path

from tests.support import NOW, run_thrice
from thrice.identity import preferences as identity
from thrice.identity.importing import Entry
from thrice.mining.activity import digest_sessions
from thrice.mining.run import Work
from thrice.model.events import EDIT, OK, PROMPT, SHELL, Event
from thrice.times import stamp


def ago(days):
    return stamp(datetime.fromisoformat(NOW) - timedelta(days=days))


def store(text, times=1, days=0, tags=None):
    identity.import_memories(None, [Entry("test", text, tags, ago(days))] * times, ())


def pad_to(total):
    store("Lunch was late.", total - identity.read_identity("default").memories)


def findings(scoring=None, profile="default"):
    """By name, with a minus before what is avoided."""
    found = identity.read_identity(profile, scoring).findings
    return {"-" * one.pattern.is_avoided + one.pattern.name: one for one in found}


def contents(profile="default"):
    return sorted(memory.content for memory in identity.list_memories(profile, 0, scanned=True))


def session(name, prompts=(), commands=(), edited=(), days=0, project="~/gone"):
    """What mining makes of a session in which all of this went well."""
    done = [(PROMPT, "", {"text": text}) for text in prompts]
    done += [(SHELL, "", {"command": text, "outcome": OK}) for text in commands]
    done += [(EDIT, path, {"outcome": OK}) for path in edited]
    events = [
        Event(
            ago(days),
            "claude",
            kind,
            target,
            payload,
            id=f"{name}-{number}",
            session=name,
            cwd="/w",
            root="/w",
        )
        for number, (kind, target, payload) in enumerate(done)
    ]
    return digest_sessions(Work(events), project)[0]


def thrice(*arguments, **options):
    """Runs outside any repository."""
    return run_thrice(*arguments, cwd=Path.home(), **options)


def report(*arguments, **options):
    return json.loads(thrice(*arguments, "--json", **options).stdout)
