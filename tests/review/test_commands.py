"""The queue's twins, run as a person or an agent runs them."""

import pytest

from tests.review.drafts import (
    actions,
    candidate_of,
    cluster_of,
    editor,
    make_draft,
    make_update,
    replace_in,
    snapshot,
)
from thrice.review.decisions.approve import approve_draft, submit_draft
from thrice.review.decisions.reject import defer_draft
from thrice.review.queue.drafts import find_draft


def test_list_is_in_rank_order_and_its_digest_approves(repo):
    make_draft(repo, "glaze-pots", rank=2)
    make_draft(repo, "ship-pots", rank=1)
    first, second = repo.json("list")["drafts"]
    assert (first["path"], first["cluster_id"]) == ("skills/drafts/ship-pots", cluster_of("ship-pots"))
    assert (second["name"], second["defer_count"]) == ("glaze-pots", 0)
    assert (
        "not the text" in repo.thrice("approve", "ship-pots", "--digest", second["digest"], status=1).stderr
    )
    approved = repo.json("approve", "ship-pots", "--digest", first["digest"])
    assert (approved["commit"], approved["path"]) == (repo.git("rev-parse", "HEAD"), "skills/ship-pots")


def test_show_gives_an_agent_the_exact_text_of_every_file_and_no_escapes(repo):
    folder = make_draft(repo)
    repo.write("skills/drafts/ship-pots/commands.md", "awk '{print $2}' [bold]\x1b[2J\n")
    output = repo.thrice("show", "ship-pots", "--provenance").stdout
    assert all((folder / name).read_text() in output for name in ("SKILL.md", "PROVENANCE.md"))
    assert "awk '{print $2}' [bold]" in output and "\x1b" not in output
    assert "Done in 3 sessions." in output and "3/3" in output
    assert repo.json("show", "ship-pots")["digest"] in output


def test_update_is_shown_as_a_diff(repo):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    make_update(repo)
    shown = repo.json("show", "ship-pots")
    assert (
        "\n-   kiln fire-ship-pots --batch <batch>\n+   kiln fire-ship-pots --lot <batch>\n" in shown["diff"]
    )
    assert "status" not in shown["diff"] and shown["evidence"]["why"] == "A flag was renamed."


def test_rejecting_an_update_leaves_the_candidate_approved(repo):
    make_draft(repo)
    approve_draft(repo.workspace, "ship-pots")
    make_update(repo)
    repo.thrice("reject", "ship-pots", "--reason", "the old flag still works")
    assert candidate_of(repo).state == "approved"


def test_personal_skill_keeps_its_candidate_decided_and_has_a_story(repo):
    make_draft(repo)
    repo.thrice("approve", "ship-pots", "--user")
    assert candidate_of(repo).state in ("approved", "covered")
    assert repo.json("verify", "--user")["ok"]
    repo.thrice("retire", "ship-pots", "--user")
    assert repo.json("log", "--user")["skills"][0]["state"] == "retired"


def test_locale_encoding_does_not_change_a_decision_or_its_story(repo):
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    repo.git("config", "user.name", "陶工")
    replace_in(make_draft(repo) / "SKILL.md", "Step 1.", "窯 🔥")
    assert "窯 🔥" in repo.thrice("show", "ship-pots", env=ascii_locale).stdout
    repo.thrice("approve", "ship-pots", env=ascii_locale)
    assert "approved by 陶工" in repo.thrice("log", env=ascii_locale).stdout
    assert "窯 🔥" in repo.read("skills/ship-pots/SKILL.md")


def test_each_twin_reports_what_it_did(repo):
    make_draft(repo)
    assert repo.json("defer", "ship-pots")["defer_count"] == 1
    assert "--reason" in repo.thrice("reject", "ship-pots", status=2).stderr
    for command, words in (
        (["reject", "ship-pots", "--reason", "too rare"], "Rejected ship-pots"),
        (["reopen", "ship-pots"], "Now in skills/drafts/ship-pots"),
        (["submit", "ship-pots"], "Push the branch"),
        (["approve", "ship-pots"], "Linked from .claude/skills and .agents/skills"),
        (["retire", "ship-pots"], "Now in memory/retired/ship-pots"),
        (["undo"], "no longer retired"),
        (["log", "ship-pots"], "rejected by Test: too rare"),
        (["verify"], "Verified."),
    ):
        assert words in repo.thrice(*command).stdout
    replace_in(repo.path / "skills/ship-pots/PROVENANCE.md", "3 sessions", "30 sessions")
    assert repo.json("verify", status=1)["ok"] is False


def test_editing_the_name_renames_the_draft_and_keeps_its_provenance_and_defers(repo, tmp_path):
    provenance = (make_draft(repo) / "PROVENANCE.md").read_text()
    defer_draft(repo.workspace, "ship-pots")
    repo.thrice("edit", "ship-pots", env=editor(tmp_path, ("name: ship-pots", "name: fire-pots")))
    assert repo.read("skills/drafts/fire-pots/PROVENANCE.md") == provenance
    assert find_draft(repo.workspace, "fire-pots").defer_count == 1
    assert not (repo.path / "skills/drafts/ship-pots").exists() and actions(repo) == []


def test_submitted_draft_takes_its_new_name_on_approval(repo, tmp_path):
    make_draft(repo)
    submit_draft(repo.workspace, "ship-pots")
    repo.thrice("edit", "ship-pots", env=editor(tmp_path, ("name: ship-pots", "name: fire-pots")))
    approve_draft(repo.workspace, "fire-pots")
    assert repo.git("status", "--porcelain") == "" and "drafts" not in repo.git("ls-files")
    assert (repo.path / "skills/fire-pots/SKILL.md").is_file()


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("name: ship-pots", "name: ../../out"), "lower-case"),
        (("name: ship-pots", "name: glaze-pots"), "already exists"),
        (("provenance_sha256", "note"), "ties the draft to its evidence"),
    ],
)
def test_invalid_edit_leaves_the_draft_alone_and_keeps_the_text(repo, tmp_path, change, words):
    make_draft(repo)
    make_draft(repo, "glaze-pots")
    before = snapshot(repo)
    assert words in repo.thrice("edit", "ship-pots", env=editor(tmp_path, change), status=1).stderr
    assert snapshot(repo) == before
    [kept] = repo.workspace.state.glob("edits/*/SKILL.md")
    assert change[1] in kept.read_text()


@pytest.mark.parametrize(("command", "status"), [("false", 1), ("vim", 1), (": >", 0)])
def test_failing_unusable_or_emptying_editor_changes_nothing(repo, command, status):
    make_draft(repo)
    before = snapshot(repo)
    repo.thrice("edit", "ship-pots", env={"GIT_EDITOR": command}, status=status)
    assert snapshot(repo) == before
