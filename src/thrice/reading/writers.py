"""The programs that can answer a prompt: Claude Code, Codex, or a command from the user's own settings."""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from thrice.errors import UserError
from thrice.text import one_line
from thrice.workspace.client_homes import codex_home
from thrice.workspace.files import read_optional
from thrice.workspace.user import user_config, user_config_file

Schema = dict[str, Any]  # JSON Schema

CLAUDE, CODEX, COMMAND = "claude", "codex", "command"
_DEFAULT_SECONDS = 600
_ROLE = "You write short, exact instructions for coding agents, from evidence alone."
_RATE_LIMIT = re.compile(r"(?i)\b429\b|rate.?limit|usage limit|quota")
_NO_LOGIN = re.compile(
    r"(?i)\b401\b|not logged in|unauthori[sz]ed|/login|invalid api key|missing environment variable"
)
_LOGINS = {
    CLAUDE: "Log in with `claude auth login`",
    CODEX: "Log in with `codex login`, or set your provider's key",
}
_CODEX_FEATURES = """hooks shell_tool unified_exec multi_agent view_image goals plugins apps image_generation
sleep_tool tool_suggest browser_use computer_use memories unbounded_connection_retries daemon_auto_start"""
_CODEX_SETTINGS = (
    "approval_policy=never",  # or else a patch is a request to leave the read-only sandbox
    "web_search=disabled",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "agents.enabled=false",
)
# What says where Codex sends a request, and as whom. The rest of the person's settings is left out.
_CODEX_ROUTE = (
    "model",
    "model_provider",
    "openai_base_url",
    "chatgpt_base_url",
    "cli_auth_credentials_store",
)


class Writer(NamedTuple):
    kind: str
    command: list[str]
    model: str = ""
    seconds: float = _DEFAULT_SECONDS

    @property
    def name(self) -> str:
        return {CLAUDE: "Claude Code", CODEX: "Codex"}.get(self.kind) or f"`{shlex.join(self.command)}`"

    @property
    def payer(self) -> str:
        """A sentence that says what a call is billed to."""
        return "It runs as you have set it up." if self.kind == COMMAND else "It uses your login."

    def ask(self, prompt: str, schema: Schema) -> str:
        """The model's reply. The program runs in an empty folder, away from the project's files and hooks."""
        with tempfile.TemporaryDirectory(prefix="thrice-") as folder:
            return _ASKERS[self.kind](self, prompt, schema, Path(folder))


def choose_writer(wanted: str = "") -> Writer:
    """The one asked for, or set in config.yaml, or else the first client that is installed."""
    settings = user_config("polish")
    installed = next((client for client in (CLAUDE, CODEX) if shutil.which(client)), "")
    kind = wanted or str(settings.get("writer") or (COMMAND if settings.get("command") else installed))
    if not kind:
        raise UserError(
            "Neither Claude Code nor Codex is installed.",
            hint=f"Set `polish.command` in {user_config_file()}, or use /review-skill inside your agent.",
        )
    if kind not in _ASKERS:
        raise _invalid("writer", "claude, codex or command")
    program, *arguments = _words(settings.get("command")) if kind == COMMAND else [kind]
    path = shutil.which(os.path.expanduser(program))
    if path is None or not os.path.isabs(path):  # a relative one would be the repository's
        raise UserError(f"{program} was not found on PATH.", hint="Install it, or give its whole path.")
    seconds = settings.get("timeout", _DEFAULT_SECONDS)
    if not isinstance(seconds, int | float) or not 0 < seconds <= 86_400:
        raise _invalid("timeout", "a number of seconds, up to a day")
    return Writer(kind, [path, *arguments], str(settings.get("model") or ""), seconds)


def _ask_claude(writer: Writer, prompt: str, schema: Schema, folder: Path) -> str:
    arguments = [
        *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", "--system-prompt", _ROLE, "--max-turns", "3"),
        *("--output-format", "json", "--json-schema", json.dumps(schema)),
        *(("--model", writer.model) if writer.model else ()),
    ]
    # Without the first, a prompt that holds @/path sends that file, even with no tools.
    variables = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
    done = _run(writer, arguments, prompt, folder, variables)
    result = next(iter(_records(done.stdout)), {})
    if done.returncode or result.get("is_error"):
        said = f"{result.get('api_error_status') or ''} {result.get('result') or result.get('subtype') or ''}"
        raise _failure(writer, said.strip() or done.stderr)
    answer = result.get("structured_output")
    return json.dumps(answer) if answer else str(result.get("result", ""))


def _ask_codex(writer: Writer, prompt: str, schema: Schema, folder: Path) -> str:
    form, reply, empty = folder / "schema.json", folder / "reply.txt", folder / "empty"
    form.write_text(json.dumps(schema), encoding="utf-8")
    empty.mkdir()
    known = _run(writer, ["features", "list"], "", empty).stdout.split()  # an unknown feature is fatal
    route, variables = _codex_route(writer.model)
    arguments = [
        *("exec", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"),
        *("-C", str(empty), "-s", "read-only", "--json", "--output-schema", str(form), "-o", str(reply)),
        *(word for setting in (*_CODEX_SETTINGS, *route) for word in ("-c", setting)),
        *(word for name in _CODEX_FEATURES.split() if name in known for word in ("--disable", name)),
        "-",
    ]
    done = _run(writer, arguments, prompt, empty, variables)
    if done.returncode:
        errors = [
            record.get("error") for record in _records(done.stdout) if record.get("type") == "turn.failed"
        ]
        raise _failure(writer, str(errors[-1].get("message")) if errors and errors[-1] else done.stderr)
    return read_optional(reply)


def _codex_route(model: str) -> tuple[list[str], dict[str, str]]:
    """The person's model and provider as settings. Secrets go in variables, since `ps` shows arguments."""
    path = codex_home() / "config.toml"
    try:
        config = tomllib.loads(read_optional(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.", hint="Correct it.") from None
    config |= config.get("profiles", {}).get(config.get("profile"), {}) | ({"model": model} if model else {})
    route = {key: config[key] for key in _CODEX_ROUTE if key in config}
    variables = {}
    if provider := config.get("model_providers", {}).get(config.get("model_provider")):
        if token := provider.pop("experimental_bearer_token", None):
            provider["env_key"], variables["THRICE_CODEX_KEY"] = "THRICE_CODEX_KEY", token
        for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
            provider.setdefault("env_http_headers", {})[header] = f"THRICE_CODEX_HEADER_{number}"
            variables[f"THRICE_CODEX_HEADER_{number}"] = value
        route["model_providers"] = {config["model_provider"]: provider}
    return [f"{key}={_toml(value)}" for key, value in route.items()], variables


def _ask_command(writer: Writer, prompt: str, schema: Schema, folder: Path) -> str:
    done = _run(writer, [], prompt, folder)
    if done.returncode:
        raise _failure(writer, done.stderr or f"it exited with {done.returncode}")
    return done.stdout


_ASKERS: dict[str, Callable[[Writer, str, Schema, Path], str]] = {
    CLAUDE: _ask_claude,
    CODEX: _ask_codex,
    COMMAND: _ask_command,
}


def _run(
    writer: Writer, arguments: list[str], prompt: str, folder: Path, variables: dict[str, str] | None = None
) -> subprocess.CompletedProcess[str]:
    with subprocess.Popen(
        [*writer.command, *arguments],
        cwd=folder,
        env=os.environ
        | {"THRICE_WORKER": "1", "PWD": str(folder)}
        | (variables or {}),  # our hook stays quiet
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output, errors = process.communicate(prompt, writer.seconds)
        except subprocess.TimeoutExpired:
            raise UserError(
                f"{writer.name} gave no reply within {writer.seconds:g} seconds.",
                hint=f"Nothing has changed. Try again, or raise `polish.timeout` in {user_config_file()}.",
            ) from None
        finally:
            _stop(process)
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def _stop(process: subprocess.Popen[str]) -> None:
    """Ends its children too: a client is often a launcher, whose child would go on using the quota."""
    if process.returncode is None and os.name == "posix":
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()


def _failure(writer: Writer, said: str) -> UserError:
    detail = one_line("\n".join(said.strip().splitlines()[-3:]), 1000)
    if _RATE_LIMIT.search(detail):
        return UserError(
            f"{writer.name} met a rate limit: {detail}", hint="Nothing has changed. Try again later."
        )
    if _NO_LOGIN.search(detail):
        remedy = _LOGINS.get(writer.kind, "Give it a login or a key")
        return UserError(f"{writer.name} is not logged in: {detail}", hint=f"{remedy}, then try again.")
    return UserError(
        f"{writer.name} failed: {detail}",
        hint="Nothing has changed. Check that it works and is up to date, or pass another `--writer`.",
    )


def _records(output: str) -> list[dict[str, Any]]:
    records = []
    for line in output.split("\n"):
        with contextlib.suppress(ValueError):
            records.append(json.loads(line))
    return [record for record in records if isinstance(record, dict)]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)


def _words(command: object) -> list[str]:
    with contextlib.suppress(ValueError):
        words = shlex.split(command) if isinstance(command, str) else command
        if words and isinstance(words, list):
            return list(map(str, words))
    raise _invalid("command", "a command that reads a prompt and prints a reply")


def _invalid(key: str, wanted: str) -> UserError:
    return UserError(f"`polish.{key}` in {user_config_file()} must be {wanted}.", hint="Correct that line.")
