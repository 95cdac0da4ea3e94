"""`install` and `uninstall`: both choose a set of agents, and make the files match it."""

import shutil
from collections.abc import Sequence
from contextlib import nullcontext
from importlib.util import find_spec
from typing import NamedTuple

from thrice.agents import claude
from thrice.agents.changes import Change, apply_changes, plan_changes
from thrice.agents.clients import CLIENTS, detected_clients
from thrice.agents.launch import PORTABLE_HOOK
from thrice.agents.links import repair_links
from thrice.agents.site import Site
from thrice.errors import UserError
from thrice.review.decisions.recovery import recover
from thrice.workspace.hiding import leaks
from thrice.workspace.locks import locked
from thrice.workspace.paths import Workspace
from thrice.workspace.scaffold import initialise

TAKE_GUARDS = ("claude", "codex")
GUARDS_NEED_HOOKS = "A guard does nothing until you run `thrice install` for Claude Code or Codex."
SERVE_HINT = "Run `pip install 'thrice[serve] @ git+URL'`, or `pip install '.[serve]'` in a clone."


class Outcome(NamedTuple):
    agents: list[str]
    changes: list[Change]
    notes: list[str]


def install(workspace: Workspace | None, names: Sequence[str], *, mcp: bool, dry_run: bool) -> Outcome:
    """Sets agents up in a worktree, or with no workspace for the user."""
    chosen = list(dict.fromkeys(names)) or detected_clients()
    if not chosen:
        raise UserError("No coding agent was found.", hint=f"Name one with `--agent {'|'.join(CLIENTS)}`.")
    if mcp and find_spec("mcp") is None:
        raise UserError(
            "`thrice mcp` needs the `serve` extra.",
            hint=SERVE_HINT,
        )
    site = Site(workspace)
    with nullcontext() if dry_run else locked(site.lock_file):
        with_mcp = {*site.receipt.with_mcp, *(chosen if mcp else [])}
        changes, notes = _reconcile(site, {*site.receipt.agents, *chosen}, with_mcp, dry_run)
    if not dry_run:
        if workspace:
            initialise(workspace)
            notes += recover(workspace)  # or a skill whose approval never ended would be linked
            changes += [Change(link, "update", None) for link in repair_links(workspace)]
            notes += [f"{leak.problem} {leak.fix}" for leak in leaks(workspace)]
        notes += [
            f"{CLIENTS[name].TITLE}: {step}" for name in chosen if (step := CLIENTS[name].distrust(site))
        ]
    if any(PORTABLE_HOOK in (change.text or "") for change in changes) and not shutil.which(PORTABLE_HOOK):
        notes.append(f"Files that git can commit call `{PORTABLE_HOOK}` by name. Put it on PATH.")
    if workspace and (twice := [name for name in chosen if name in Site(None).receipt.agents]):
        notes.append(f"`--user` already covers {', '.join(twice)}, so the start line may show twice.")
    return Outcome(chosen, changes, notes)


def uninstall(workspace: Workspace | None, names: Sequence[str], *, dry_run: bool) -> Outcome:
    site = Site(workspace)
    dry_run = dry_run or not site.receipt_file.exists()  # with nothing to remove, not even a lock is made
    with nullcontext() if dry_run else locked(site.lock_file):
        chosen = [name for name in site.receipt.agents if not names or name in names]
        agents = set(site.receipt.agents) - set(chosen)
        changes, notes = _reconcile(site, agents, agents & set(site.receipt.with_mcp), dry_run)
    if workspace and Site(None).receipt.agents:
        notes.append("What `install --user` added is still there. `thrice uninstall --user` removes it.")
    return Outcome(chosen, changes, notes)


def has_hooks_for_guards(workspace: Workspace) -> bool:
    return any(name in site.receipt.agents for site in (Site(workspace), Site(None)) for name in TAKE_GUARDS)


def follow_guards(workspace: Workspace) -> None:
    """Adds or removes Claude Code's hook for guards. Codex calls `tool` in any case."""
    site = Site(workspace)
    if site.receipt.files or "claude" in Site(None).receipt.agents:
        with locked(site.lock_file):
            _reconcile(site, set(site.receipt.agents), set(site.receipt.with_mcp), dry_run=False)


def _reconcile(
    site: Site, agents: set[str], with_mcp: set[str], dry_run: bool
) -> tuple[list[Change], list[str]]:
    clients = [(name, client) for name, client in CLIENTS.items() if name in agents]
    wanted = [file for name, client in clients for file in client.wanted(site, mcp=name in with_mcp)]
    if site.workspace and "claude" not in agents and "claude" in Site(None).receipt.agents:
        wanted += claude.wanted_for_guards(site)
    plan = plan_changes(site, wanted)
    if not dry_run:
        apply_changes(site, plan, sorted(agents), sorted(with_mcp))
    return plan.changes, plan.notes
