import click

from thrice.agents.clients import CLIENTS
from thrice.cli.common import current_workspace, json_option, print_json, say
from thrice.setup import install as setup
from thrice.text import join_words

_agent_option = click.option(
    "--agent",
    "agents",
    multiple=True,
    type=click.Choice(list(CLIENTS), case_sensitive=False),
    help="Only this agent. May be repeated.",
)
_user_option = click.option("--user", is_flag=True, help="For all your repositories, not only this one.")
_dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


@click.command()
@_agent_option
@_user_option
@click.option("--mcp", is_flag=True, help="Also register `thrice mcp` as an MCP server.")
@_dry_run_option
@json_option
def install(agents: tuple[str, ...], user: bool, mcp: bool, dry_run: bool, as_json: bool) -> None:
    """Set up the agents found here: hooks, /review-skill, and a rule to ask before approving.

    Settings are merged, never replaced. Without --user, this also runs `init`; with it, the hooks
    act only in repositories that have had `init`.
    """
    outcome = setup.install(None if user else current_workspace(), agents, mcp=mcp, dry_run=dry_run)
    _report(outcome, "Set up {}. Check with `thrice doctor`.", dry_run, as_json)


@click.command()
@_agent_option
@_user_option
@_dry_run_option
@json_option
def uninstall(agents: tuple[str, ...], user: bool, dry_run: bool, as_json: bool) -> None:
    """Remove what `install` added. Your skills, drafts and other settings stay."""
    outcome = setup.uninstall(None if user else current_workspace(), agents, dry_run=dry_run)
    _report(outcome, "Removed thrice from {}.", dry_run, as_json)


def _report(outcome: setup.Outcome, summary: str, dry_run: bool, as_json: bool) -> None:
    if as_json:
        changes = [{"action": change.action, "path": change.key} for change in outcome.changes]
        print_json({"agents": outcome.agents, "changes": changes, "notes": outcome.notes, "dry_run": dry_run})
        return
    for change in outcome.changes:
        say(f"Would {change.action} {change.key}" if dry_run else f"{change.action.title()}d {change.key}")
    if not outcome.changes:
        say("Nothing to change.")
    elif not dry_run:
        say(summary.format(join_words([CLIENTS[name].TITLE for name in outcome.agents if name in CLIENTS])))
    for note in outcome.notes:
        say(note)
