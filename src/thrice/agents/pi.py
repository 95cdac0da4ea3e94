"""pi has no shell hooks or permission rules. One extension stands in for both, and adds the MCP server."""

from thrice.agents.additions import Wanted
from thrice.agents.client import setting, shared_skills
from thrice.agents.plugins import plugin
from thrice.agents.site import Site
from thrice.workspace.client_homes import pi_home

TITLE = "pi"


home = pi_home


def wanted(site: Site, *, mcp: bool) -> list[Wanted]:
    path = (site.root / ".pi" if site.root else home()) / "extensions" / "thrice.js"
    return [plugin(site, "pi", path, "pi-extension.js", mcp=mcp), *shared_skills(site)]


def distrust(site: Site) -> str:
    """The choice saved for the nearest folder holds."""
    if not site.root:
        return ""
    saved = (setting(home() / "trust.json", str(folder)) for folder in (site.root, *site.root.parents))
    by_default = setting(home() / "settings.json", "defaultProjectTrust") == "always"
    is_trusted = next((choice for choice in saved if isinstance(choice, bool)), by_default)
    return "" if is_trusted else "Start `pi` here, and trust the folder when it asks (or under /trust)."
