"""`doctor`: what works for each agent, and the fix for what does not."""

import shlex
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from thrice.agents.changes import plan_changes
from thrice.agents.clients import CLIENTS, TITLES, detected_clients
from thrice.agents.launch import PORTABLE_HOOK
from thrice.agents.links import exposures, link_problems
from thrice.agents.plugins import ran_without_plugin
from thrice.agents.site import Site
from thrice.errors import UserError
from thrice.history.fields import mapping
from thrice.history.files import files_in
from thrice.history.latest import first_events, newest_files
from thrice.history.readers import READERS
from thrice.model.events import Event
from thrice.review.decisions.unfinished import HOW_TO_RECOVER, unfinished_decisions
from thrice.review.record.guards import approved_guards
from thrice.setup.install import GUARDS_NEED_HOOKS, TAKE_GUARDS, has_hooks_for_guards
from thrice.workspace.files import read_optional
from thrice.workspace.hiding import leaks
from thrice.workspace.mishaps import recorded_mishaps
from thrice.workspace.paths import Workspace
from thrice.workspace.skills import HIDDEN_SKILL_FILE, SKILL_FILE, drafted_skills


@dataclass
class Problem:
    problem: str
    fix: str


@dataclass
class AgentHealth:
    name: str
    history_places: list[str]
    history_files: int
    hooks: list[str] = field(default_factory=list)  # "project", "user", both or neither
    trusted: bool = False
    gives_no_events: bool = False
    takes_guards: bool = False


@dataclass
class Health:
    agents: list[AgentHealth] = field(default_factory=list)
    last_scan: dict[str, Any] = field(default_factory=dict)
    last_error: str = ""
    broken_links: list[str] = field(default_factory=list)
    guards: list[str] = field(default_factory=list)  # in force
    exposed_drafts: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def report(self, problem: str, fix: str) -> None:
        self.problems.append(Problem(problem, fix))


def examine(workspace: Workspace) -> Health:
    health = Health()
    sites = {"project": Site(workspace), "user": Site(None)}
    if not workspace.is_initialised:
        health.report("This repository is not set up, so hooks do nothing here.", "Run `thrice init`.")
    for decision in unfinished_decisions(workspace):
        health.report(decision, HOW_TO_RECOVER)
    for mishap in recorded_mishaps(workspace):
        health.report(mishap, "Everything else was done. Upgrade thrice, or report this line.")
    for leak in leaks(workspace):
        health.report(*leak)
    present = {*detected_clients(), *(name for site in sites.values() for name in site.receipt.agents)}
    for name in TITLES:
        places = list(READERS[name].default_places())
        files = [path for path, _, _ in files_in(places)]
        if name in present or files:
            health.agents.append(agent := AgentHealth(name, list(map(str, places)), len(files)))
            agent.takes_guards = name in TAKE_GUARDS
            latest = _check_history(agent, files, health)
            if name in CLIENTS:
                _check_hooks(agent, sites, latest, health)
    if not health.agents:
        health.report("No coding agent was found.", "Name yours with `thrice install --agent NAME`.")
    _check_scans(workspace.state / "last-scan.json", [site.error_log for site in sites.values()], health)
    _check_skills(workspace, health)
    for guard in approved_guards(workspace):
        if guard.answer and has_hooks_for_guards(workspace):
            health.guards.append(guard.record.name)
        elif guard.answer:
            health.report(f"The guard {guard.record.name} is not in force.", GUARDS_NEED_HOOKS)
        elif guard.answer is None:
            health.report(f"You have not agreed to the guard {guard.record.name}.", "Run `thrice review`.")
    return health


def _check_history(agent: AgentHealth, files: list[str], health: Health) -> list[Event]:
    """Gives the latest events. It does not go by the last scan, as a client that changed may start none."""
    newest = newest_files(files)
    latest = first_events(newest)
    if newest and not latest:
        agent.gives_no_events = True
        health.report(
            f"{TITLES[agent.name]} has history, but its newest files give no events.",
            "If you have worked in it, its format may have changed: upgrade thrice. "
            f"For details, run `thrice scan --from {shlex.quote(newest[0])}`.",
        )
    return latest


def _check_hooks(agent: AgentHealth, sites: dict[str, Site], latest: list[Event], health: Health) -> None:
    client = CLIENTS[agent.name]
    command = f"thrice install --agent {agent.name}"
    installed = {scope: site for scope, site in sites.items() if agent.name in site.receipt.agents}
    if not installed:
        health.report(f"{client.TITLE} has no hooks.", f"Run `{command}`.")
    for scope, site in installed.items():
        wanted = client.wanted(site, mcp=agent.name in site.receipt.with_mcp)
        try:
            stale = [change.key for change in plan_changes(site, wanted, and_remove_the_rest=False).changes]
        except UserError as error:
            health.report(error.message, error.hint)
            continue
        if stale:
            fix = f"Run `{command}{' --user' * (scope == 'user')}`."
            health.report(f"{client.TITLE}'s set-up is missing or out of date in {', '.join(stale)}.", fix)
        if site.key(wanted[0].path) in stale:
            continue
        agent.hooks.append(scope)
        if site.is_shared(wanted[0].path) and not shutil.which(PORTABLE_HOOK):
            health.report(
                f"{client.TITLE}'s hooks call `{PORTABLE_HOOK}`, which is not found.", "Put it on PATH."
            )
        if step := client.distrust(site):
            health.report(f"{client.TITLE} will not run the {scope} hooks yet.", step)
        elif ran_without_plugin(site, agent.name, wanted[0].path, latest):
            health.report(
                f"{client.TITLE}'s last session ran without {site.key(wanted[0].path)}, "
                "so nothing scanned it or asked before an approval.",
                f"Restart `{agent.name}` and send a message. "
                f"If this stays, upgrade thrice and run `{command}`.",
            )
        agent.trusted = agent.trusted or not step


def _check_scans(record: Path, logs: list[Path], health: Health) -> None:
    health.last_scan = mapping(read_optional(record))
    for problem in health.last_scan.get("problems", []):
        health.report(f"In the last scan: {problem}", "Run `thrice scan --from FILE` on it for details.")
    logs = [log for log in logs if read_optional(log).strip()]
    if not logs:
        return
    newest = max(logs, key=lambda log: log.stat().st_mtime)
    health.last_error = read_optional(newest).strip().splitlines()[-1]
    if not record.exists() or newest.stat().st_mtime > record.stat().st_mtime:
        health.report(health.last_error, "Run `thrice install`, then `thrice done`. A good scan clears this.")


def _check_skills(workspace: Workspace, health: Health) -> None:
    # An unfinished approval has no links yet, on purpose.
    health.broken_links = [] if unfinished_decisions(workspace) else link_problems(workspace)
    for problem in health.broken_links:
        health.report(
            f"{problem}.", "Run `thrice doctor --fix`, after moving away any file of your own there."
        )
    if ways := exposures(workspace):
        drafts = [draft for draft in drafted_skills(workspace) if draft.file.name == SKILL_FILE]
        health.exposed_drafts = [draft.name for draft in drafts]
        for draft in drafts:
            fix = f"Rename {workspace.display(draft.file)} to {HIDDEN_SKILL_FILE}."
            health.report(f"Agents can load the draft {draft.name}, because {ways[0]}.", fix)
