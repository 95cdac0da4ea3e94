import asyncio
import json
import os
import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters

from tests.identity.helpers import contents, store
from tests.support import THRICE
from thrice.identity.profiles import profile_file
from thrice.lessons.learning import add_learning
from thrice.lessons.learning_store import LearningStore
from thrice.serve.mcp import CONTEXT_URI, build_server
from thrice.serve.stdin import without_lone_surrogates


def call(workspace, tool, **arguments):
    async def once():
        async with Client(build_server(workspace)) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(once())


def converse(repo, *calls):
    """Speaks JSON-RPC by hand, to see every byte. Returns the results and what went to stderr."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
    messages = [{"id": 0, "method": "initialize", "params": hello}, {"method": "notifications/initialized"}]
    for number, (name, arguments) in enumerate(calls, 1):
        messages.append(
            {"id": number, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*THRICE, "mcp"], cwd=repo.path, encoding="utf-8", **pipes) as server:
        results = []
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
            if "id" in message:
                reply = json.loads(server.stdout.readline())
                assert (reply["jsonrpc"], reply["id"]) == ("2.0", message["id"])
                results.append(reply["result"])
        rest, errors = server.communicate(timeout=60)
    assert (rest, server.returncode) == ("", 0)
    return results, errors


def test_the_sdk_client_gets_context_and_tools_over_stdio(repo):
    store("I prefer Vue", 20)

    async def session():
        server = StdioServerParameters(
            command=THRICE[0], args=[*THRICE[1:], "-C", str(repo.path), "mcp"], env=dict(os.environ)
        )
        async with Client(server) as client:
            assert "learned from 20 memories" in client.instructions
            tools = {tool.name for tool in (await client.list_tools()).tools}
            stored = await client.call_tool("remember", {"text": "Avoid Redux", "tags": ["preference"]})
            assert stored.structured_content["patterns"][0]["stance"] == "avoids"
            assert "learned from 21 memories" in (await client.read_resource(CONTEXT_URI)).contents[0].text
            return tools

    reading = {"get_context", "search_lessons", "list_drafts", "show_draft", "get_evidence"}
    assert asyncio.run(session()) == reading | {"remember", "add_learning"}  # and none that approves


def test_drafts_are_listed_and_shown_without_secrets(repo):
    token = "ghp_" + "aB3d" * 9
    repo.write(
        "skills/drafts/ship/SKILL.md", f"---\nname: ship\ndescription: Ships.\n---\nPush with {token}\n"
    )
    [listed] = call(repo.workspace, "list_drafts").structured_content["drafts"]
    shown = call(repo.workspace, "show_draft", name="ship").structured_content
    assert (listed["name"], listed["digest"]) == ("ship", shown["digest"])
    assert "Push with [REDACTED]" in shown["text"]
    evidence = call(repo.workspace, "get_evidence", name="ship").structured_content
    assert "Push with [REDACTED]" in evidence["draft"]["SKILL.md"]
    outside = call(repo.workspace, "show_draft", name="../../README.md")
    assert outside.is_error and "thrice list" in outside.content[0].text


def test_outside_a_repository_only_drafts_are_refused():
    assert "thrice -C DIR mcp" in call(None, "list_drafts").content[0].text
    assert not call(None, "remember", text="Vue").is_error
    assert call(None, "remember", text=" ").is_error
    assert contents() == ["Vue"]


def test_lone_surrogates_in_mcp_requests_are_replaced(repo):
    results, _ = converse(
        repo,
        ("remember", {"text": "Vue \udc9f 🙂"}),
        ("add_learning", {"kind": "mistake", "description": "The zebra cache \udc9f goes stale"}),
        ("search_lessons", {"query": "zebra"}),
    )
    assert contents() == ["Vue \ufffd 🙂"]
    assert (
        results[-1]["structuredContent"]["lessons"][0]["description"] == "The zebra cache \ufffd goes stale"
    )


def test_mcp_stdout_noise_warnings_go_to_stderr(repo):
    add_learning("mistake", "The zebra cache goes stale", "project")
    with open(LearningStore().directory / "mistakes.jsonl", "a") as file:
        file.write("{corrupt\n")
    results, errors = converse(repo, ("search_lessons", {"query": "zebra"}))
    assert len(results[-1]["structuredContent"]["lessons"]) == 1
    assert "mistakes.jsonl" in errors


def test_a_damaged_profile_does_not_stop_the_server(repo):
    store("Vue")
    profile_file("default").write_bytes(b"not a database" * 99)
    assert call(repo.workspace, "list_drafts").structured_content == {"drafts": []}
    assert "backups" in call(repo.workspace, "remember", text="Vue").content[0].text


def test_without_the_serve_extra_the_error_says_how_to_install_it(repo):
    script = "import sys; sys.modules['mcp'] = None; from thrice.cli.main import main; main(['mcp'])"
    result = subprocess.run([sys.executable, "-c", script], cwd=repo.path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "pip install '.[serve]'" in result.stderr


@given(st.lists(st.sampled_from(["\\", "u", "d83d", "dc9f", "🙂", "\udc9f", "\ud83d ", '"'])).map("".join))
def test_mending_a_request_changes_only_lone_surrogates(text):
    mended = json.loads(without_lone_surrogates(json.dumps(text).encode()))
    assert mended == text.replace("\udc9f", "\ufffd").replace("\ud83d", "\ufffd")
