"""Gemini CLI: hooks and MCP in settings.json, and a policy file."""

import os
from pathlib import Path

from thrice.agents.additions import Entry, Wanted
from thrice.agents.client import hook_entries, mcp_server, setting, shared_skills
from thrice.agents.site import Site
from thrice.hook import GUARDED_COMMANDS
from thrice.workspace.client_homes import gemini_home

TITLE = "Gemini CLI"
_IN_COMMAND = r'([^"\\]|\\.)*'  # up to the end of its JSON string, which a description may follow
_CALL = rf'thrice{_IN_COMMAND} (\\"|\x27)?({"|".join(GUARDED_COMMANDS)})'
# Gemini skips a rule whose pattern has a quantifier on a group that holds another.
_POLICY = f"""# Written by `thrice install`: only a person may approve a skill.
[[rule]]
toolName = "run_shell_command"
argsPattern = '"command":"review-skill|"command":"{_IN_COMMAND}({_CALL}|bin/review-skill)'
decision = "ask_user"
priority = 999
"""


home = gemini_home


def wanted(site: Site, *, mcp: bool) -> list[Wanted]:
    settings = (site.root / ".gemini" if site.root else home()) / "settings.json"
    entries = hook_entries(site, settings, "AfterAgent", timeout=10_000)  # milliseconds
    if mcp:
        entries.append(Entry(("mcpServers", "thrice"), mcp_server(site, settings)))
    return [
        Wanted(settings, entries=entries, allow_comments=True),
        Wanted(home() / "policies" / "thrice.toml", _POLICY),  # Gemini ignores a project's policies
        *shared_skills(site),
    ]


def distrust(site: Site) -> str:
    settings = home() / "settings.json"
    if setting(settings, "hooksConfig", "enabled") is False:
        return f"Remove `hooksConfig.enabled` from {settings}."
    asks = setting(settings, "security", "folderTrust", "enabled") is not False
    if not site.root or not asks or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return ""
    choices = (setting(home() / "trustedFolders.json") or {}).items()
    covering = [
        (len(folder), choice)
        for folder, choice in choices
        if site.root.is_relative_to(Path(folder).parent if choice == "TRUST_PARENT" else folder)
    ]
    if covering and max(covering)[1] != "DO_NOT_TRUST":
        return ""
    return "Start `gemini` here, and trust the folder when it asks (or under /permissions)."
