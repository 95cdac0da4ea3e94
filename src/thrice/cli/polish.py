import contextlib
import difflib
import sys
from pathlib import Path

import click
from rich.console import Console

from thrice.cli.common import at_terminal, current_workspace, json_option, print_json, say, warn
from thrice.cli.ui.prompts import confirm
from thrice.cli.ui.reading import YES, ask_to_send, describe
from thrice.cli.ui.source_view import diff_view
from thrice.errors import UserError
from thrice.model.candidates import SUPPRESSED, SURFACED
from thrice.reading.earlier import go_back
from thrice.reading.reply import read_reply
from thrice.reading.rewrite import Rewriting
from thrice.reading.writers import CLAUDE, CODEX, COMMAND, Writer, choose_writer
from thrice.review.decisions.recovery import recover
from thrice.review.queue.drafts import Draft, find_draft
from thrice.text import one_line
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.files import decode_text, read_text
from thrice.workspace.paths import Workspace

FROM_A_FILE = "agent"  # who is recorded as the writer of text that is handed in


@click.command()
@click.argument("name")
@click.option(
    "--from",
    "source",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Call no model: take a reply to the prompt, or a rewritten SKILL.md. - is stdin.",
)
@click.option("--prompt", "only_prompt", is_flag=True, help="Print exactly what would be sent, and stop.")
@click.option("--writer", type=click.Choice([CLAUDE, CODEX, COMMAND]), default=None, help="Who writes.")
@click.option("--yes", is_flag=True, help="Send without asking.")
@click.option("--revert", is_flag=True, help="Go back to the text before the latest rewrite.")
@json_option
def polish(
    name: str,
    source: str | None,
    only_prompt: bool,
    writer: str | None,
    yes: bool,
    revert: bool,
    as_json: bool,
) -> None:
    """Have your own model rewrite a draft. Its text is checked, and stays a draft."""
    if sum(map(bool, (source, only_prompt, writer, revert))) > 1:
        raise click.UsageError("Use only one of --from, --prompt, --writer and --revert.")
    workspace = current_workspace()
    recover(workspace)
    draft = _draft_named(workspace, name)
    before = read_text(draft.skill.file)
    if only_prompt:
        say(Rewriting(workspace, draft).prompt.rstrip())
    elif revert:
        _report_change(workspace, before, go_back(workspace, draft), as_json)
    else:
        rewritten = (
            _rewritten(workspace, draft, choose_writer(writer or ""), yes)
            if source is None
            else _handed_in(Rewriting(workspace, draft), read_given(source))
        )
        _report_change(workspace, before, rewritten, as_json)
        if rewritten.digest != draft.digest and not as_json:
            say(f"Next: `thrice review`. To go back: `thrice polish {rewritten.name} --revert`.")


def polish_in_queue(workspace: Workspace, draft: Draft) -> Draft:
    """Shows what would be sent, asks, shows the diff and offers to go back. Gives the draft as it then is."""
    before = read_text(draft.skill.file)
    rewritten = _rewritten(workspace, draft, choose_writer(), yes=False)
    if rewritten.digest == draft.digest:
        return draft
    _report_change(workspace, before, rewritten, as_json=False)
    return rewritten if confirm("Keep this rewrite?") else go_back(workspace, rewritten) or draft


def _draft_named(workspace: Workspace, name: str) -> Draft:
    """`evidence` takes a candidate too, so one who gives it here is told what comes first."""
    try:
        return find_draft(workspace, name)
    except UserError as error:
        with contextlib.suppress(UserError):
            if (found := CandidateStore(workspace).find(name)).state in (SURFACED, SUPPRESSED):
                error.hint = f"It is not drafted yet. Run `thrice draft {found.cluster_id}` first."
        raise


def _rewritten(workspace: Workspace, draft: Draft, writer: Writer, yes: bool) -> Draft:
    rewriting = Rewriting(workspace, draft)
    holds = f"the draft {draft.name}, and your prompts, commands and errors from the turns that it cites"
    describe(writer, rewriting.dossier.history, [rewriting.prompt], holds)
    if not yes and ask_to_send([rewriting.prompt]) != YES:
        warn("Nothing was sent.")
        return draft
    rewritten, note = rewriting.send(writer)
    if rewritten.digest == draft.digest:
        warn(f"{writer.name} finds that the evidence supports no better draft. {one_line(note, 600)}")
    return rewritten


def _handed_in(rewriting: Rewriting, text: str) -> Draft:
    if text.lstrip().startswith(("{", "```")):
        return rewriting.take_reply(read_reply(text), FROM_A_FILE)
    return rewriting.take_text(text, FROM_A_FILE)


def _report_change(workspace: Workspace, before: str, draft: Draft, as_json: bool) -> None:
    after = read_text(draft.skill.file)
    diff = list(difflib.unified_diff(before.splitlines(), after.splitlines(), "before", "after", lineterm=""))
    if as_json:
        print_json({"draft": draft.as_json(workspace), "diff": "\n".join(diff)})
    elif not diff:
        say(f"{draft.name} is unchanged.")
    else:
        if at_terminal():
            Console(highlight=False, markup=False, emoji=False).print(diff_view(diff))
        else:
            say("\n".join(diff))
        say(f"Rewrote {workspace.display(draft.skill.file)}")


def read_given(source: str) -> str:
    return decode_text(sys.stdin.buffer.read()) if source == "-" else read_text(Path(source))
