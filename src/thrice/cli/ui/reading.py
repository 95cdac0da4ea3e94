"""Asks before anything goes to a model, and reports what came back."""

import shutil
import textwrap

import click

from thrice.agents.clients import TITLES
from thrice.cli.common import at_terminal, say, warn
from thrice.errors import UserError
from thrice.reading.accept import Taken
from thrice.reading.history import History
from thrice.reading.run import Reading
from thrice.reading.state import Request, changing_state, load_state
from thrice.reading.writers import Writer, available_writer
from thrice.scan.run import ScanOptions, parse_since
from thrice.text import count, join_words, one_line, printable
from thrice.workspace import clock
from thrice.workspace.paths import Workspace

YES, NO, NEVER = "y", "n", "never"
_NAMED = 6


def request_for(options: ScanOptions, about: str = "", session: str = "") -> Request:
    return Request(about, session, options.all_projects, parse_since(options.since, clock.now()) or "")


def offer_reading(workspace: Workspace, options: ScanOptions, *, is_asked_for: bool = False) -> Taken | None:
    """Offers a reading where there is a writer and enough new history. A failed one only warns."""
    state, reading = load_state(workspace), Reading(workspace, request_for(options))
    if not (is_asked_for or state.is_due(reading.history.work)):
        return None
    try:
        if (writer := available_writer()) is None:
            return None
        describe_sending(reading, writer)
        answer = ask_to_send(reading.prompts, can_be_never=True)
        with changing_state(workspace) as state:
            state.never = answer == NEVER
        if answer == YES:
            return reading.send(writer)
    except UserError as error:
        warn(f"{error.message}\n{error.hint}")
        return None
    reading.note_offered()
    later = (
        "It will not be offered here again"
        if answer == NEVER
        else "It is offered again after a few more sessions"
    )
    say(f"Nothing was sent. {later}; `thrice review --read` asks at any time.")
    return None


def describe_sending(reading: Reading, writer: Writer) -> None:
    prompts, request = reading.prompts, reading.history.request
    sessions = join_words(
        [
            count(number, f"{TITLES.get(agent, agent)} session")
            for agent, number in reading.sessions_by_agent.most_common()
        ]
    )
    projects = {event.project for entry in reading.history.shown.turns for event in entry.events} - {""}
    where = "from this and other projects" if projects and request.all_projects else "from this project"
    warn(f"{writer.name} can read your history, and draft rules and skills from it.")
    describe(
        writer,
        reading.history,
        prompts,
        f"what you typed and pasted in {sessions} {where}, with commands, errors and file names",
    )


def describe(writer: Writer, history: History, prompts: list[str], holds: str) -> None:
    files = [one.name for one in history.instructions]
    files[_NAMED:] = [f"{len(files) - _NAMED} more files"] * (len(files) > _NAMED)
    told = join_words(
        [*files, *["your skills"] * bool(history.skills), *["earlier drafts"] * bool(history.settled)]
    )
    size = f"{sum(map(len, prompts)):,} characters in {count(len(prompts), 'call')}"
    for label, text in (
        ("Sends", f"{holds}{f'; also {told}' * bool(told)}. Secrets are redacted."),
        ("To", f"{writer.name}: {size}, and one more call if a draft needs repair."),
        ("Cost", writer.payer),
    ):
        width = max(min(shutil.get_terminal_size().columns, 110) - 1, 30)
        lead = f"  {label:7}"
        warn(
            textwrap.fill(
                text,
                width,
                initial_indent=lead,
                subsequent_indent=" " * len(lead),
                break_on_hyphens=False,
                break_long_words=False,
            )
        )


def ask_to_send(prompts: list[str], *, can_be_never: bool = False) -> str:
    if not at_terminal():
        raise UserError(
            "Nothing was sent: there is no terminal to ask at.",
            hint="Read it with `--prompt`, and send it with `--yes`.",
        )
    choices = click.Choice([YES, NO, "v", *[NEVER] * can_be_never], case_sensitive=False)
    question = "Send it? (v shows all of it" + "; never: not in this repository" * can_be_never + ")"
    while (answer := click.prompt(question, NO, type=choices, err=True)) == "v":
        click.echo_via_pager(printable("\n".join(prompts)))
    return str(answer)


def report_reading(workspace: Workspace, taken: Taken, *, names_refusals: bool = True) -> None:
    for draft in taken.drafts:
        say(f"Drafted {workspace.display(draft.file)}")
    if taken.held_back:
        say(f"{count(taken.held_back, 'more draft')} will follow as you decide these: the queue is full.")
    for refusal in taken.refusals if names_refusals else ():
        say(f"Refused {refusal.name}: {one_line(refusal.problems[0], 300)}")
    for refusal in taken.unwatched:
        say(f"Kept {refusal.name}, but not its test for `thrice usage`: {one_line(refusal.problems[0], 400)}")
    if not (taken.drafts or taken.held_back or taken.refusals):
        say("The model found nothing that deserves a draft.")
    if taken.note:
        say(f"The model's note: {one_line(taken.note, 600)}")
