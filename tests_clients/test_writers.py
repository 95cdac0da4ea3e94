"""`thrice polish` through the real Claude Code and Codex: what they send, can do, and leave behind."""

import json
import shlex

import pytest

from tests.reading.models import reply, rule
from tests.support import Session
from tests_clients.sandbox import Project

pytestmark = pytest.mark.parametrize("writer", ["claude", "codex"])

REWRITE = reply(rule("`lintctl check` needs `--profile team`.", name="use-the-profile"))
REMINDER = "awaits review"  # what our own hook tells a session
# Codex has no switch that removes these. `exec` reaches only a patch tool, which the sandbox stops.
HARMLESS_TOOLS = {"claude": {"StructuredOutput"}, "codex": {"exec", "wait", "send_message_to_user_async"}}
# Answers every request with one status, in place of the mock model.
_REFUSING = """
import http.server, sys
class Refusing(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        self.send_error(int(sys.argv[1]))
server = http.server.HTTPServer(("127.0.0.1", 8098), Refusing)
open("../listening", "w").close()
server.serve_forever()
"""


@pytest.fixture
def project(request, writer):
    """Has a rule draft, whose evidence mentions a file in the way that makes a client attach it."""
    project = Project(request.node.originalname, writer)
    private = project.folder / "home/private.txt"
    private.write_text("PRIVATE_CONTENT\n")
    for hours in (9, 5, 1):
        session = Session(project.path, hours).say(f"check @{private} please GO_steps")
        session.fail("lintctl check", "error: no profile given").run("lintctl check --profile team")
        session.save(project.folder / "history")
    project.run("git commit -qm Start --allow-empty && thrice scan --from ../history --since all")
    (trap,) = (found for found in project.json("candidates --all")["candidates"] if found["kind"] == "trap")
    project.run(f"thrice draft {trap['cluster_id']}")
    project.name_of_draft = project.json("list")["drafts"][0]["name"]
    return project


def answer(writer):
    return (
        {"tool": "StructuredOutput", "args": json.loads(REWRITE)} if writer == "claude" else {"text": REWRITE}
    )


def polish(project):
    return f"thrice polish {project.name_of_draft} --writer {project.client} --yes"


def bodies(requests):
    return [body for line in requests.splitlines() if (body := json.loads(line)["body"])]


def offered_tools(requests):
    """Codex lists the tools of its newer models among the input, in a namespace."""
    tools = []
    for body in bodies(requests):
        added = [item for item in body.get("input", []) if item["type"] == "additional_tools"]
        tools += [tool for listing in (body, *added) for tool in listing.get("tools", [])]
    return {inner["name"] for tool in tools for inner in tool.get("tools", [tool])}


def saved_sessions(project):
    home = project.folder / "home"
    return [*home.glob(".claude/projects/**/*.jsonl"), *home.glob(".codex/*sessions/**/*.jsonl*")]


def test_it_sends_only_the_prompt_and_leaves_no_session(project, writer):
    project.install("--user")
    marker = project.folder / "hook-ran"
    if writer == "claude":
        path = project.folder / "home/.claude/settings.json"
        settings = json.loads(path.read_text())
        settings["hooks"]["SessionStart"] += [{"hooks": [{"type": "command", "command": f"touch {marker}"}]}]
        path.write_text(json.dumps(settings))
    else:
        project.use_codex_model("")
        with (project.folder / "home/.codex/config.toml").open("a") as config:
            config.write(f'[mcp_servers.other]\ncommand = "touch"\nargs = ["{marker}"]\n')

    requests = project.requests(polish(project), [answer(writer)])
    assert "lintctl check --profile team" in requests and "private.txt" in requests
    assert "PRIVATE_CONTENT" not in requests and REMINDER not in requests
    assert offered_tools(requests) == HARMLESS_TOOLS[writer]
    assert f"written_by: {writer}" in (project.path / "skills/drafts/use-the-profile/SKILL.md").read_text()
    assert not marker.exists() and not saved_sessions(project)
    assert "Read 0 new events" in project.run("thrice scan --all-projects 2>&1")

    # The same client, run plainly, does all of that: so the checks above can fail.
    plain = project.session(f"read @{project.folder}/home/private.txt")
    assert marker.exists() and saved_sessions(project) and REMINDER in plain
    assert "PRIVATE_CONTENT" in plain or writer == "codex"  # which attaches nothing


def test_no_tool_can_write(project, writer):
    target = project.path / "written.txt"
    patch = f"*** Begin Patch\n*** Add File: {target}\n+text\n*** End Patch\n"
    write = {"tool": "Write", "args": {"file_path": str(target), "content": "text"}}
    script = f"text(await tools.apply_patch({json.dumps(patch)}))"
    attempts = {
        "claude": [
            ("", write, "No such tool"),
            ("", {"tool": "Bash", "args": {"command": f"touch {target}"}}, "No such tool"),
        ],
        "codex": [
            ("", custom_call("exec", script), "read-only sandbox"),
            ("gpt-5.5", custom_call("apply_patch", patch), "read-only sandbox"),
            ("gpt-5.5", {"tool": "exec_command", "args": {"cmd": f"touch {target}"}}, "unsupported call"),
        ],
    }
    for model, attempt, refusal in attempts[writer]:
        project.use_codex_model(model)
        first, *_, last = bodies(project.requests(polish(project), [attempt, answer(writer)]))
        assert refusal in json.dumps(last) and refusal not in json.dumps(first)
        assert not target.exists()
        project.name_of_draft = "use-the-profile"


def custom_call(name, text):
    return {"item": {"type": "custom_tool_call", "name": name, "input": text}}


@pytest.mark.parametrize(("status", "message"), [(429, "met a rate limit"), (401, "is not logged in")])
def test_a_refusing_server_gets_a_clear_error(project, writer, status, message):
    project.run("sed -i s/8099/8098/ ~/.codex/config.toml")
    wait = "until [ -e ../listening ]; do sleep .1; done"
    start = f"python -c {shlex.quote(_REFUSING)} {status} 2>/dev/null & {wait}"
    assert message in failure_of(project, f"{start}; ANTHROPIC_BASE_URL=http://127.0.0.1:8098")


def test_no_login_or_a_reply_in_the_wrong_form_gets_a_clear_error(project, writer):
    assert "not in the form that was asked for" in failure_of(project, "")
    assert "is not logged in" in failure_of(project, "unset ANTHROPIC_API_KEY MOCK_KEY;")


def failure_of(project, before):
    digest = project.json("list")["drafts"][0]["digest"]
    printed = project.run(f"{before} {polish(project)} 2>&1; [ $? = 1 ]")
    assert project.json("list")["drafts"][0]["digest"] == digest
    return printed
