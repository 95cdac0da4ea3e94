"""Claude Code: hooks and permission rules in settings, skills in a folder of its own."""

from thrice.agents.additions import Entry, Wanted
from thrice.agents.client import GUARDED_GLOBS, hook_entries, hook_entry, hooks_switched_off, mcp_server
from thrice.agents.own_skills import own_skills
from thrice.agents.site import Site
from thrice.workspace.client_homes import claude_home, claude_state_file

TITLE = "Claude Code"
_LOCAL_SETTINGS = ".claude/settings.local.json"
_GUARDED_TOOLS = "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit"


home = claude_home


def wanted(site: Site, *, mcp: bool) -> list[Wanted]:
    folder = site.root / ".claude" if site.root else home()
    settings = folder / ("settings.local.json" if site.root else "settings.json")
    entries = hook_entries(site, settings, "Stop", timeout=10, names_shell=True)
    entries += guard_entries(site)
    rules = [f"{tool}({glob})" for tool in ("Bash", "PowerShell") for glob in GUARDED_GLOBS]
    entries += [Entry(("permissions", "ask"), rule, is_item=True) for rule in rules]
    files = [Wanted(settings, entries=entries), *own_skills(site, folder / "skills", ("status", "stop"))]
    if mcp:
        servers = site.root / ".mcp.json" if site.root else claude_state_file()
        files.append(Wanted(servers, entries=[Entry(("mcpServers", "thrice"), mcp_server(site, servers))]))
        if site.root:
            entries.append(Entry(("enabledMcpjsonServers",), "thrice", is_item=True))
    return files


def guard_entries(site: Site) -> list[Entry]:
    """Only a worktree that has a guard pays for a hook on each call."""
    if not (site.root and site.has_guards):
        return []
    entry = hook_entry(site, site.root / _LOCAL_SETTINGS, "PreToolUse", "guard", 10, names_shell=True)
    return [Entry(entry.path, {"matcher": _GUARDED_TOOLS} | entry.value, is_item=True)]


def wanted_for_guards(site: Site) -> list[Wanted]:
    """For a worktree whose other hooks are the user's."""
    entries = guard_entries(site)
    return [Wanted(site.path(_LOCAL_SETTINGS), entries=entries)] if entries else []


def distrust(site: Site) -> str:
    files = [home() / "settings.json"]
    if site.root:
        files += [site.root / ".claude" / name for name in ("settings.json", "settings.local.json")]
    return hooks_switched_off(files)
