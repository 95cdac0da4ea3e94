"""Runs made-up sessions through the real reader, miner and writer, without a repository."""

import tempfile
from pathlib import Path

from tests.support import Session
from thrice.drafting.candidates import candidates_from
from thrice.drafting.render import Renderer
from thrice.history import claude
from thrice.history.source import Source
from thrice.mining.run import Windows, mine
from thrice.mining.work import Work
from thrice.workspace.settings import Settings

PROJECT = "/work/project"


def sessions(number, build, hours_apart=2):
    """Calls `build(session, index)` on each of `number` sessions."""
    made = [Session(PROJECT, hours_ago=hours_apart * (number - index)) for index in range(number)]
    for index, session in enumerate(made):
        build(session, index)
    return made


def days(number, build):
    """The same, a day apart."""
    return sessions(number, build, hours_apart=24)


def running(number, *commands):
    """Sessions that each run the commands, with {n} standing for the session's number."""

    def build(session, index):
        for command in commands:
            session.run(command.replace("{n}", str(index + 11)))

    return sessions(number, build)


def events_of(made):
    with tempfile.TemporaryDirectory() as folder:
        events = [event for session in made for event in claude.read(Source(session.save(folder)))]
    return sorted(events, key=lambda event: event.ts)


def work_of(made):
    return Work(events_of(made))


def candidates_of(made, kind=None):
    work = work_of(made)
    found = candidates_from(mine(work, Windows()), work)
    return sorted((c for c in found if kind in (None, c.kind)), key=lambda candidate: -candidate.value)


def text_of(candidate):
    renderer = Renderer(Path("no-templates"), Settings())
    return renderer.skill(candidate, candidate.suggested_skill_name, renderer.provenance(candidate))[0]
