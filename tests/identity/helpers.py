import json
from datetime import datetime, timedelta
from pathlib import Path

from tests.support import NOW, run_thrice
from thrice.identity import preferences as identity
from thrice.identity.imports import Entry
from thrice.model.activity import Activity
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
    typed = [(ago(days), prompt) for prompt in prompts]
    return Activity(name, project, ago(days), typed, [], list(commands), list(edited), [], [])


def thrice(*arguments, **options):
    """Runs outside any repository."""
    return run_thrice(*arguments, cwd=Path.home(), **options)


def report(*arguments, **options):
    return json.loads(thrice(*arguments, "--json", **options).stdout)
