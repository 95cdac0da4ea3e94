from dataclasses import asdict

import click

from thrice.agents.clients import CLIENTS, TITLES
from thrice.agents.links import repair_links
from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.cli.decide import recovered
from thrice.setup.cleaning import Cleaning, clean_workspace
from thrice.setup.doctor import AgentHealth, Health, examine
from thrice.text import count, join_words
from thrice.times import age
from thrice.workspace.clock import now


@click.command()
@click.option("--fix", is_flag=True, help="First end an unfinished decision, and mend the links to skills.")
@click.option(
    "--redact",
    is_flag=True,
    help="Instead, apply today's redaction to the log, drafts, lessons and memories.",
)
@click.option("--also", multiple=True, metavar="ID|TEXT", help="With --redact, a further value to remove.")
@json_option
def doctor(fix: bool, redact: bool, also: tuple[str, ...], as_json: bool) -> None:
    """Check each agent's history and hooks, the last scan, the links and the drafts.

    Each problem comes with its fix. The exit status is 0 whenever the check itself could run.
    """
    if (also and not redact) or (fix and redact):
        raise click.UsageError("--also needs --redact, which does not go with --fix.")
    workspace = current_workspace()
    if redact:
        _report_cleaning(clean_workspace(recovered(workspace), also), as_json)
        return
    mended = repair_links(recovered(workspace)) if fix else []
    health = examine(workspace)
    if as_json:
        print_json(asdict(health) | {"mended": mended})
        return
    for link in mended:
        say(f"Mended {link}")
    for label, text in _rows(health):
        say(f"{label:13}{text}")
    say(f"\n{count(len(health.problems), 'problem')}:" if health.problems else "\nNo problems.")
    for problem in health.problems:
        say(f"- {problem.problem}\n  Fix: {problem.fix}")


def _report_cleaning(cleaning: Cleaning, as_json: bool) -> None:
    if as_json:
        print_json(
            {"cleaned": cleaning.cleaned, "committed": [found._asdict() for found in cleaning.committed]}
        )
        return
    for path in cleaning.cleaned:
        say(f"Redacted {path}")
    say(
        "No backup was kept. A changed draft has a new digest."
        if cleaning.cleaned
        else "Nothing private needed redacting."
    )
    for found in cleaning.committed:
        say(f"! Commit {found.commit} added to {found.path}: {found.kind}")
    if cleaning.committed:
        say("Commits and tracked files are never rewritten. Revoke any secret among these.")
    else:
        say("Nothing was found in commits.")


def _rows(health: Health) -> list[tuple[str, str]]:
    scanned = health.last_scan.get("ts")
    lacking = join_words([TITLES[agent.name] for agent in health.agents if not agent.takes_guards], "or")
    return [
        *((TITLES[agent.name], _describe(agent)) for agent in health.agents),
        ("Last scan", f"{age(scanned, now())} ({scanned})" if scanned else "never"),
        ("Last error", health.last_error or "none"),
        ("Links", f"{len(health.broken_links)} broken" if health.broken_links else "healthy"),
        ("Drafts", f"{join_words(health.exposed_drafts) or 'none'} exposed"),
        (
            "Guards",
            f"{len(health.guards) or 'none'} in force" + f"; not available in {lacking}" * bool(lacking),
        ),
    ]


def _describe(agent: AgentHealth) -> str:
    history = count(agent.history_files, "history file")
    if not agent.history_files:
        history = f"no history in {join_words(agent.history_places, 'or')}"
    elif agent.gives_no_events:
        history += ", giving no events"
    if agent.name not in CLIENTS:
        return f"{history}; read at each scan, with no hooks"
    if not agent.hooks:
        return f"{history}; hooks not installed"
    return f"{history}; {join_words(agent.hooks)} hooks installed, {'' if agent.trusted else 'not '}trusted"
