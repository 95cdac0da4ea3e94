"""Asks a writer, shows that it is at work, and saves its reply before anything can go wrong with it."""

import threading
import time
from pathlib import Path

from thrice.errors import UserError
from thrice.model.events import event_id
from thrice.reading.reply import SCHEMA, Reply, read_reply
from thrice.reading.writers import Writer
from thrice.workspace.files import read_optional, write_atomic
from thrice.workspace.paths import REPLIES, Workspace
from thrice.workspace.progress import working
from thrice.workspace.redaction import redactor_for


def ask(workspace: Workspace, writer: Writer, prompt: str, task: str, *, may_reuse: bool = False) -> Reply:
    """With `may_reuse`, a saved reply to the same prompt is taken, so that an interrupted reading resumes."""
    name = f"{event_id(prompt)}.txt"
    if may_reuse and "drafts" in (saved := read_optional(workspace.state / REPLIES / name)):
        return read_reply(saved)
    text = _waiting_for(writer, prompt, task)
    path = set_aside(workspace, name, text)
    try:
        return read_reply(text)
    except UserError as error:
        kept = workspace.display(path.replace(path.with_suffix(".unread.txt")))
        raise UserError(error.message, hint=f"Try again, or correct the reply, which is in {kept}.") from None


def set_aside(workspace: Workspace, name: str, text: str) -> Path:
    """Saves what a model wrote, less any secret, so that the call is not wasted."""
    path = workspace.state / REPLIES / name
    write_atomic(path, redactor_for(workspace).without_secrets(text))
    return path


def _waiting_for(writer: Writer, prompt: str, task: str) -> str:
    """The writer runs in this thread, so that Ctrl-C ends it."""
    finished, start = threading.Event(), time.monotonic()

    def show_time() -> None:
        while not finished.is_set():
            with working(f"{task} ({time.monotonic() - start:.0f} s)"):
                finished.wait(1)

    clock = threading.Thread(target=show_time, daemon=True)
    clock.start()
    try:
        return writer.ask(prompt, SCHEMA)
    finally:
        finished.set()
        clock.join()
