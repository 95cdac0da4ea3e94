"""OpenCode has no shell hooks. One plugin calls ours, and adds the permission rule and the MCP server."""

import json
import os
from pathlib import Path

from thrice.agents.additions import Wanted
from thrice.agents.client import GUARDED_GLOBS, shared_skills
from thrice.agents.launch import PORTABLE_HOOK, hook_words, thrice_words
from thrice.agents.site import Site

TITLE = "OpenCode"


def home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "opencode"


def wanted(site: Site, *, mcp: bool) -> list[Wanted]:
    plugin = (site.root / ".opencode" if site.root else home()) / "plugins" / "thrice.js"
    portable = site.is_shared(plugin)
    setup = {
        "hook": [PORTABLE_HOOK] if portable else hook_words(),
        "errorLog": None if portable else str(site.error_log),
        "guarded": GUARDED_GLOBS,
        "mcp": [*thrice_words(portable=portable), "mcp"] if mcp else None,
    }
    source = Path(__file__).with_name("opencode-plugin.js").read_text(encoding="utf-8")
    return [Wanted(plugin, source.replace("SETUP", json.dumps(setup, indent=2), 1)), *shared_skills(site)]


def distrust(site: Site) -> str:
    return ""  # OpenCode loads plugins without asking
