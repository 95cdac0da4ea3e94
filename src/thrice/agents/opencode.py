"""OpenCode has no shell hooks. One plugin calls ours, and adds the permission rule and the MCP server."""

from pathlib import Path

from thrice.agents.additions import Wanted
from thrice.agents.client import shared_skills
from thrice.agents.plugins import plugin
from thrice.agents.site import Site
from thrice.workspace.client_homes import config_home

TITLE = "OpenCode"


def home() -> Path:
    return config_home() / "opencode"


def wanted(site: Site, *, mcp: bool) -> list[Wanted]:
    path = (site.root / ".opencode" if site.root else home()) / "plugins" / "thrice.js"
    return [plugin(site, "opencode", path, "opencode-plugin.js", mcp=mcp), *shared_skills(site)]


def distrust(site: Site) -> str:
    return ""  # OpenCode loads plugins without asking
