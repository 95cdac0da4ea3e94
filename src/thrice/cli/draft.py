import json
from dataclasses import replace

import click

from thrice.cli.common import at_terminal, current_workspace, json_option, print_json, say, warn
from thrice.cli.scan import scope_options
from thrice.cli.ui.reading import (
    YES,
    ask_to_send,
    describe_sending,
    offer_reading,
    report_reading,
    request_for,
)
from thrice.cli.ui.scan_report import warn_of
from thrice.errors import UserError
from thrice.reading.accept import Taken
from thrice.reading.asking import set_aside
from thrice.reading.prompts import refusal_text
from thrice.reading.reply import read_reply
from thrice.reading.run import Reading, first_pages, pages_handed_out
from thrice.reading.state import Request, load_state
from thrice.reading.writers import CLAUDE, CODEX, COMMAND, choose_writer
from thrice.review.decisions.recovery import recover
from thrice.review.queue.drafts import find_draft, pending_drafts
from thrice.scan.drafts import Drafted, draft_candidates, refresh_draft
from thrice.scan.run import ScanOptions, log_history
from thrice.scan.triage import waiting_behind
from thrice.text import count, shorten
from thrice.upkeep.logged_work import last_scan_took_all_projects
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.paths import Workspace

_NOTHING_NEW = "Nothing new to draft. `thrice review` looks at new history, and can have your agent read it."
_REFUSALS_ROOM = 16_000  # characters, so that a client shows them all


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--refresh", is_flag=True, help="Renew an uncommitted draft's evidence, keeping your edits.")
@click.option("--about", metavar="TEXT", help="Have a model draft this topic, however seldom it came up.")
@click.option("--session", metavar="ID|last", help="Have a model draft what worked in one session.")
@click.option(
    "--prompt", "only_prompt", is_flag=True, help="Print what your model would read, and send nothing."
)
@click.option("--page", metavar="N", type=click.IntRange(min=1), help="Print one page of the prompt.")
@click.option(
    "--reply",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Check an answer to the prompt, and draft what passes. - is stdin.",
)
@click.option("--yes", is_flag=True, help="Have your model read the history, without asking.")
@click.option(
    "--writer", type=click.Choice([CLAUDE, CODEX, COMMAND]), default=None, help="Which model reads."
)
@scope_options
@json_option
def draft(
    ids: tuple[str, ...],
    refresh: bool,
    about: str | None,
    session: str | None,
    only_prompt: bool,
    page: int | None,
    reply: str | None,
    yes: bool,
    writer: str | None,
    options: ScanOptions,
    as_json: bool,
) -> None:
    """Draft what the last scan found, or those named; or have your model read the history and draft."""
    prints, sends = only_prompt or page is not None, yes or writer is not None
    if refresh and not ids:
        raise click.UsageError("--refresh needs a draft's name or id.")
    if bool(ids) + (about is not None) + (session is not None) > 1:
        raise click.UsageError("Give ids, --about or --session, and only one of them.")
    if bool(ids) + prints + sends + (reply is not None) > 1:
        raise click.UsageError("Give ids, --prompt, --reply or --yes, and only one of them.")
    if any(given is not None and not given.strip() for given in (about, session)):
        raise UserError(
            "--about needs a topic, and --session an id.", hint='For example: --about "how I release".'
        )
    workspace = current_workspace()
    recover(workspace)
    options = replace(options, all_projects=options.all_projects or last_scan_took_all_projects(workspace))
    request = request_for(options, about or "", session or "")
    if prints:
        _print_prompt(workspace, options, request, page)
    elif reply is not None:
        _take_reply(
            workspace, request if request.is_narrow else load_state(workspace).request, reply, as_json
        )
    elif sends or request.is_narrow:
        _send(_reading(workspace, options, request), writer or "", yes=yes, as_json=as_json)
    else:
        if not ids and not as_json and at_terminal() and (taken := offer_reading(workspace, options)):
            report_reading(workspace, taken)
        _draft_candidates(workspace, ids, refresh, as_json)


def _reading(workspace: Workspace, options: ScanOptions, request: Request) -> Reading:
    warn_of(workspace, log_history(workspace, options))  # the last minute's work is not in the log yet
    return Reading(workspace, request)


def _print_prompt(workspace: Workspace, options: ScanOptions, request: Request, page: int | None) -> None:
    pages = pages_handed_out(workspace, request) if page and page > 1 else []
    pages = pages or _reading(workspace, options, request).hand_out()
    if page and page > len(pages):
        raise UserError(f"The prompt has {count(len(pages), 'page')}.", hint="Answer it with `--reply FILE`.")
    shown = pages[page - 1 : page] if page else first_pages(pages)
    last = page or len(shown)
    say("\n".join(shown))
    if last < len(pages):
        say(
            f"\n(That was page {last} of {len(pages)}. Read on before you answer:"
            f" `thrice draft --prompt --page {last + 1}`.)"
        )
    elif page:
        say(
            f"\n(That was page {last} of {len(pages)}. Hand in your answer with `thrice draft --reply FILE`.)"
        )


def _take_reply(workspace: Workspace, request: Request, source: str, as_json: bool) -> None:
    from thrice.cli.polish import FROM_A_FILE, read_given  # slow to import, with its prompts

    reading = Reading(workspace, request)
    taken = reading.take(read_reply(read_given(source)), FROM_A_FILE)
    _report(workspace, taken, as_json, names_refusals=False)  # they follow in full
    if taken.refusals:
        again = json.dumps(
            {"drafts": [refusal.draft for refusal in taken.refusals]}, indent=1, ensure_ascii=False
        )
        path = workspace.display(set_aside(workspace, "refused.json", again))
        room = max(_REFUSALS_ROOM // len(taken.refusals), 300)
        details = [shorten(refusal_text(reading.history, refusal), room) for refusal in taken.refusals]
        raise UserError(
            "\n\n".join([f"{count(len(details), 'draft')} did not pass the check.", *details]),
            hint=f"Drop these, or repair them and hand in only those, once. They are saved in {path}.",
        )


def _send(reading: Reading, wanted: str, *, yes: bool, as_json: bool) -> None:
    prompts, writer = reading.prompts, choose_writer(wanted)
    describe_sending(reading, writer)
    if not yes and ask_to_send(prompts) != YES:
        warn("Nothing was sent.")
        return
    taken = reading.send(writer)
    _report(reading.workspace, taken, as_json)
    if (taken.refusals or reading.history.request.is_narrow) and not (taken.drafts or taken.held_back):
        raise click.exceptions.Exit(1)


def _report(workspace: Workspace, taken: Taken, as_json: bool, *, names_refusals: bool = True) -> None:
    if not as_json:
        report_reading(workspace, taken, names_refusals=names_refusals)
        _name_the_next_step(workspace)
        return
    drafts = [find_draft(workspace, skill.name) for skill in taken.drafts]
    print_json(
        {
            "drafts": [found.as_json(workspace) for found in drafts],
            "held_back": taken.held_back,
            "refused": [{"name": refusal.name, "problems": refusal.problems} for refusal in taken.refusals],
            "unwatched": [{"name": one.name, "problems": one.problems} for one in taken.unwatched],
            "note": taken.note,
            "evidence": " ".join(found.why for found in drafts),
        }
    )


def _draft_candidates(workspace: Workspace, ids: tuple[str, ...], refresh: bool, as_json: bool) -> None:
    result = (
        Drafted([refresh_draft(workspace, name) for name in ids], 0)
        if refresh
        else draft_candidates(workspace, ids)
    )
    for mishap in result.mishaps:
        warn(mishap)
    if as_json:
        drafts = [find_draft(workspace, skill.name).as_json(workspace) for skill in result.written]
        print_json({"drafts": drafts, "held_back": result.held_back})
    else:
        for skill in result.written:
            say(f"{'Refreshed' if refresh else 'Drafted'} {workspace.display(skill.file)}")
        later = waiting_behind(CandidateStore(workspace).ranked())
        if later and not ids:
            say(f"{count(len(later), 'more draft')} will follow as you decide these.")
        elif not result.written and not result.held_back:
            say(_NOTHING_NEW)
        _name_the_next_step(workspace)
    if result.held_back:
        warn(f"{count(result.held_back, 'draft')} held back by a full queue. Run `thrice review`.")
        if ids:
            raise click.exceptions.Exit(1)


def _name_the_next_step(workspace: Workspace) -> None:
    if pending := pending_drafts(workspace):
        say(f"Pending, best first: {', '.join(found.name for found in pending)}.\nNext: `thrice review`.")
