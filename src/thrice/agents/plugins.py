"""The JavaScript file by which a client with no shell hooks calls ours."""

import json
from pathlib import Path

from thrice.agents.additions import Wanted
from thrice.agents.client import GUARDED_GLOBS
from thrice.agents.launch import PORTABLE_HOOK, hook_words, thrice_words
from thrice.agents.site import Site
from thrice.hook import IMPORTING_AGENTS, NEEDS_PERSON
from thrice.model.events import Event
from thrice.times import seconds

_SECONDS_TO_START = 60  # a plugin may run just before the session's first record is written


def plugin(site: Site, client: str, path: Path, source: str, *, mcp: bool) -> Wanted:
    """The part that all plugins share, followed by the client's own `source`."""
    portable = site.is_shared(path)
    setup = {
        "hook": [PORTABLE_HOOK] if portable else hook_words(),
        "variables": {IMPORTING_AGENTS[client]: "1"} if client in IMPORTING_AGENTS else {},
        "errorLog": None if portable else str(site.error_log),
        "signOfLife": None if portable else str(_sign_of_life(site, client)),
        "guarded": GUARDED_GLOBS,
        "needsPerson": NEEDS_PERSON,
        "mcp": [*thrice_words(portable=portable), "mcp"] if mcp else None,
    }
    start, rest = (Path(__file__).with_name(name).read_text("utf-8") for name in ("plugin-start.js", source))
    return Wanted(path, f"{start.replace('SETUP', json.dumps(setup, indent=2), 1)}\n{rest}")


def ran_without_plugin(site: Site, client: str, path: Path, events: list[Event]) -> bool:
    """Whether a session began where and when the plugin at `path` should have run, and it did not."""
    if path.suffix != ".js" or site.is_shared(path):
        return False
    starts: dict[str, float] = {}
    for event in events:
        if not event.payload.get("by_person") and (
            not site.root or Path(event.cwd).is_relative_to(site.root)
        ):
            starts.setdefault(event.session, seconds(event.ts))
    sign, last_start = _sign_of_life(site, client), max(starts.values(), default=0)
    has_run = sign.exists() and sign.stat().st_mtime > last_start - _SECONDS_TO_START
    return last_start > path.stat().st_mtime and not has_run


def _sign_of_life(site: Site, client: str) -> Path:
    """A file in which the plugin notes when it last ran. Clients do not say when one fails to load."""
    return site.error_log.with_name(f"{client}.ran")
