"""What the evidence pack holds, and what it keeps out."""

import json

from tests.polishing.work import plant
from thrice.polishing.pack import evidence_for, gather
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.paths import CANDIDATES, LOG


def of_kind(repo, kind):
    repo.thrice("scan")
    found = [c for c in CandidateStore(repo.workspace).ranked() if c.kind == kind]
    return gather(repo.workspace, found).pack.as_text()


def test_it_holds_whole_commands_fixes_counts_and_what_the_project_already_says(repo):
    repo.write("AGENTS.md", "Keep functions short.\n")
    repo.write(".claude/skills/notes/SKILL.md", "---\nname: notes\ndescription: Writes notes.\n---\nDo it.\n")
    ship, trap = plant(repo)
    pack = repo.json("evidence", trap)
    (finding,) = pack["findings"]
    assert (finding["id"], finding["times"], finding["sessions"]) == (trap, 4, 4)
    assert finding["occasions"][0][-1] == (
        "ran: lintctl check\nFAILED: error: no profile given\ngot past it with: lintctl check --profile ci"
    )
    assert pack["instructions"] == {"AGENTS.md": "Keep functions short.\n"}
    assert pack["skills"] == ["notes: Writes notes."]
    assert (
        "- user: ship it to staging\n- ran: ./tools/bundle --target staging"
        in repo.thrice("evidence", ship).stdout
    )
    assert "No candidate matches" in repo.thrice("evidence", "nothing", status=1).stderr


def test_it_shows_what_came_before_a_correction(repo):
    for hours, topic in enumerate(("cart", "login", "search", "billing"), 1):
        session = repo.session(hours * 9).say(f"fix the {topic}").edit(f"src/{topic}.py")
        session.say("did you update the changelog and bump the version?").edit("CHANGELOG.md").save()
    text = of_kind(repo, "expectation")
    assert (
        "- before that, edited src/cart.py\n- user: did you update the changelog and bump the version?"
        in text
    )


def test_it_shows_the_lines_of_a_co_change(repo):
    for hours, key in enumerate(("retries", "timeout", "colour", "locale"), 1):
        session = repo.session(hours * 9).say(key).edit("settings.toml", f"{key} = 1")
        session.edit("docs/settings.md", f"About {key}").save()
    for hours in range(8):
        repo.session(hours + 0.5).say(f"task {hours}").edit(f"src/file{hours}.py").save()
    assert "- edited settings.toml, adding:\n  retries = 1" in of_kind(repo, "companion")


def test_it_is_bounded_and_redacted_with_patterns_newer_than_the_log(repo):
    for hours in range(1, 40):
        session = repo.session(hours).say("ship it to staging. " + f"Mind {hours} things. " * 200)
        session.run("./tools/bundle --target orion").run("./tools/verify").run("shipctl deploy").save()
    repo.write("AGENTS.md", "Orion is orion. " * 20_000)
    repo.thrice("scan")
    repo.write("config/BUDGET.md", "---\nredact: [orion]\n---\n")
    text = gather(repo.workspace, CandidateStore(repo.workspace).ranked()[:1]).pack.as_text()
    assert "--target [REDACTED]" in text and "orion" not in text and len(text) < 52_000


def test_without_the_log_it_falls_back_on_the_candidate_and_then_the_provenance(repo):
    ship, _ = plant(repo)
    name = repo.json("draft", ship)["drafts"][0]["name"]
    (repo.path / LOG).write_text("")
    for missing in ([], (repo.path / CANDIDATES).glob("*.json")):
        for path in missing:
            path.unlink()
        pack = evidence_for(repo.workspace, name)
        assert not pack.findings[0].occasions and "SKILL.md" in pack.draft
        assert "./tools/verify --strict" in json.dumps(pack.findings[0].cited)
