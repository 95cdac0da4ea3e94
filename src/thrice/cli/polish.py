import contextlib
import difflib
import sys
from pathlib import Path

import click
import msgspec
from rich.console import Console

from thrice.cli.common import at_terminal, current_workspace, json_option, print_json, say, warn
from thrice.cli.ui.prompts import confirm
from thrice.cli.ui.source_view import diff_view
from thrice.errors import UserError
from thrice.model.candidates import SUPPRESSED, SURFACED
from thrice.polishing.earlier import go_back
from thrice.polishing.pack import Pack
from thrice.polishing.reply import SCHEMA, Reply, read_reply
from thrice.polishing.rewrite import Rewriting, set_aside
from thrice.polishing.sift import Sifted, Sifting
from thrice.reading.writers import CLAUDE, CODEX, COMMAND, Writer, choose_writer
from thrice.review.drafts import Draft, find_draft
from thrice.review.recovery import recover
from thrice.text import count, join_words, one_line, printable
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.files import decode_text, read_text
from thrice.workspace.paths import Workspace
from thrice.workspace.progress import working

_FROM_A_FILE = "agent"  # who is recorded as the writer of text that comes with --from


@click.command()
@click.argument("name", required=False)
@click.option("--leads", is_flag=True, help="Send the best 20 findings, and get at most five drafts back.")
@click.option(
    "--from",
    "source",
    metavar="FILE",
    type=click.Path(exists=True, dir_okay=False, allow_dash=True),
    help="Call no model: take a rewritten SKILL.md, or with --leads a reply to the prompt. - is stdin.",
)
@click.option("--prompt", "only_prompt", is_flag=True, help="Print exactly what would be sent, and stop.")
@click.option("--writer", type=click.Choice([CLAUDE, CODEX, COMMAND]), default=None, help="Who writes.")
@click.option("--yes", is_flag=True, help="Send without asking.")
@click.option("--revert", is_flag=True, help="Go back to the text before the latest rewrite.")
@json_option
def polish(
    name: str | None,
    leads: bool,
    source: str | None,
    only_prompt: bool,
    writer: str | None,
    yes: bool,
    revert: bool,
    as_json: bool,
) -> None:
    """Have your own model rewrite a draft, or sift the leads. Its text is checked, and stays a draft."""
    if bool(name) == leads or (revert and leads):
        raise click.UsageError("Give a draft's NAME, or --leads. --revert needs a NAME.")
    if sum(map(bool, (source, only_prompt, writer, revert))) > 1:
        raise click.UsageError("Use only one of --from, --prompt, --writer and --revert.")
    workspace = current_workspace()
    recover(workspace)
    given = None if source is None else _read(source)
    if name is None:
        _sift(workspace, given, writer or "", only_prompt=only_prompt, yes=yes, as_json=as_json)
        return
    draft = _draft_named(workspace, name)
    if only_prompt:
        say(Rewriting(workspace, draft).prompt.rstrip())
    elif revert:
        before = read_text(draft.skill.file)
        _report_change(workspace, before, go_back(workspace, draft), as_json)
    else:
        before = read_text(draft.skill.file)
        rewritten = (
            _rewritten(workspace, draft, choose_writer(writer or ""), yes)
            if given is None
            else Rewriting(workspace, draft).take(given, _FROM_A_FILE)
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
                error.hint = f"It is a candidate. Run `thrice draft {found.cluster_id}` first."
        raise


def _rewritten(workspace: Workspace, draft: Draft, writer: Writer, yes: bool) -> Draft:
    rewriting = Rewriting(workspace, draft)
    reply = _ask(workspace, writer, rewriting.prompt, rewriting.gathered.pack, yes)
    text = reply and rewriting.text_in(reply)
    if reply and not text:
        warn(f"{writer.name} finds that the evidence supports no useful draft. {one_line(reply.note, 600)}")
    return rewriting.take(text, writer.kind) if text else draft


def _sift(
    workspace: Workspace, given: str | None, wanted: str, *, only_prompt: bool, yes: bool, as_json: bool
) -> None:
    reply, written_by = None if given is None else read_reply(given), _FROM_A_FILE
    sifting = Sifting(workspace, reply)
    if reply is None and not sifting.candidates:
        warn("No finding is undecided. Run `thrice scan` after more work.")
    elif only_prompt:
        say(sifting.prompt.rstrip())
    elif reply is None:
        writer = choose_writer(wanted)
        reply, written_by = _ask(workspace, writer, sifting.prompt, sifting.gathered.pack, yes), writer.kind
    sifted = sifting.take(reply, written_by) if reply else Sifted([], [])
    note = one_line(reply.note, 600) if reply else ""
    if as_json and not only_prompt:
        drafts = [find_draft(workspace, skill.name).as_json(workspace) for skill in sifted.drafts]
        refused = [
            {"name": written.name, "text": written.text(), "problems": list(map(str, problems))}
            for written, problems in sifted.refusals
        ]
        print_json({"drafts": drafts, "refused": refused, "note": note})
    elif reply:
        _report_sifted(workspace, sifted, note)
    if sifted.refusals:
        raise _refusal(workspace, sifted)


def _ask(workspace: Workspace, writer: Writer, prompt: str, pack: Pack, yes: bool) -> Reply | None:
    """The writer's reply, or None when the person will not send the prompt."""
    _describe_sending(writer, prompt, pack)
    if not yes and not _agrees(prompt):
        warn("Nothing was sent.")
        return None
    with working(f"Waiting for {writer.name}"):
        text = writer.ask(prompt, SCHEMA)
    try:
        return read_reply(text)
    except UserError as error:
        kept = workspace.display(set_aside(workspace, "reply.txt", text))
        raise UserError(
            error.message, hint=f"Nothing has changed. Try again; the reply is in {kept}."
        ) from None


def _describe_sending(writer: Writer, prompt: str, pack: Pack) -> None:
    login = "from your settings" if writer.kind == COMMAND else "with your login"
    warn(f"This sends {len(prompt):,} characters to {writer.name}, {login}. Secrets are redacted. It holds:")
    warn(f"  your prompts, commands, errors and changed lines for {count(len(pack.findings), 'finding')}:")
    for finding in pack.findings:
        warn(f"    {finding.name}")
    if files := [*pack.draft, *pack.instructions]:
        warn(f"  the text of {join_words(files)}")
    if pack.skills:
        warn("  the names and descriptions of your skills and drafts")


def _agrees(prompt: str) -> bool:
    if not at_terminal():
        raise UserError(
            "Nothing was sent: there is no terminal to ask at.",
            hint="Read it with `--prompt`, and send it with `--yes`.",
        )
    choices = click.Choice(["y", "n", "v"], case_sensitive=False)
    while (answer := click.prompt("Send it? (v shows all of it)", "n", type=choices, err=True)) == "v":
        click.echo_via_pager(printable(prompt))
    return bool(answer == "y")


def _report_change(workspace: Workspace, before: str, draft: Draft | None, as_json: bool) -> None:
    after = read_text(draft.skill.file) if draft else before
    diff = list(difflib.unified_diff(before.splitlines(), after.splitlines(), "before", "after", lineterm=""))
    if as_json:
        print_json({"draft": draft.as_json(workspace) if draft else None, "diff": "\n".join(diff)})
    elif draft is None:
        say("The draft had no earlier text, so it is withdrawn. Its findings are undecided again.")
    elif not diff:
        say(f"{draft.name} is unchanged.")
    else:
        if at_terminal():
            Console(highlight=False, markup=False, emoji=False).print(diff_view(diff))
        else:
            say("\n".join(diff))
        say(f"Rewrote {workspace.display(draft.skill.file)}")


def _report_sifted(workspace: Workspace, sifted: Sifted, note: str) -> None:
    for skill in sifted.drafts:
        say(f"Drafted {workspace.display(skill.file)}\n  {one_line(skill.field('description'), 300)}")
    if note:
        say(f"The model's note: {note}")
    if sifted.drafts:
        say("Next: `thrice review`.")
    elif not sifted.refusals:
        say("The model found nothing that deserves a draft.")


def _refusal(workspace: Workspace, sifted: Sifted) -> UserError:
    again = msgspec.json.format(msgspec.json.encode(Reply([written for written, _ in sifted.refusals])))
    path = workspace.display(set_aside(workspace, "refused.json", again.decode()))
    lines = [f"{count(len(sifted.refusals), 'draft')} did not pass the check."]
    for written, problems in sifted.refusals:
        lines += [f"{one_line(written.name, 80)}:", *(f"  {problem}" for problem in problems)]
    return UserError("\n".join(lines), hint=f"Correct {path}, and pass it to `thrice polish --leads --from`.")


def _read(source: str) -> str:
    return decode_text(sys.stdin.buffer.read()) if source == "-" else read_text(Path(source))
