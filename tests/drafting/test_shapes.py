"""Repeats with a shape. Each case runs under two sets of names."""

import json

import pytest
import skills_ref

REGEXES = [r"AKID[0-9A-Z]{16}", r"\bacct-\d{8}\b", r"(?i)badge:\w+", r"zone_[a-f0-9]{12}"]
SEARCHES = pytest.mark.parametrize(
    ("search", "folder"), [("grep -r --include='*.md'", "skills"), ("rg -i -g '*.sql'", "db")]
)
FILES = pytest.mark.parametrize(
    ("file", "name"), [("REDACT.md", "add-redaction-pattern"), ("conf/BLOCK.txt", "add-block-pattern")]
)


def only_draft(repo, events=()):
    lines = [
        {"ts": f"2026-06-05T0{hour}:00:00Z", "agent": "user"} | event for hour, event in enumerate(events)
    ]
    repo.write("memory/patterns/PATTERNS.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    repo.thrice("scan")
    (draft,) = repo.json("draft")["drafts"]
    assert skills_ref.validate(repo.path / draft["path"]) == []
    return draft["name"], repo.read(f"{draft['path']}/SKILL.md")


@SEARCHES
@pytest.mark.parametrize("patterns", [("trigger", "model", "turns"), ("'a b'", "'c|d'", '"e"')])
def test_a_logged_search_with_a_varying_pattern(repo, search, folder, patterns):
    events = [
        {"event": "bash", "target": folder, "payload": {"command": f"{search} {p} {folder}/"}}
        for p in patterns
    ]
    name, text = only_draft(repo, events)
    assert name == f"search-{folder}"
    assert f'{search} "<pattern>" {folder}/' in text


@SEARCHES
def test_a_search_in_three_sessions_ranks_below_routines(repo, search, folder):
    for hours, pattern in enumerate(["trigger", "model", "turns"], 1):
        repo.session(hours).run(f"{search} {pattern} {folder}/").run(f"grep -n {pattern} notes.txt").save()
    assert only_draft(repo)[0] == f"search-{folder}"
    for days in range(3):
        repo.session(100 + 24 * days).run("make knead").run("make bake").save()
    repo.thrice("scan")
    assert [found["kind"] for found in repo.json("candidates")["candidates"]] == ["routine", "repeat"]


def test_a_search_repeated_in_one_session_is_looking_around(repo):
    session = repo.session()
    for pattern in "abcde":
        session.run(f"grep -r --include='*.md' {pattern} skills/")
    session.save()
    assert repo.json("scan")["candidates"] == []


@FILES
def test_logged_regexes_added_to_one_file(repo, file, name):
    found, text = only_draft(
        repo, [{"event": "edit", "target": file, "payload": {"line": r}} for r in REGEXES]
    )
    assert found == name
    assert f"Add `<pattern>` to `{file}`" in text


@FILES
def test_regexes_added_in_sessions(repo, file, name):
    for hours, regex in enumerate(REGEXES, 1):
        repo.session(hours).edit(file, f"# Patterns\n- {regex}", "# Patterns").save()
    assert only_draft(repo)[0] == name


@pytest.mark.parametrize(
    ("event", "payload", "advice"),
    [
        ("budget-gate", {"weight": "CRITICAL", "tier": "HAIKU", "match": "OVERRIDE"}, "accept the tier"),
        ("size-check", {"risk": "HIGH", "runner": "SMALL", "result": "BYPASSED"}, "accept the runner"),
    ],
)
@pytest.mark.parametrize("targets", ["aaaaa", "vwxyz"])
def test_a_gate_that_is_always_overridden(repo, event, payload, advice, targets):
    _, text = only_draft(repo, [{"event": event, "target": target, "payload": payload} for target in targets])
    assert f"reclassify the work, or {advice}" in text


@pytest.mark.parametrize(
    ("event", "step"), [("memory-drift-detected", "wiki-maintenance"), ("audit-gap", "licence-scan")]
)
def test_a_step_that_cycles_keep_skipping(repo, event, step):
    findings = [
        f"ship cycle v2.5 skipped {step}",
        f"the spring release skipped {step} again",
        f"shipped without {step}",
    ]
    name, text = only_draft(
        repo, [{"event": event, "target": "memory/", "payload": {"finding": f}} for f in findings]
    )
    assert name == f"run-{step}-every-cycle"
    assert f"Remediate: run `{step}`" in text
