"""Edits a draft in git's editor. An invalid edit can be retried, and an emptied file cancels."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import click

from thrice.cli.common import at_terminal, say, warn
from thrice.errors import UserError
from thrice.review.queue.drafts import Draft
from thrice.review.queue.editing import apply_edit, copy_for_editing, discard_copy
from thrice.workspace.files import read_optional
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace

_NEED_A_TERMINAL = ("editor", "emacs", "hx", "micro", "nano", "nvim", "pico", "vi", "vim")


def edit_draft(workspace: Workspace, draft: Draft) -> Draft:
    editor = Git(workspace.root).attempt("var", "GIT_EDITOR")[1]
    if not editor or (not at_terminal() and Path(editor.split()[0]).stem in _NEED_A_TERMINAL):
        raise UserError(
            "There is no terminal for an editor." if editor else "Git has no editor.",
            hint=f"Set GIT_EDITOR, or change {workspace.display(draft.skill.file)} yourself.",
        )
    copy = copy_for_editing(workspace, draft)
    while True:
        status = _run(editor, copy)
        if status or not read_optional(copy).strip():
            discard_copy(copy)
            if status:
                raise UserError(
                    f"The editor ({editor}) ended with status {status}, so the draft is unchanged.",
                    hint="Choose another with `git config --global core.editor`.",
                )
            say("The file was emptied, so the draft is unchanged.")
            return draft
        try:
            edited = apply_edit(workspace, draft, copy)
        except UserError as error:
            if not _wants_retry(error):
                raise UserError(
                    error.message, hint=f"{error.hint} The draft is unchanged; your text is in {copy}."
                ) from None
        else:
            say(_describe(draft, edited))
            return edited


def _run(editor: str, path: Path) -> int:
    """As git does: the setting is a shell command, to which the path is added."""
    if shell := shutil.which("sh"):
        return subprocess.call([shell, "-c", f'{editor} "$@"', editor, str(path)])
    words = [word.strip("\"'") for word in shlex.split(editor, posix=os.name != "nt")]
    return subprocess.call([shutil.which(words[0]) or words[0], *words[1:], str(path)])


def _wants_retry(error: UserError) -> bool:
    if not at_terminal():
        return False
    warn(str(error))
    return click.confirm("Edit it again?", default=True)


def _describe(before: Draft, after: Draft) -> str:
    if after.name != before.name:
        return f"Renamed {before.name} to {after.name}."
    if after.skill.field("name") != after.name:
        return f"Saved. As it is submitted, it becomes {after.skill.field('name')} on approval."
    return "No changes." if after.digest == before.digest else f"Saved {after.name}."
