"""From a real history to a committed rule and skill, with each real client as the reader."""

import json
import re
import tarfile

import pytest

from tests.reading.models import reply, rule
from tests.support import SHARED
from tests_clients.sandbox import Project

SCOPE = "--from ../history --all-projects --since all"
RULE = "`gh pr diff` has no `--stat`. Use `gh pr diff <pr> --name-only`."
# Waits for each text in turn, and answers it with a key.
_AT_THE_TERMINAL = """
tmux new-session -d -x 150 -y 60 "thrice review {scope} --read; echo ENDED; sleep 60"
on() {{
  for _ in $(seq 300); do tmux capture-pane -p | grep . | tail -n 20 | grep -q "$1" && break; sleep .2; done
  tmux capture-pane -p | grep -q "$1" || {{ tmux capture-pane -p; exit 1; }}
  tmux capture-pane -p >>../screens; shift; sleep .5; tmux send-keys "$@"; sleep 1
}}
{keys}
for _ in $(seq 20); do tmux capture-pane -p | grep -q ENDED || {{ tmux send-keys q Enter; sleep 1; }}; done"""


@pytest.fixture(params=["claude", "codex"])
def project(request):
    project = Project(request.node.originalname, request.param)
    with tarfile.open(SHARED / "histories" / "go-cli-a.tar.xz") as archive:
        archive.extractall(project.folder / "history", filter="data")
    project.write("AGENTS.md", "# Notes\n")
    project.write("CLAUDE.md", "@AGENTS.md\n")
    project.install()
    project.run("echo PATH=$PATH >~/.bash_profile")  # Codex runs each command in a login shell
    project.run(f"git add -A && git commit -qm Start && thrice scan {SCOPE}")
    return project


def answer_for(digest):
    def entry(letter, text):
        return re.search(rf"(?m)^\[({letter}\d+)\] (?:.*\n  )?.*{text}", digest)[1]

    checks = ["mise run fmt", "mise run lint"]
    skill = {
        "kind": "skill",
        "name": "tidy-up",
        "description": "Formats and lints. Use before a commit.",
        "mission": "Leave the code formatted and linted.",
        "steps": [{"do": "Run it.", "command": command} for command in checks],
        "evidence": [entry("c", f"{command}:") for command in checks],
    }
    return reply(rule(RULE, [entry("e", "--stat")], name="list-changed-files") | {"fails": ["--stat"]}, skill)


def assert_both_are_committed(project):
    assert RULE in project.run("git grep -h -e name-only HEAD -- '*.md' ':!*/*'")
    assert "mise run lint" in project.run("git show HEAD:skills/tidy-up/SKILL.md")
    project.run("thrice verify")


def test_review_has_the_client_read_and_ends_in_commits(project):
    project.write("AGENTS.md", "# Notes\n\nGO_steps\n")  # has the mock play its script
    project.run("git commit -qam Notes")
    project.configure(".config/thrice/config.yaml", {"polish": {"writer": project.client}})
    project.use_codex_model("")
    answer = answer_for(project.run("thrice draft --prompt"))
    step = {"tool": "StructuredOutput", "args": json.loads(answer)}
    keys = """
on 'Send it' y Enter
on 'drafts to review' Enter; on 'a) Approve' a Enter; on 'Add and commit' Enter
on '1 draft to review\\|2 drafts to review' Enter; on 'a) Approve' a Enter"""
    script = _AT_THE_TERMINAL.format(scope=SCOPE, keys=keys)
    requests = project.requests(script, [step if project.client == "claude" else {"text": answer}])

    assert "gh pr diff 104 --stat" in requests
    screens = (project.folder / "screens").read_text()
    assert "Claude Code sessions" in screens and "It failed 2 times in 2 sessions" in screens
    assert_both_are_committed(project)


def test_the_review_skill_reads_every_page_and_ends_in_commits(project):
    as_client = "CODEX_THREAD_ID=1 " * (project.client == "codex")
    pages = int(re.search(r"page 1 of (\d+)", project.run(f"{as_client}thrice draft --prompt --page 1"))[1])
    reading = [f"thrice draft --prompt --page {number}" for number in range(1, pages + 1)]
    printed = [project.run(as_client + command) for command in reading]
    project.write("../reply.json", answer_for("".join(printed)))
    invocation = {
        "claude": "claude -p '/review-skill GO_steps'",
        "codex": "codex exec '$review-skill GO_steps'",
    }
    start = invocation[project.client]

    # With no permission but the skill's own, the pages come whole.
    allowed = " -s workspace-write --add-dir .git" * (project.client == "codex")
    last = json.loads(project.requests(start + allowed, project.steps(reading)).splitlines()[-1])["body"]
    sent = "\n".join(texts_in(last))
    assert pages > 2 and all(page.strip() in sent for page in printed)

    deciding = ["thrice draft --reply ../reply.json", "thrice approve list-changed-files tidy-up"]
    project.run("sed -i '1i sandbox_mode = \"danger-full-access\"' ~/.codex/config.toml")
    project.typed_session("Go on.", deciding, agrees=True)
    assert "asked" in (project.folder / "asked").read_text()
    assert_both_are_committed(project)


def texts_in(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
    elif isinstance(value, str):
        yield value
