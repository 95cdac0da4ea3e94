"""Drafts on disk, through the command."""

import json
import re

import pytest
import skills_ref
import yaml

from thrice.workspace.provenance import read_provenance

DRAFTS = "skills/drafts"


def do(repo, *commands, times=3, description="", start=0):
    for index in range(start, start + times):
        session = repo.session(hours_ago=40 - index)
        for command in commands:
            session.run(command.replace("{n}", str(index)), description=description)
        session.save()


def drafted(repo, *flags):
    repo.thrice("scan", *flags)
    folders = [repo.path / draft["path"] for draft in repo.json("draft")["drafts"]]
    assert [skills_ref.validate(folder) for folder in folders] == [[]] * len(folders)
    return folders


def frontmatter(folder):
    return yaml.safe_load((folder / "SKILL.md").read_text().split("\n---\n")[0].removeprefix("---\n"))


@pytest.mark.parametrize(
    "text", ["build: then ship", "fix #12 now", "no no", "*x y", "ship 🚀 it", "a b\n---\nmodel: x\n# c"]
)
def test_awkward_descriptions_do_not_break_frontmatter(repo, text):
    do(repo, "zorp wibble", "zorp wobble", description=text)
    (folder,) = drafted(repo)
    values = frontmatter(folder)
    assert list(values) == ["name", "description", "metadata"]
    assert values["description"] == repo.json("candidates")["candidates"][0]["description"].replace(
        "---", "--"
    )
    assert len(re.findall(r"(?m)^# ", (folder / "SKILL.md").read_text())) == 1


def test_a_very_long_command_keeps_the_description_within_the_limit(repo):
    for _ in range(3):
        repo.thrice(
            "record",
            "--event",
            "gate",
            "--payload",
            json.dumps({"a": "x" * 2000, "b": "y" * 900, "c": "override"}),
        )
    do(repo, "zorp wibble " + "--flag " * 80, "make bake")
    assert [len(frontmatter(folder)["description"]) <= 1024 for folder in drafted(repo)] == [True, True]


def test_text_that_a_loader_would_run_goes_unchanged_to_a_side_file(repo):
    commands = ["zorp cut '{print $2}'", "zorp send @notes.txt", "zorp greet 'hi !`date`'"]
    do(repo, *commands, description="Say hi !`touch x` to @file for $1")
    (folder,) = drafted(repo)
    assert not re.search(r"\$\d|!`|(?<![\w`])@\w", (folder / "SKILL.md").read_text())
    assert all(command in (folder / "commands.md").read_text() for command in commands)


def test_one_workflow_amid_navigation_gives_one_draft_however_often_scanned(repo):
    do(repo, *["ls", "cd src"] * 20, "zorp pack src/f{n}.c", "zorp ship", times=5)
    assert [len(drafted(repo)) for _ in range(3)] == [1, 0, 0]


def test_provenance_cites_every_event_and_survives_its_source(repo, home):
    do(repo, "zorp pack --mode fast src/f{n}.c", "zorp ship")
    repo.thrice("scan")
    for transcript in home.glob(".claude/projects/*/*"):
        transcript.unlink()
    (folder,) = drafted(repo)
    cited = {citation.event_hash for citation in read_provenance(folder / "PROVENANCE.md").citations}
    assert cited == {event["hash"] for event in repo.events() if event["event"] == "shell"}
    assert all(
        entity in (folder / "PROVENANCE.md").read_text()
        for entity in ("`src/f0.c`", "`--mode`", "`zorp ship`")
    )
    repo.thrice("approve", folder.name)
    assert folder.name in repo.git("log", "-1", "--format=%s")


def test_a_rejection_holds_and_an_edit_stays_when_evidence_grows(repo):
    do(repo, "zorp pack", "zorp ship")
    do(repo, "make knead", "make bake", start=5)
    rejected, edited = drafted(repo)
    repo.thrice("reject", rejected.name, "--reason", "no")
    (edited / "SKILL.md").write_text((edited / "SKILL.md").read_text() + "\nMy note.\n")
    before = {path.name: path.read_bytes() for path in edited.iterdir()}
    do(repo, "zorp pack", "zorp ship", start=10)
    do(repo, "make knead", "make bake", start=15)
    assert drafted(repo) == []
    assert {path.name: path.read_bytes() for path in edited.iterdir()} == before

    repo.thrice("draft", "--refresh", edited.name)
    assert read_provenance(edited / "PROVENANCE.md").facts["sessions"] == 6
    assert "My note." in (edited / "SKILL.md").read_text()
    repo.thrice("approve", edited.name)


def test_rejecting_a_short_routine_does_not_hide_a_long_one(repo):
    do(repo, "zorp pack", "zorp sign", times=4)
    repo.thrice("reject", drafted(repo)[0].name, "--reason", "too small")
    do(repo, "zorp pack", "zorp sign", "zorp ship", "zorp announce", start=10)
    assert [len(found["steps"]) for found in repo.json("scan")["candidates"]] == [4]


def test_a_rejection_expires(repo):
    do(repo, "zorp pack", "zorp sign")
    repo.thrice("reject", drafted(repo)[0].name, "--reason", "not now")
    assert repo.json("scan", env={"THRICE_NOW": "2026-09-01"})["candidates"] == []
    assert len(repo.json("scan", env={"THRICE_NOW": "2026-09-10"})["candidates"]) == 1


def test_drafting_stops_at_ten_and_evicts_none(repo):
    for number in range(12):
        for _ in range(3):
            line = {"ts": "2026-06-05T12:00:00Z", "event": f"chore-{'abcdefghijkl'[number]}x"}
            repo.write(f"log/{number}.jsonl", (json.dumps(line) + "\n") * 3)
    assert len(drafted(repo, "--from", "log", "--top", "12")) == 10
    waiting = repo.json("candidates", "--all")["candidates"][-1]["cluster_id"]
    assert "full queue" in repo.thrice("draft", waiting, status=1).stderr
    assert len(repo.json("list")["drafts"]) == 10


def test_a_repository_can_override_the_templates_but_not_escape_them(repo):
    do(repo, "zorp pack", "zorp ship")
    repo.thrice("scan")
    repo.write("config/templates/SKILL.md.j2", "{{ title.__class__.__mro__ }}")
    assert "config/templates/SKILL.md.j2 cannot be rendered" in repo.thrice("draft", status=1).stderr
    repo.write("config/templates/SKILL.md.j2", "{{ frontmatter }}\nOurs: {{ steps[0].command }}\n")
    repo.write("config/templates/PROVENANCE.md.j2", "Short.\n")
    (folder,) = drafted(repo)
    assert (folder / "SKILL.md").read_text().endswith("Ours: zorp pack\n")
    assert len(read_provenance(folder / "PROVENANCE.md").citations) == 6


def test_an_installed_skill_covers_its_routine_and_so_does_agents_md(repo):
    do(repo, "zorp pack", "zorp ship")
    do(repo, "make knead", "make bake", start=5)
    repo.write(
        ".claude/skills/shipper/SKILL.md", "---\nname: shipper\n---\n```sh\nzorp pack\nzorp ship\n```\n"
    )
    repo.write(".claude/commands/half.md", "```sh\nmake knead\n```\n")
    assert [found["steps"][0] for found in repo.json("scan")["candidates"]] == ["make knead"]
    repo.write("AGENTS.md", "Run `make knead` and `make bake`.\n")
    assert repo.json("scan")["candidates"] == []
    assert sorted(found["covered_by"] for found in repo.json("candidates", "--all")["candidates"]) == [
        "AGENTS.md",
        "shipper",
    ]
    (covered,) = [
        found for found in repo.json("candidates", "--all")["candidates"] if found["covered_by"] == "shipper"
    ]
    assert len(repo.json("draft", covered["cluster_id"])["drafts"]) == 1
