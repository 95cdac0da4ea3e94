"""A rejected idea does not come back under a new name."""

import pytest

from tests.reading.models import Digest, hand_in, mined, plant, rule
from tests.review.drafts import clone
from tests.test_stored import open_stored

REWORDED = {
    "changelog": {"rule": "Record every change in the release notes, unasked."},
    "profile": {"rule": "The linter needs `--profile team` in this repository."},
    "shipping": {"description": "Puts a build on the test servers."},
}


def rejected(repo, kind):
    plant(repo)
    (name,), _ = hand_in(repo, getattr(Digest(repo), kind)())
    repo.thrice("reject", name, "--reason", "we do not want it")


def is_refused(repo, draft):
    kept, refused = hand_in(repo, draft | {"name": "something-new"})
    return not kept and "rejected as" in refused["something-new"]


@pytest.mark.parametrize("kind", REWORDED)
def test_not_in_other_words_and_with_more_evidence_until_it_is_reopened(repo, kind):
    rejected(repo, kind)
    plant(repo, start=100)
    digest = Digest(repo)
    assert is_refused(repo, getattr(digest, kind)(**REWORDED[kind]))
    other = next(name for name in REWORDED if name != kind)
    assert hand_in(repo, getattr(digest, other)())[0]
    repo.thrice("reopen", getattr(digest, kind)()["name"])
    assert "rejected `" not in Digest(repo).text


@pytest.mark.parametrize("kind", REWORDED)
def test_not_at_a_teammates_with_their_own_history(repo, tmp_path, kind):
    rejected(repo, kind)
    teammate = clone(repo, tmp_path / "teammate")
    plant(teammate, start=200)
    digest = Digest(teammate)
    assert "we do not want it" in digest.text
    lightly = {"rule": "Always add a line to `CHANGELOG.md` before you hand a change back."}
    assert is_refused(teammate, getattr(digest, kind)(**lightly if kind == "changelog" else REWORDED[kind]))
    assert "hand back" not in teammate.read("memory/DECISIONS.md")


def test_not_in_a_clone_that_has_the_same_history(repo, tmp_path):
    rejected(repo, "changelog")
    copy = clone(repo, tmp_path / "copy")
    assert is_refused(copy, Digest(copy, "--all-projects").changelog(**REWORDED["changelog"]))


def test_a_decision_holds_between_the_scan_and_the_reader(repo):
    rejected(repo, "profile")
    (routine,) = repo.json("scan")["candidates"]
    repo.thrice("reject", repo.json("draft", routine["cluster_id"])["drafts"][0]["name"], "--reason", "no")
    assert routine["kind"] == "routine" and is_refused(repo, Digest(repo).shipping())


def test_a_mined_trap_that_was_rejected(repo):
    plant(repo)
    repo.thrice("reject", repo.json("draft", mined(repo)[1])["drafts"][0]["name"], "--reason", "no")
    assert is_refused(repo, Digest(repo).profile(**REWORDED["profile"]))


def test_a_rejected_update(repo):
    plant(repo)
    repo.write("AGENTS.md", "# Guide\n")
    repo.commit("Add a guide")
    draft = Digest(repo).changelog(
        kind="update", path="AGENTS.md", old="", new="Keep `CHANGELOG.md` current."
    )
    repo.thrice("reject", hand_in(repo, draft)[0][0], "--reason", "no")
    assert is_refused(repo, draft) and is_refused(repo, Digest(repo).changelog())
    assert "update-the-changelog" not in repo.thrice("draft").stdout


@pytest.mark.parametrize("is_teammate", [False, True])
def test_what_the_second_release_stored(tmp_path, monkeypatch, is_teammate):
    repo = open_stored("v1-97236ee", tmp_path, monkeypatch)
    repo = clone(repo, tmp_path / "teammate") if is_teammate else repo
    plant(repo)
    digest = Digest(repo)
    assert "the release tool writes it" in digest.text
    assert is_refused(repo, digest.changelog(evidence=digest.ids("p", "changelog", "release notes")))
    assert hand_in(repo, digest.profile())[0]


def test_what_the_first_release_stored(tmp_path, monkeypatch):
    repo = open_stored("v1", tmp_path, monkeypatch)
    plant(repo)
    digest = Digest(repo)
    assert "too small" in digest.text
    draft = rule(
        "Carry out the sync of the wiki in docs, the way it is usually done here.", digest.ids("p", "ship")
    )
    assert is_refused(repo, draft)


def test_another_clause_of_the_same_prompts_is_another_idea(repo):
    for hours in (30, 20, 10):
        repo.session(hours).say("Keep commit messages short, and update the changelog").save()
    ids = Digest(repo).ids("p", "short")
    hand_in(repo, rule("Keep commit messages short.", ids, name="short"))
    repo.thrice("reject", "short", "--reason", "no")
    other, same = rule("Update the changelog.", ids, name="log"), rule("Be terse in git.", ids, name="terse")
    assert hand_in(repo, other, same)[0] == ["log"]
