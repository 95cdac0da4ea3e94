"""Codex as a writer."""

import json
import os
import tomllib
from pathlib import Path
from typing import Any

from thrice.errors import UserError
from thrice.history.fields import Fields, mapping, text_at
from thrice.reading.writers.program import Program
from thrice.reading.writers.replies import Schema, answer_among, failure, split_records
from thrice.workspace.client_homes import codex_home
from thrice.workspace.files import read_optional
from thrice.workspace.user import user_config_file

_FEATURES = """hooks shell_tool unified_exec multi_agent view_image goals plugins apps image_generation
sleep_tool tool_suggest browser_use computer_use memories unbounded_connection_retries daemon_auto_start"""
_SETTINGS = (
    "approval_policy=never",  # or else a patch is a request to leave the read-only sandbox
    "web_search=disabled",
    "project_doc_max_bytes=0",
    "skills.include_instructions=false",
    "tools.experimental_request_user_input.enabled=false",
    "agents.enabled=false",
)
# What says where Codex sends a request, and as whom. The rest of the person's settings is left out.
_ROUTE = ("model", "model_provider", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store")


def payer(program: Program) -> str:
    config = _config(program)
    name, provider = text_at(config, "model_provider") or "openai", _provider(config)
    if key := text_at(provider, "env_key"):
        return f"It is billed to the API key in {key}, by your Codex provider `{name}`."
    has_own_key = provider.keys() & {"experimental_bearer_token", "auth"}
    if has_own_key or (name != "openai" and not provider.get("requires_openai_auth")):
        return f"It is billed as you have set up your Codex provider `{name}`."
    if os.environ.get("CODEX_API_KEY", "").strip():
        return "It is billed to the API key in CODEX_API_KEY."
    return "It uses your login, and counts against that account's plan or credit."


def ask(program: Program, prompt: str, schema: Schema, folder: Path) -> str:
    form, reply, empty = folder / "schema.json", folder / "reply.txt", folder / "empty"
    form.write_text(json.dumps(schema), encoding="utf-8")
    empty.mkdir()
    route, variables = _route(_config(program))
    known = program.run(["features", "list"], "", empty).output.split()  # an unknown feature is fatal
    arguments = [
        *("exec", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"),
        *("-C", str(empty), "-s", "read-only", "--json", "--output-schema", str(form), "-o", str(reply)),
        *(word for setting in (*_SETTINGS, *route) for word in ("-c", setting)),
        *(word for name in _FEATURES.split() if name in known for word in ("--disable", name)),
        "-",
    ]
    ending = program.run(arguments, prompt, empty, variables)

    records, rest = split_records(ending.output, _is_known)
    items = [mapping(record.get("item")) for record in reversed(records)]
    messages = [text_at(item, "text") for item in items if item.get("type") == "agent_message"]
    texts = [text for text in (read_optional(reply), *messages) if text.strip()]
    if answer := answer_among(texts if texts or records else [rest], schema, rest):
        return answer
    errors = [record for record in records if record.get("type") in ("error", "turn.failed")]
    if ending.status == 0 and (texts or (ending.output.strip() and not errors)):
        return texts[0] if texts else ending.output
    said = text_at(mapping(errors[-1].get("error")) or errors[-1], "message") if errors else ""
    raise failure(program, ending, said, "Log in with `codex login`, or set your provider's key")


def _is_known(record: Fields) -> bool:
    return text_at(record, "type").partition(".")[0] in ("thread", "turn", "item", "error")


def _config(program: Program) -> Fields:
    """The person's settings under their profile: NAME.config.toml, or a table in older versions."""
    config = _read_toml(codex_home() / "config.toml")
    if name := program.profile or text_at(config, "profile"):
        file, table = codex_home() / f"{name}.config.toml", mapping(config.get("profiles")).get(name)
        if table is None and not file.is_file():
            raise UserError(
                f"Codex has no profile `{name}`.",
                hint=f"Create {file}, or set `polish.profile` in {user_config_file()} to one that it has.",
            )
        config = _layered(config, _read_toml(file) if file.is_file() else mapping(table))
    return config | ({"model": program.model} if program.model else {})


def _read_toml(path: Path) -> Fields:
    try:
        return tomllib.loads(read_optional(path))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path} is not valid TOML: {error}.", hint="Correct it.") from None


def _layered(base: Fields, over: Fields) -> Fields:
    tables = (key for key in over if isinstance(over[key], dict))
    return base | over | {key: _layered(mapping(base.get(key)), over[key]) for key in tables}


def _provider(config: Fields) -> Fields:
    return mapping(mapping(config.get("model_providers")).get(text_at(config, "model_provider")))


def _route(config: Fields) -> tuple[list[str], dict[str, str]]:
    """The person's model and provider as settings. Secrets go in variables, since `ps` shows arguments."""
    route = {key: config[key] for key in _ROUTE if key in config}
    variables = {}
    if provider := _provider(config):
        token = provider.pop("experimental_bearer_token", None)
        if token and "env_key" not in provider:
            provider["env_key"], variables["THRICE_CODEX_KEY"] = "THRICE_CODEX_KEY", str(token)
        for number, (header, value) in enumerate(mapping(provider.pop("http_headers", None)).items()):
            provider.setdefault("env_http_headers", {})[header] = f"THRICE_CODEX_HEADER_{number}"
            variables[f"THRICE_CODEX_HEADER_{number}"] = str(value)
        route["model_providers"] = {config["model_provider"]: provider}
    return [f"{key}={_toml(value)}" for key, value in route.items()], variables


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)
