"""What a person must see, or may overrule, before a draft is committed; and cleaning it afterwards."""

import os
import re

import pytest

from tests.review.drafts import make_draft, replace_in, snapshot
from thrice.review.checks.private_text import DoubtError
from thrice.review.checks.verification import verify_kept
from thrice.review.decisions.approve import approve_draft

RANDOM = "q7W2e9R4t6Y1" + "u3P5a8S0d2F4g6H8"


@pytest.mark.parametrize("command", ["approve", "submit"])
def test_a_random_value_in_a_script_stops_the_commit_until_it_is_allowed(repo, command):
    make_draft(repo)
    repo.write("skills/drafts/ship-pots/scripts/fire.sh", f"#!/bin/sh\nkiln fire {RANDOM}\n").chmod(0o755)
    before, digest = snapshot(repo), repo.json("show", "ship-pots")["digest"]
    errors = repo.thrice(command, "ship-pots", "--digest", digest, status=1).stderr
    assert "Line 2 of skills/drafts/ship-pots/scripts/fire.sh looks like a secret" in errors
    assert RANDOM not in errors and snapshot(repo) == before
    repo.thrice(command, "ship-pots", "--allow", re.search(r"--allow (\w{8})", errors)[1])
    assert re.search(r"100755 .*scripts/fire.sh", repo.git("ls-tree", "-r", "HEAD"))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("Ask Marta first.", "Marta"),
        ("See /srv/mkowal/pots.", "mkowal"),
        ("-rw-r--r--  1 jdoe  staff  12 pots", "jdoe"),
        ("Priya signs it off.", "Priya"),
        ("Mail a.b@corp.example.", "a.b@corp.example"),
    ],
)
def test_personal_text_is_pointed_out_and_passes_once_shown(repo, text, named):
    os.environ["USER"] = "mkowal"
    repo.git("config", "user.name", "Marta Kowal")
    repo.git("commit", "-qm", "Glaze", "--allow-empty", "--author", "Priya Nair <p@example.invalid>")
    replace_in(make_draft(repo) / "SKILL.md", "Step 1.", text)
    with pytest.raises(DoubtError, match=named):
        approve_draft(repo.workspace, "ship-pots")
    shown = repo.json("show", "ship-pots")
    assert any(named in note for note in shown["evidence"]["notes"])
    assert approve_draft(repo.workspace, "ship-pots", shown=shown["digest"]).commit


@pytest.mark.parametrize("file", ["SKILL.md", "scripts/fire.sh"])
@pytest.mark.parametrize("hidden", ["\u200b", "\U000e0041"])
def test_invisible_text_is_refused_in_any_file_and_can_be_cleaned(repo, file, hidden):
    path = make_draft(repo) / file
    repo.write(path, (path.read_text() if path.exists() else "") + f"kiln{hidden} fire\n")
    assert "invisible" in repo.thrice("approve", "ship-pots", status=1).stderr
    repo.thrice("doctor", "--redact")
    repo.thrice("approve", "ship-pots")
    assert repo.read(f"skills/ship-pots/{file}").endswith("kiln fire\n")


def routine(repo, *commands, prompt="ship the pots"):
    for hours in (1, 30, 60, 90):
        session = repo.session(hours).say(prompt)
        for command in commands:
            session.run(command)
        session.save()
    repo.thrice("scan")
    repo.thrice("draft")
    return repo.json("list")["drafts"][0]


def test_a_drafts_name_leaves_out_the_persons_name(repo):
    repo.git("config", "user.name", "Marta Kowal")
    make_draft(repo, "ship-marta-pots").rename(repo.path.parent / "gone")
    repo.thrice("draft", "ship-marta-pots")
    assert [draft["name"] for draft in repo.json("list")["drafts"]] == ["ship-pots"]


def everything_stored(repo):
    files = [path for path in repo.path.rglob("*") if path.is_file() and "objects" not in path.parts]
    return b"".join(path.read_bytes() for path in files).decode(errors="replace")


STEPS = ("./kiln load --site glazeworks", "./kiln fire --site glazeworks", "./kiln pack --all")


def test_redact_cleans_the_log_candidates_and_drafts_and_leaves_them_usable(repo):
    draft = routine(repo, *STEPS)
    repo.thrice("reject", draft["name"], "--reason", "later")
    repo.thrice("reopen", draft["name"])
    repo.write(".git/thrice/polish/reply.txt", '{"drafts": [], "note": "All of it is about glazeworks."}')
    events = len(repo.events())
    report = repo.json("doctor", "--redact", "--also", "glazeworks")
    assert "memory/patterns/PATTERNS.jsonl" in report["cleaned"] and report["committed"] == []
    assert "glazeworks" not in everything_stored(repo) and len(repo.events()) == events
    assert repo.json("doctor", "--redact", "--also", "glazeworks")["cleaned"] == []
    repo.thrice("scan")
    assert "glazeworks" not in everything_stored(repo)
    repo.thrice("approve", draft["name"])
    [verdict] = verify_kept(repo.workspace)
    assert not verdict.has_failed and "`doctor --redact` has since changed" in verdict.checks[-1].detail


def test_redact_applies_rules_that_an_earlier_release_lacked_and_only_reports_commits(repo):
    token = "ghp_" + "Zx9Qw8Er7Ty6Ui5Op4As3Df2Gh1Jk0Lm"
    make_draft(repo)
    log = repo.path / "memory/patterns/PATTERNS.jsonl"
    replace_in(log, '"target":"ship-pots"', f'"target":"printf a\\\\n{token}"')
    with open(log, "a") as file:
        file.write(f'{{"cut short": "a%3D{token}\n')
    repo.write("skills/old/PROVENANCE.md", f"`printf a\\n{token}`\n")
    repo.commit("An earlier approval")
    head = repo.git("rev-parse", "--short", "HEAD")
    report = repo.json("doctor", "--redact")
    assert report["committed"] == [
        {"commit": head, "path": "skills/old/PROVENANCE.md", "kind": "GitHub token"}
    ]
    assert everything_stored(repo).count(token) == 1 and repo.git("status", "--porcelain") == ""
