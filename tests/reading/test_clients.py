"""Claude Code and Codex as writers, played by small programs: their replies, errors and bills."""

import json
import os
import sys

import pytest

from tests.reading.models import set_writer
from thrice.errors import UserError
from thrice.reading.writers import available_writer, choose_writer

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the stand-ins are scripts")

SCHEMA = {"type": "object", "properties": {"drafts": {"description": 'a "b" & <c> | 100%'}}}
ANSWER = {"drafts": ["Retry on an error 429"]}
TEXT = json.dumps(ANSWER)
RESULT = {"type": "result", "is_error": False, "result": "Done.", "structured_output": ANSWER}
ATTEMPT = {"type": "assistant", "message": {"content": [{"name": "StructuredOutput", "input": ANSWER}]}}
MESSAGE = {"type": "item.completed", "item": {"type": "agent_message", "text": TEXT}}
ECHO = "print(json.dumps({'drafts': [sys.argv[1:], sys.stdin.read()]}))"


@pytest.fixture(autouse=True)
def programs(tmp_path):
    """The only folder on PATH, so that no test reaches a client that this machine has installed."""
    os.environ["PATH"] = str(tmp_path)
    return tmp_path


def install(path, code=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"#!{sys.executable}\nimport json, sys, time\nif 'features' not in sys.argv:\n  0; {code}"
    )
    path.chmod(0o755)


def lines(*records):
    return "\n".join(map(json.dumps, records))


def printing(programs, client, output, then=""):
    install(programs / client, f"print({output!r}, flush=True); {then}")
    return choose_writer(client)


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)


@pytest.mark.parametrize(
    ("client", "output"),
    [
        ("claude", lines(RESULT)),
        ("claude", lines([{"type": "system"}, RESULT | {"structured_output": {"drafts": []}}, RESULT])),
        ("claude", "[warning] an update is out\n" + json.dumps([ATTEMPT, RESULT], indent=2)),
        ("claude", lines({"type": "result", "result": TEXT})),
        ("claude", lines(ATTEMPT, {"type": "result", "is_error": True, "subtype": "error_max_turns"})),
        ("claude", lines(ATTEMPT, {"type": "result", "result": "I have answered."})),
        ("claude", TEXT),
        ("codex", lines(MESSAGE, {"type": "turn.failed", "error": {"message": "429"}})),
        ("codex", TEXT),
    ],
)
@pytest.mark.parametrize("then", ["", "sys.exit(1)"])
def test_the_reply_is_found_in_any_wrapper_and_despite_a_failure(programs, client, output, then):
    assert printing(programs, client, output, then).ask("x" * 160_000, SCHEMA) == TEXT


@pytest.mark.parametrize(("client", "record"), [("claude", ATTEMPT), ("codex", MESSAGE)])
def test_a_reply_outlasts_a_time_out(programs, client, record):
    set_writer("", timeout=2)
    assert printing(programs, client, lines(record), "time.sleep(100)").ask("x", SCHEMA) == TEXT


@pytest.mark.parametrize("client", ["claude", "codex"])
@pytest.mark.parametrize(
    ("output", "then"),
    [
        (lines({"type": "final", "output": ANSWER}), ""),
        (lines({"type": "final", "output": ANSWER}), "sys.exit(1)"),
        (lines(MESSAGE)[:-9], "sys.exit(1)"),
    ],
)
def test_an_unknown_or_cut_wrapper_is_returned_as_it_is(programs, client, output, then):
    assert printing(programs, client, output, then).ask("x", SCHEMA).strip() == output


@pytest.mark.parametrize("client", ["claude", "codex"])
@pytest.mark.parametrize(
    ("said", "remedy"),
    [
        ("401 OAuth session expired", "Log in with `{client} "),
        ("Not logged in · Please run /login", "Log in with `{client} "),
        ("Invalid API key · Please run /login", "Correct the key"),
        ("429 You've hit your weekly limit · resets Monday", "until the limit resets"),
        ("Credit balance is too low", "Add credit"),
        ('429 {"error": {"code": "insufficient_quota"}}', "Add credit"),
        ("429 Too Many Requests", "Try again later"),
        ("Prompt is too long", "larger context"),
        ("Something new", "up to date"),
    ],
)
def test_each_error_has_its_own_remedy(programs, client, said, remedy):
    records = {
        "claude": [{"type": "system", "drafts": []}, {"type": "result", "is_error": True, "result": said}],
        "codex": {"type": "turn.failed", "error": {"message": said}},
    }
    with pytest.raises(UserError) as raised:
        printing(programs, client, lines({"type": "new"}, records[client]), "sys.exit(1)").ask("x", SCHEMA)
    assert said in str(raised.value) and remedy.format(client=client) in raised.value.hint


PROVIDER = 'model_provider = "own"\n[model_providers.own]\n'


@pytest.mark.parametrize(
    ("client", "variables", "settings", "billed"),
    [
        ("claude", {"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_USE_BEDROCK": "0"}, "{damaged", "your login"),
        ("claude", {"ANTHROPIC_API_KEY": "hush"}, '{"apiKeyHelper": "hush"}', "ANTHROPIC_API_KEY"),
        ("claude", {"ANTHROPIC_API_KEY": "hush", "ANTHROPIC_AUTH_TOKEN": "hush"}, "", "ANTHROPIC_AUTH_TOKEN"),
        ("claude", {"ANTHROPIC_API_KEY": "hush", "CLAUDE_CODE_USE_VERTEX": "1"}, "", "Vertex"),
        ("claude", {}, '{"env": {"ANTHROPIC_API_KEY": "hush"}}', "ANTHROPIC_API_KEY"),
        ("claude", {}, '{"apiKeyHelper": "hush"}', "apiKeyHelper"),
        ("codex", {"OPENAI_API_KEY": "hush"}, "", "your login"),
        ("codex", {"CODEX_API_KEY": "hush"}, "", "CODEX_API_KEY"),
        ("codex", {"CODEX_API_KEY": "hush"}, PROVIDER + 'env_key = "OWN_KEY"', "OWN_KEY"),
        ("codex", {"CODEX_API_KEY": "hush"}, PROVIDER + "requires_openai_auth = true", "CODEX_API_KEY"),
        ("codex", {}, PROVIDER + 'experimental_bearer_token = "hush"', "provider `own`"),
        ("codex", {}, 'model_provider = "amazon-bedrock"', "amazon-bedrock"),
    ],
)
def test_the_payer_is_named_and_no_secret_is(programs, home, client, variables, settings, billed):
    install(programs / client)
    os.environ.update(variables)
    write(home / {"claude": ".claude/settings.json", "codex": ".codex/config.toml"}[client], settings)
    payer = choose_writer().payer
    assert billed in payer and "hush" not in payer
    assert ("your login" in payer) == (billed == "your login")


def test_a_codex_profile_is_a_file_or_in_older_versions_a_table(programs, home):
    install(programs / "codex", ECHO)
    write(
        home / ".codex/config.toml",
        'profile = "old"\n[profiles.old]\nmodel = "a"\n[model_providers.own]\nx=1',
    )
    assert 'model="a"' in json.loads(choose_writer().ask("", SCHEMA))["drafts"][0]
    set_writer("", profile="work")
    with pytest.raises(UserError, match="no profile `work`"):
        choose_writer("codex").ask("", SCHEMA)
    write(home / ".codex/work.config.toml", PROVIDER + 'env_key = "OWN_KEY"')
    arguments = json.loads(choose_writer("codex").ask("", SCHEMA))["drafts"][0]
    assert 'model_providers={"own" = {"x" = 1, "env_key" = "OWN_KEY"}}' in arguments


@pytest.fixture
def batch_file(programs, monkeypatch):
    """What Windows finds for `claude`."""
    path = programs / "claude.cmd"
    monkeypatch.setattr("shutil.which", {"claude": str(path), "node": sys.executable}.get)
    return path


@pytest.mark.parametrize(
    ("line", "target"),
    [
        ('"%dp0%\\node_modules\\cc\\claude.exe"   %*', "node_modules/cc/claude.exe"),
        ('endLocal & "%_prog%"  "%dp0%\\node_modules\\cc\\cli.js" %*', "node_modules/cc/cli.js"),
        ('node  "%~dp0\\global\\cli.js" %*', "global/cli.js"),
    ],
)
def test_a_package_managers_batch_file_is_passed_by(programs, batch_file, line, target):
    batch_file.write_text(f"@ECHO off\r\n{line}\r\n")
    install(programs / target, ECHO)
    arguments, prompt = json.loads(choose_writer().ask("héllo", SCHEMA))["drafts"]
    assert (json.loads(arguments[-1]), prompt) == (SCHEMA, "héllo")


def test_any_other_batch_file_gets_the_schema_in_the_prompt(batch_file):
    install(batch_file, ECHO)
    arguments, prompt = json.loads(choose_writer().ask("x", SCHEMA))["drafts"]
    assert "--json-schema" not in arguments and json.dumps(SCHEMA) in prompt


def test_no_writer_is_available_only_if_none_is_installed_or_set(programs):
    assert available_writer() is None
    install(programs / "codex")
    assert available_writer().kind == "codex"
    set_writer("", command="missing")
    with pytest.raises(UserError, match="not found on PATH"):
        available_writer()
