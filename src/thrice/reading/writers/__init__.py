"""The programs that can answer a prompt: Claude Code, Codex, or a command from the user's own settings."""

import os
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from thrice.errors import UserError
from thrice.reading.writers import claude, codex, command
from thrice.reading.writers.program import Program
from thrice.reading.writers.replies import Schema
from thrice.workspace.user import user_config, user_config_file

CLAUDE, CODEX, COMMAND = "claude", "codex", "command"
_DEFAULT_SECONDS = 600


class _Client(Protocol):
    """What the module for each kind of writer provides."""

    def payer(self, program: Program) -> str: ...

    def ask(self, program: Program, prompt: str, schema: Schema, folder: Path) -> str: ...


_CLIENTS: dict[str, _Client] = {CLAUDE: claude, CODEX: codex, COMMAND: command}
_NAMES = {CLAUDE: "Claude Code", CODEX: "Codex"}


class Writer(NamedTuple):
    kind: str
    program: Program

    @property
    def name(self) -> str:
        return self.program.name

    @property
    def payer(self) -> str:
        """A sentence that says what a call is billed to. Nothing is run to find that out."""
        return _CLIENTS[self.kind].payer(self.program)

    def ask(self, prompt: str, schema: Schema) -> str:
        """The model's reply, unchecked. One that was printed is returned even if the program then failed.

        The program runs in an empty folder, away from the project's files and hooks.
        """
        with tempfile.TemporaryDirectory(prefix="thrice-", ignore_cleanup_errors=True) as folder:
            return _CLIENTS[self.kind].ask(self.program, prompt, schema, Path(folder))


def available_writer() -> Writer | None:
    """Like `choose_writer`, but None where no client is installed and no writer is set."""
    return choose_writer() if _default_kind(user_config("polish")) else None


def choose_writer(wanted: str = "") -> Writer:
    """The one asked for, or set in config.yaml, or else the first client that is installed."""
    settings = user_config("polish")
    kind = wanted or _default_kind(settings)
    if not kind:
        raise UserError(
            "Neither Claude Code nor Codex is installed.",
            hint=f"Set `polish.command` in {user_config_file()}, or use /review-skill inside your agent.",
        )
    if kind not in _CLIENTS:
        raise _invalid("writer", "claude, codex or command")
    if not (words := command.words_of(settings.get("command")) if kind == COMMAND else [kind]):
        raise _invalid("command", "a command that reads a prompt and prints a reply")
    if not (path := _installed(words[0])):
        raise UserError(f"{words[0]} was not found on PATH.", hint="Install it, or give its whole path.")
    seconds = settings.get("timeout", _DEFAULT_SECONDS)
    if not isinstance(seconds, int | float) or not 0 < seconds <= 86_400:
        raise _invalid("timeout", "a number of seconds, up to a day")
    words = [path, *words[1:]]
    model, profile = (str(settings.get(key) or "") for key in ("model", "profile"))
    return Writer(kind, Program(_NAMES.get(kind) or f"`{shlex.join(words)}`", words, seconds, model, profile))


def _default_kind(settings: dict[str, Any]) -> str:
    if settings.get("writer") or settings.get("command"):
        return str(settings.get("writer") or COMMAND)
    return next(filter(_installed, _NAMES), "")


def _installed(program: str) -> str:
    path = shutil.which(os.path.expanduser(program))
    return path if path and os.path.isabs(path) else ""  # a relative one would be the repository's


def _invalid(key: str, wanted: str) -> UserError:
    return UserError(f"`polish.{key}` in {user_config_file()} must be {wanted}.", hint="Correct that line.")
