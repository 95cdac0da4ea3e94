"""One odd finding, detector or check stops nothing else."""

import pytest

from tests.reading.models import plant
from thrice.api import draft_candidates, scan
from thrice.upkeep.audit.run import audit


def fail(*_, **__):
    raise IndexError("text from the history")


def test_an_error_that_starts_with_a_flag(repo):
    repo.write("AGENTS.md", "Run `ruby -v`.\n")
    for hours in (30, 20, 10):
        error = "-e:1: syntax errors found (SyntaxError)"
        repo.session(hours).say("add").fail("ruby -e 'puts 1 +'", error).run("ruby -e 'puts 1 + 1'").save()
    for command in ("scan", "status", "audit", "draft"):
        repo.thrice(command)
    assert "syntax errors found" in repo.thrice("draft", "--prompt").stdout


@pytest.mark.parametrize(
    ("broken", "kinds"),
    [
        ("mining.run.find_routines", {"trap"}),
        ("mining.run.find_traps", {"routine"}),
        ("mining.run.logged_repeats", {"routine", "trap"}),
        ("drafting.candidates.trap_candidate", {"routine"}),
        ("scan.mine.check_against_repository", {"routine", "trap"}),
        ("scan.fixes.trap_facts", {"routine", "trap"}),
        ("scan.learn.learn_lessons", {"routine", "trap"}),
        ("scan.learn.learn_preferences", {"routine", "trap"}),
    ],
)
def test_the_rest_of_a_scan_goes_on_and_doctor_names_it(repo, monkeypatch, broken, kinds):
    plant(repo)
    with monkeypatch.context() as patch:
        patch.setattr(f"thrice.{broken}", fail)
        report = scan(repo.workspace)
    assert {found.kind for found in report.surfaced} - {"repeat"} == kinds
    (problem,) = report.intake.problems
    assert "IndexError at test_mishaps.py" in problem and "from the history" not in problem
    assert problem in repo.thrice("doctor").stdout
    assert {found.kind for found in scan(repo.workspace).surfaced} >= {"routine", "trap"}
    assert "A fault" not in repo.thrice("doctor").stdout


def test_so_do_drafting_and_the_audit(repo, monkeypatch):
    plant(repo)
    repo.write("AGENTS.md", "See [the plan](plan.md).\n")
    scan(repo.workspace)
    monkeypatch.setattr("thrice.drafting.render._step", fail)
    monkeypatch.setattr("thrice.upkeep.audit.run.check_commands", fail)
    assert [draft.field("kind") for draft in draft_candidates(repo.workspace).written] == ["trap"]
    assert [finding.kind for finding in audit(repo.workspace).findings] == ["broken-link"]
    assert repo.thrice("doctor").stdout.count("A fault in thrice") == 2
