"""Claude Code as a writer."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from thrice.history.fields import Fields, mapping, mappings, text_at
from thrice.reading.writers.program import Program
from thrice.reading.writers.replies import Schema, answer_among, failure, split_records
from thrice.workspace.client_homes import claude_home
from thrice.workspace.files import read_optional

_ROLE = "You write short, exact instructions for coding agents, from evidence alone."
# Without the first, a prompt that holds @/path sends that file, even with no tools.
_VARIABLES = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_MANTLE": "Amazon Bedrock",
    "CLAUDE_CODE_USE_ANTHROPIC_AWS": "AWS",
    "CLAUDE_CODE_USE_VERTEX": "Google Vertex AI",
    "CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD": "Google Cloud",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
}


def payer(program: Program) -> str:
    """Follows the order in which Claude Code picks its credentials."""
    settings = mapping(read_optional(claude_home() / "settings.json").strip())
    variables = dict(os.environ) | mapping(settings.get("env"))
    for switch, cloud in _CLOUDS.items():
        if str(variables.get(switch)).strip().lower() in ("1", "true", "yes", "on"):
            return f"It is billed to your {cloud} account, as {switch} is set."
    route = ", through the server in ANTHROPIC_BASE_URL" if variables.get("ANTHROPIC_BASE_URL") else ""
    for key in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"):
        if variables.get(key):
            return f"It is billed to the API key in {key}{route}."
    if settings.get("apiKeyHelper"):
        return f"It is billed to the API key from the `apiKeyHelper` in Claude Code's settings{route}."
    token = " in CLAUDE_CODE_OAUTH_TOKEN" if variables.get("CLAUDE_CODE_OAUTH_TOKEN") else ""
    return f"It uses your login{token}{route}, and counts against that account's plan or credit."


def ask(program: Program, prompt: str, schema: Schema, folder: Path) -> str:
    arguments = [
        *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
        *("--no-session-persistence", "--system-prompt", _ROLE, "--max-turns", "3"),
        *("--output-format", "stream-json", "--verbose"),  # so that a reply is printed before any failure
        *(("--model", program.model) if program.model else ()),
    ]
    if program.needs_cmd:
        prompt += f"\n\nReply with only a JSON object that follows this schema:\n{json.dumps(schema)}\n"
    else:
        arguments += ["--json-schema", json.dumps(schema)]
    ending = program.run(arguments, prompt, folder, _VARIABLES)

    records, rest = split_records(ending.output, _is_known)
    result = next((record for record in reversed(records) if record.get("type", "result") == "result"), {})
    if result.get("structured_output") is not None:
        return _as_text(result["structured_output"])
    closing, is_error = _as_text(result.get("result") or ""), result.get("is_error")
    if answer := answer_among(
        [closing, *reversed(list(_said(records)))] if records else [rest], schema, rest
    ):
        return answer
    if ending.status == 0 and not is_error and ending.output.strip():
        return closing or ending.output
    cause = (closing or result.get("errors") or result.get("subtype") or "") if is_error else closing
    retries = [record.get("error_status") for record in records if record.get("subtype") == "api_retry"]
    status = result.get("api_error_status") or (retries and not result and retries[-1]) or ""
    said = f"{status} {cause}".strip() or ending.errors.strip() or rest
    raise failure(program, ending, said, "Log in with `claude auth login`")


def _is_known(record: Fields) -> bool:
    is_result = not record.keys().isdisjoint(("result", "is_error", "structured_output"))
    return is_result or record.get("type") in ("system", "assistant", "user", "result")


def _said(records: list[Fields]) -> Iterator[str]:
    """The model's own messages and its attempts at the schema, without the errors put in its name."""
    for record in records:
        if record.get("type") == "assistant" and not record.get("error"):
            for block in mappings(mapping(record.get("message")).get("content")):
                is_attempt = block.get("name") == "StructuredOutput"
                yield _as_text(block.get("input")) if is_attempt else text_at(block, "text")


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
