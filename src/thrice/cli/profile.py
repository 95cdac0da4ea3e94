import click

from thrice.cli.common import json_option, optional_workspace, print_json, say
from thrice.identity.preferences import read_identity, switch_profile
from thrice.identity.profiles import checked_name, current_profile, pinned_profile, profile_names
from thrice.text import count
from thrice.workspace.paths import SETTINGS


@click.group()
def profile() -> None:
    """Keep work and personal preferences apart.

    To pin a repository to one profile, put `profile: NAME` in the frontmatter of its config/BUDGET.md.
    """


@profile.command("list")
@json_option
def list_profiles(as_json: bool) -> None:
    """List profiles, marking the one that applies here."""
    workspace = optional_workspace()
    current, pinned = current_profile(workspace), pinned_profile(workspace)
    sizes = {name: read_identity(name).memories for name in sorted({current, *profile_names()})}
    if as_json:
        profiles = [{"name": name, "memories": size} for name, size in sizes.items()]
        print_json({"current": current, "pinned": pinned, "profiles": profiles})
        return
    for name, size in sizes.items():
        note = f", pinned by {SETTINGS}" if name == pinned else ""
        say(f"{'*' if name == current else ' '} {name} ({count(size, 'memory', 'memories')}{note})")


@profile.command()
@click.argument("name")
@json_option
def switch(name: str, as_json: bool) -> None:
    """Use profile NAME from now on, making it if it is new."""
    name = checked_name(name)
    pinned = pinned_profile(optional_workspace())
    is_new = switch_profile(name)
    if as_json:
        print_json({"active": name, "created": is_new, "pinned": pinned})
        return
    say(f"Switched to {'a new profile, ' if is_new else 'profile '}{name}.")
    if pinned and pinned != name:
        say(f"This repository still uses {pinned}, which {SETTINGS} pins.")
