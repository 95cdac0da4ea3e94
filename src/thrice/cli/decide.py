"""The queue's twins: each decision as a command, for scripts and agents."""

from functools import partial

import click

from thrice.cli.common import at_terminal, current_workspace, json_option, print_json, say, warn
from thrice.cli.ui.delivery import agent_choice, named_agents
from thrice.cli.ui.editor import edit_draft
from thrice.cli.ui.ignored import asking_about_ignored, ignored_option
from thrice.cli.ui.outcomes import mention_missing_hooks, report, report_deferral
from thrice.errors import UserError
from thrice.review.checks.validation import step_warnings
from thrice.review.decisions.approve import approve_drafts, submit_draft
from thrice.review.decisions.recovery import recover
from thrice.review.decisions.reject import defer_draft, reject_drafts, reopen_rejection
from thrice.review.queue.drafts import RULE, find_draft, find_drafts
from thrice.review.record.guards import approved_guards, note_answer
from thrice.upkeep.guards.arming import arm_guards
from thrice.workspace.paths import Workspace

_digest_option = click.option(
    "--digest", metavar="DIGEST", help="Refuse unless the draft is still the text that `show` printed."
)
_names_argument = click.argument("names", metavar="NAME...", nargs=-1, required=True)
_digests_option = click.option(
    "--digest",
    "digests",
    multiple=True,
    metavar="DIGEST",
    help="Refuse unless the draft is still the text that `show` printed. Give one for each name, in order.",
)
message_option = click.option(
    "-m", "--message", default="", metavar="TEXT", help="Your own commit message, such as one a hook demands."
)
_allow_option = click.option(
    "--allow",
    "allowed",
    multiple=True,
    metavar="ID",
    help="Commit a value that was pointed out as private. May be repeated.",
)


def recovered(workspace: Workspace) -> Workspace:
    for note in recover(workspace):
        warn(note)
    return workspace


def _confirm_rules(workspace: Workspace, names: tuple[str, ...]) -> None:
    """With no digest and no `--as`, the person has not seen which of their files a rule will change."""
    if rules := [draft for draft in find_drafts(workspace, names) if draft.kind == RULE]:
        from thrice.cli.ui.screen import show_rules  # slow to import

        show_rules(workspace, rules)
        if not click.confirm("Make this change?"):
            raise UserError("Nothing was changed.", hint="Choose another place with `--as`.")


@click.command()
@_names_argument
@_digests_option
@click.option(
    "--as",
    "form",
    type=click.Choice(["rules", "agents", "skill"]),
    help="Put a rule in _shared/rules.md, AGENTS.md or a skill, and not in the file that agents load.",
)
@click.option(
    "--deliver",
    "agents",
    multiple=True,
    type=agent_choice,
    help="For a rule: add the line that this agent needs to get it, as in CLAUDE.md. May be repeated.",
)
@click.option("--user", "personal", is_flag=True, help="Make it a personal skill, for all your repositories.")
@click.option("--no-commit", is_flag=True, help="Stage the changes, and leave the commit to you.")
@_allow_option
@ignored_option
@message_option
@json_option
def approve(
    names: tuple[str, ...],
    digests: tuple[str, ...],
    form: str | None,
    agents: tuple[str, ...],
    personal: bool,
    no_commit: bool,
    allowed: tuple[str, ...],
    allow_ignored: bool,
    message: str,
    as_json: bool,
) -> None:
    """Make drafts into skills or rules for your agents, and commit only that."""
    workspace = recovered(current_workspace())
    if not (names := _without_teammates_guards(workspace, names, as_json)):
        return
    if at_terminal() and not (digests or form or personal or as_json):
        _confirm_rules(workspace, names)
    attempt = partial(
        approve_drafts,
        workspace,
        names,
        shown=digests,
        form=form or "",
        personal=personal,
        commits=not no_commit,
        message=message,
        allowed=allowed,
        deliver_to=named_agents(agents),
    )
    report(workspace, *asking_about_ignored(workspace, attempt, allow_ignored), as_json=as_json)


def _without_teammates_guards(workspace: Workspace, names: tuple[str, ...], as_json: bool) -> tuple[str, ...]:
    """Approving a guard that is already committed lets it act for this person too."""
    guards = {found.record.name: found.record for found in approved_guards(workspace) if not found.answer}
    agreed = [name for name in names if name in guards]
    others = [name for name in names if name not in guards]
    if agreed:
        find_drafts(workspace, others)  # one bad name decides none
    for name in agreed:
        note_answer(workspace, guards[name], agrees=True)
        arm_guards(workspace)
        warn(f"You have agreed to the guard. `thrice undo {name}` takes that back.")
        mention_missing_hooks(workspace)
    if as_json and not others:
        print_json({"agreed": agreed})
    return tuple(others)


@click.command()
@_names_argument
@click.option("--reason", metavar="TEXT", help="Why. It is committed, for your team to read.")
@_digests_option
@ignored_option
@message_option
@json_option
def reject(
    names: tuple[str, ...],
    reason: str | None,
    digests: tuple[str, ...],
    allow_ignored: bool,
    message: str,
    as_json: bool,
) -> None:
    """Turn drafts down. They are not offered again for `rejection_days` (90 by default)."""
    if reason is None and not at_terminal():
        raise click.UsageError("Say why, with --reason TEXT.")
    workspace = recovered(current_workspace())
    if reason is None:
        drafts = find_drafts(workspace, names, digests)
        names, digests = tuple(draft.name for draft in drafts), tuple(draft.digest for draft in drafts)
        reason = str(click.prompt("Why? (this is committed)"))
    attempt = partial(reject_drafts, workspace, names, reason, shown=digests, message=message)
    report(workspace, *asking_about_ignored(workspace, attempt, allow_ignored), as_json=as_json)


@click.command()
@_names_argument
@click.option("-m", "--message", default="", metavar="TEXT", help="A note for the log. Nothing is committed.")
@json_option
def defer(names: tuple[str, ...], message: str, as_json: bool) -> None:
    """Leave drafts for later. After three times, a draft comes first in the queue."""
    workspace = recovered(current_workspace())
    drafts = [defer_draft(workspace, draft.name, message=message) for draft in find_drafts(workspace, names)]
    if as_json:
        listed = [draft.as_json(workspace) for draft in drafts]
        print_json(listed[0] if len(listed) == 1 else {"drafts": listed})
    else:
        for draft in drafts:
            report_deferral(draft)


@click.command()
@click.argument("name")
@_digest_option
@_allow_option
@ignored_option
@message_option
@json_option
def submit(
    name: str, digest: str | None, allowed: tuple[str, ...], allow_ignored: bool, message: str, as_json: bool
) -> None:
    """Commit a draft, unapproved and unlinked, for a teammate to decide."""
    workspace = recovered(current_workspace())
    attempt = partial(submit_draft, workspace, name, shown=digest, message=message, allowed=allowed)
    report(workspace, asking_about_ignored(workspace, attempt, allow_ignored), as_json=as_json)


@click.command()
@click.argument("name")
@ignored_option
@message_option
@json_option
def reopen(name: str, allow_ignored: bool, message: str, as_json: bool) -> None:
    """Take back a rejection, by the draft's name or id."""
    workspace = recovered(current_workspace())
    attempt = partial(reopen_rejection, workspace, name, message=message)
    report(workspace, asking_about_ignored(workspace, attempt, allow_ignored), as_json=as_json)


@click.command()
@click.argument("name")
@click.option(
    "--drop-step",
    "dropped",
    multiple=True,
    metavar="N",
    type=int,
    help="Open no editor: take this step out, and renumber the rest. May be repeated.",
)
def edit(name: str, dropped: tuple[int, ...]) -> None:
    """Open a draft in git's editor, and check the result. Changing `name` renames the draft."""
    workspace = recovered(current_workspace())
    draft = find_draft(workspace, name)
    if dropped:
        from thrice.review.queue.dropping import apply_drop, plan_drop  # slow to import

        drop = plan_drop(draft, dropped)
        draft = apply_drop(workspace, drop)
        say("\n".join(line for diff in drop.diffs.values() for line in diff))
        for note in drop.notes:
            warn(f"! {note}")
    else:
        draft = edit_draft(workspace, draft)
    for warning in step_warnings(workspace, draft.skill):
        warn(f"! {warning}")
    say(f"Next: `thrice show {draft.name}`.")
