"""Codex: hooks.json, a rules file, and a table in config.toml for MCP."""

import json
import re
import tomllib
from hashlib import sha256
from pathlib import Path
from typing import Any

from thrice.agents.additions import Wanted
from thrice.agents.client import hook_entries, mcp_server, setting, shared_skills
from thrice.agents.launch import is_our_hook, thrice_words
from thrice.agents.site import Site
from thrice.hook import GUARDED_COMMANDS
from thrice.workspace.client_homes import codex_home
from thrice.workspace.files import read_optional

TITLE = "Codex"
_LONGEST_SESSION_END_SECONDS = 3
# Codex starts an MCP server with none of the environment but what it is told to pass on.
_STORE_VARIABLES = ["THRICE_HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"]
_PYTHONS = ["python", "python3", *(f"python3.{minor}" for minor in range(11, 16)), "py", "python.exe"]


home = codex_home


def wanted(site: Site, *, mcp: bool) -> list[Wanted]:
    folder = _folder(site)
    hooks, rules, config = folder / "hooks.json", folder / "rules" / "thrice.rules", folder / "config.toml"
    patterns = list(map(_literal, _guarded_prefixes(thrice_words(portable=site.is_shared(rules)))))
    reason = "Only a person may approve a skill."
    rule = "".join(
        f'prefix_rule(pattern={p}, decision="prompt", justification="{reason}")\n' for p in patterns
    )
    files = [
        Wanted(
            hooks,
            entries=hook_entries(site, hooks, "Stop", _LONGEST_SESSION_END_SECONDS, before_tool="PreToolUse"),
        ),
        Wanted(rules, f"# Written by `thrice install`.\n{rule}"),
        *shared_skills(site),
    ]
    if mcp:
        server = mcp_server(site, config) | {"env_vars": _STORE_VARIABLES}
        values = "".join(f"{key} = {_literal(value)}\n" for key, value in server.items())
        files.append(Wanted(config, table=f"[mcp_servers.thrice]\n{values}"))
    return files


def distrust(site: Site) -> str:
    """Codex skips a hook silently until the person has trusted it. That choice is not ours to record."""
    try:
        config = tomllib.loads(read_optional(home() / "config.toml"))
        states = config.get("hooks", {}).get("state", {})
        if all(
            states.get(key, {}).get("trusted_hash") == digest and states[key].get("enabled", True)
            for key, digest in trust_records(_folder(site) / "hooks.json").items()
        ):
            return ""
    except (ValueError, AttributeError, TypeError):
        return "Correct Codex's config.toml and hooks.json: one of them is not in the form that it reads."
    return "Start `codex`, and trust the folder and thrice's hooks when it asks (or under /hooks)."


def trust_records(file: Path) -> dict[str, str]:
    """The key and hash that Codex stores in config.toml for each of our hooks, once it is trusted."""
    records = {}
    for name, groups in (setting(file, "hooks") or {}).items():
        event = re.sub("(?<=.)(?=[A-Z])", "_", name).lower()
        for number, group in enumerate(groups):
            for position, hook in enumerate(group.get("hooks", [])):
                if is_our_hook(json.dumps(hook)):
                    identity = _literal({"event_name": event, "hooks": [{"async": False} | hook]}, ",", ":")
                    key = f"{file}:{event}:{number}:{position}"
                    records[key] = "sha256:" + sha256(identity.encode()).hexdigest()
    return records


def _guarded_prefixes(own: list[str]) -> list[list[Any]]:
    """Codex matches whole words from the start, and a list stands for any of its words.

    No word can stand for a folder, so every call with `-C` is asked about.
    """
    folders = ("", ".venv/bin/", "./.venv/bin/", "venv/bin/")
    pythons = [folder + name for folder in folders for name in (_PYTHONS[:2] if folder else _PYTHONS)]
    calls: list[list[Any]] = [
        [[*(f"{folder}thrice" for folder in folders), "thrice.exe"]],
        [pythons, "-m", "thrice"],
        [["uv", "pipx", "poetry"], "run", "thrice"],
        ["uvx", "thrice"],
    ]
    calls += [own] * (own != ["thrice"])
    return [*([*call, [*GUARDED_COMMANDS, "review-skill", "-C"]] for call in calls), ["review-skill"]]


def _folder(site: Site) -> Path:
    return site.root / ".codex" if site.root else home()


def _literal(value: Any, comma: str = ", ", colon: str = ": ") -> str:
    """JSON for text and lists is also valid TOML and Starlark."""
    return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(comma, colon))
