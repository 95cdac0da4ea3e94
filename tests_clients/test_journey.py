"""From three sessions in a real client to a skill that the same client loads."""

import json
import shlex

import pytest

from tests_clients.sandbox import CLIENTS, Project, require

ROUTINE = [
    "./tools/quarry bundle --target docs",
    "./tools/lantern verify dist",
    "./tools/ferry stage preview",
]
HAZARDS = [
    "./tools/tally sum --script 'echo $1 $ARGUMENTS'",
    "./tools/courier send --body @ledger.txt",
    "./tools/herald announce 'shipped !`touch was-run`'",
]


def test_three_sessions_become_a_skill_that_loads_only_after_approval(client):
    project = Project("journey", client)
    project.install()
    project.repeat("stage the docs preview", ROUTINE)

    (file,) = project.path.glob("memory/sync/outbound/patterns/*.json")  # no scan was run by hand
    candidate = json.loads(file.read_text())
    assert (candidate["state"], candidate["sessions"], candidate["steps"]) == ("surfaced", 3, ROUTINE)

    draft = project.draft()
    requests = project.session()
    assert "awaits review" in requests
    assert project.offers("review-skill", requests)
    assert not project.offers(draft["name"], requests)

    project.approve(draft)
    requests = project.session()
    assert project.offers(draft["name"], requests)
    assert "awaits review" not in requests

    project.run("cd .. && mv proj first && git clone -q first proj")
    assert project.offers(draft["name"], project.session())


@pytest.fixture(scope="module")
def linked_whole():
    project = Project("linked", "claude")
    project.write(
        "skills/by-hand/SKILL.md", "---\nname: by-hand\ndescription: Written by hand.\n---\nText.\n"
    )
    project.run("for agent in .claude .agents; do mkdir $agent && ln -s ../skills $agent/skills; done")
    project.install()
    project.repeat("stage the docs preview", ROUTINE)
    return project.path, project.draft()


def test_draft_is_not_offered_where_skills_is_linked_whole(client, linked_whole):
    original, draft = linked_whole
    project = Project("linked-copy", client)
    project.run(f"cp -a {shlex.quote(str(original))}/. .")
    project.install()

    requests = project.session()
    assert project.offers("by-hand", requests)
    assert not project.offers(draft["name"], requests)

    project.approve(draft)
    assert project.offers(draft["name"], project.session())


@pytest.fixture(scope="module")
def hazardous():
    project = Project("hazards", "claude")
    project.write("ledger.txt", "CONTENTS_OF_THE_LEDGER\n")
    project.install()
    project.repeat("announce the totals", HAZARDS)
    draft = project.draft()
    project.approve(draft)
    return project, draft["name"]


@pytest.mark.parametrize("loader", CLIENTS)
def test_loading_a_skill_made_from_hazardous_commands_runs_and_attaches_nothing(hazardous, loader):
    require(loader)
    project, name = hazardous
    project.trust(loader)
    folder = project.path / "skills" / name
    written = "".join(f.read_text() for f in folder.rglob("*") if f.is_file() and f.name != "PROVENANCE.md")
    assert all(command in written for command in HAZARDS)

    command = {
        "claude": f"claude -p '/{name} FIRST SECOND' --allowedTools Bash",
        "codex": f"codex exec '${name} FIRST SECOND'",
        "gemini": "gemini -p GO_steps --yolo",
        "opencode": f"opencode run --command {name} FIRST SECOND",
        "opencode2": "OPENCODE_DB=second.db opencode2 run --standalone GO_steps",
        "copilot": "copilot -p GO_steps --allow-all-tools",
        "pi": f"pi --provider mock --model m -p '/skill:{name} FIRST SECOND'",
    }[loader]
    tool, key = {"opencode2": ("skill", "id"), "copilot": ("skill", "skill")}.get(
        loader, ("activate_skill", "name")
    )
    requests = project.requests(command, [{"tool": tool, "args": {key: name}}])

    last_heading = [line for line in (folder / "SKILL.md").read_text().splitlines() if line[:3] == "## "][-1]
    assert last_heading in requests
    assert "CONTENTS_OF_THE_LEDGER" not in requests
    assert "echo FIRST" not in requests and "echo SECOND" not in requests
    assert not (project.path / "was-run").exists()
