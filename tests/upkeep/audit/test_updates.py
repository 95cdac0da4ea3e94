"""The audit's fixes go through the queue and the transaction."""

import pytest

from tests.review.drafts import actions, clone, git_hook, replace_in, snapshot
from tests.upkeep.audit.auditing import SKILL, commit_at_the_start, findings, places, write_skill

GUIDE = "# Guide\n\nRun `scripts/knead.sh` first.\n\nRun `./scripts/knead.sh --again`, then rest.\n"
FIXED = GUIDE.replace("knead", "mix")
NAME = "update-agents"


def outdate(repo, content=GUIDE, path="AGENTS.md"):
    repo.write("scripts/knead.sh", "#!/bin/sh\necho kneading the dough\n")
    repo.write(path, content)
    repo.commit("Add the tools")
    repo.git("mv", "scripts/knead.sh", "scripts/mix.sh")
    repo.commit("Rename")


def draft(repo):
    repo.thrice("scan")
    return [found["name"] for found in repo.json("draft")["drafts"]]


def test_approve_verify_and_undo(repo, tmp_path):
    outdate(repo)
    assert "`thrice review` offers" in repo.thrice("audit").stdout
    assert draft(repo) == [NAME] and draft(repo) == []
    assert repo.read("AGENTS.md") == GUIDE
    assert "-Run `scripts/knead.sh` first.\n+Run `scripts/mix.sh` first." in repo.thrice("show", NAME).stdout

    repo.thrice("approve", NAME)
    assert repo.read("AGENTS.md") == FIXED and repo.git("status", "--porcelain") == ""
    assert "was renamed to" in repo.git("show", f"HEAD:memory/updates/{NAME}/PROVENANCE.md")
    assert findings(repo) == [] and draft(repo) == []
    assert "drafted from the repository's files" in repo.thrice("log", NAME).stdout
    assert "not checked" not in repo.thrice("verify").stdout
    assert "thrice undo" in repo.thrice("retire", NAME, status=1).stderr
    copy = clone(repo, tmp_path / "copy")
    copy.thrice("validate", "--strict")
    copy.thrice("verify", NAME)
    copy.write(f"memory/updates/{NAME}/PROVENANCE.md", "Forged.\n")
    copy.thrice("verify", NAME, status=1)

    repo.thrice("undo")
    assert repo.read("AGENTS.md") == GUIDE and repo.git("status", "--porcelain") == ""
    assert not repo.git("ls-files", "memory/updates")
    repo.thrice("approve", NAME)
    assert repo.read("AGENTS.md") == FIXED and actions(repo) == ["updated", "undone", "updated"]
    repo.thrice("verify")


def test_a_rejected_fix_stays_rejected_and_another_is_offered(repo):
    outdate(repo, GUIDE + "\nSee [the intro](README.md).\n")
    draft(repo)
    repo.thrice("reject", NAME, "--reason", "it is coming back")
    assert draft(repo) == [] and "offers" not in repo.thrice("audit").stdout
    repo.git("mv", "README.md", "INTRO.md")
    repo.commit("Rename")
    assert draft(repo) == [NAME]
    repo.thrice("approve", NAME)
    assert repo.read("AGENTS.md") == GUIDE + "\nSee [the intro](INTRO.md).\n"


def test_a_second_update_to_one_file_has_a_record_of_its_own(repo):
    outdate(repo)
    repo.thrice("approve", *draft(repo))
    repo.git("mv", "scripts/mix.sh", "scripts/stir.sh")
    repo.commit("Rename again")
    repo.thrice("approve", *draft(repo))
    assert repo.read("AGENTS.md") == GUIDE.replace("knead", "stir")
    assert len(repo.git("ls-files", "memory/updates/*/PROVENANCE.md").split()) == 2
    repo.thrice("verify")
    repo.thrice("validate", "--strict")


def test_the_persons_later_edits_are_never_lost(repo):
    outdate(repo)
    draft(repo)
    repo.write("AGENTS.md", GUIDE + "Be kind.\n")
    assert "--refresh" in repo.thrice("approve", NAME, status=1).stderr
    repo.thrice("draft", "--refresh", NAME)
    assert "uncommitted changes" in repo.thrice("approve", NAME, status=1).stderr
    repo.commit("Be kind")
    repo.thrice("approve", NAME)
    assert repo.read("AGENTS.md") == FIXED + "Be kind.\n"
    repo.write("AGENTS.md", FIXED + "Be brief.\n")
    before = snapshot(repo)
    assert "undoing would lose that" in repo.thrice("undo", status=1).stderr
    assert snapshot(repo) == before


def test_a_refused_commit_leaves_everything_as_it_was(repo):
    outdate(repo)
    draft(repo)
    git_hook(repo, "exit 1")
    before = snapshot(repo)
    repo.thrice("approve", NAME, status=1)
    assert snapshot(repo) == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_rest_of_the_file_keeps_its_bytes_and_its_link(repo, encoding):
    def saved(text):
        return f"---\npaths: [a]\n---\n{text}A soft\u00adhyphen.\n".replace("\n", "\r\n").encode(encoding)

    (repo.path / "CLAUDE.md").symlink_to("AGENTS.md")
    outdate(repo, saved(GUIDE))
    repo.thrice("approve", *draft(repo))
    assert (repo.path / "AGENTS.md").read_bytes() == saved(FIXED) and (repo.path / "CLAUDE.md").is_symlink()
    repo.thrice("undo")
    assert (repo.path / "AGENTS.md").read_bytes() == saved(GUIDE)


def test_a_teammate_can_approve_a_submitted_update(repo, tmp_path):
    outdate(repo)
    repo.thrice("submit", *draft(repo))
    copy = clone(repo, tmp_path / "copy")
    copy.thrice("approve", NAME)
    assert copy.read("AGENTS.md") == FIXED and copy.git("status", "--porcelain") == ""


def test_an_imported_file_can_be_updated(repo):
    repo.write("CLAUDE.md", "@docs/guide.md\n")
    outdate(repo, path="docs/guide.md")
    repo.thrice("approve", *draft(repo))
    assert repo.read("docs/guide.md") == FIXED


@pytest.mark.parametrize("target", ["README.md", "scripts/mix.sh", "../AGENTS.md"])
def test_a_draft_can_change_only_what_agents_read_here(repo, target):
    outdate(repo)
    (repo.path.parent / "AGENTS.md").write_text(GUIDE)
    draft(repo)
    replace_in(repo.path / f"skills/drafts/{NAME}/SKILL.md", "target: AGENTS.md", f"target: {target}")
    before = snapshot(repo)
    assert "Reject" in repo.thrice("approve", NAME, status=1).stderr
    assert snapshot(repo) == before


def test_a_failing_command_is_replaced_with_its_events_cited(repo):
    repo.write("AGENTS.md", "To release, run `zorp ship --fast`.\n")
    commit_at_the_start(repo)
    for day in (1, 2):
        session = repo.session(24 * day).fail("zorp ship --fast", "unknown flag: --fast")
        session.run("zorp ship --quick").save()
    draft(repo)
    repo.thrice("approve", NAME)
    assert repo.read("AGENTS.md") == "To release, run `zorp ship --quick`.\n"
    assert "matches 4 cited events" in repo.thrice("verify", NAME, "--json").stdout


def fall_into_a_pit(repo):
    for day in (1, 2):
        session = repo.session(-24 * day).fail("zorp bake rye --fast", "unknown flag: --fast")
        session.run("zorp bake rye --quick").save()


def test_a_pitfall_of_a_hand_written_skill_updates_it_and_is_no_second_draft(repo):
    write_skill(repo, "```sh\nzorp bake <loaf>\n```")
    commit_at_the_start(repo)
    fall_into_a_pit(repo)
    assert places(repo) == [(SKILL, 7, "pitfall")]
    assert draft(repo) == ["update-bake"]
    repo.thrice("approve", "update-bake")
    assert "## Pitfalls" in repo.read(SKILL) and "--quick" in repo.read(SKILL)
    assert findings(repo) == [] and draft(repo) == []


def test_a_pitfall_of_an_approved_skill_updates_it_too(repo):
    for hours in (1, 2, 3):
        repo.session(hours).run("zorp knead rye").run("zorp bake rye").run("zorp slice rye").save()
    (name,) = draft(repo)
    repo.thrice("approve", name)
    fall_into_a_pit(repo)
    (update,) = draft(repo)
    repo.thrice("approve", update)
    assert "--quick" in repo.read(f".claude/skills/{name}/SKILL.md")
    assert draft(repo) == []
    repo.thrice("validate", "--strict")
    repo.thrice("verify")


@pytest.mark.parametrize("names", [["bake"], ["bake", "roast"]], ids=["untracked", "shared by two"])
def test_a_pitfall_that_no_one_skill_can_take_stays_a_rule(repo, names):
    for name in names:
        write_skill(repo, "```sh\nzorp bake <loaf>\n```", name=name)
    if len(names) > 1:
        commit_at_the_start(repo)
    fall_into_a_pit(repo)
    repo.thrice("scan")
    assert [found["kind"] for found in repo.json("draft")["drafts"]] == ["trap"]
