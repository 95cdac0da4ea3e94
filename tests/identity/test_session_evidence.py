import pytest

from tests.identity.helpers import contents, findings, session, store
from tests.support import Repo
from thrice.identity import preferences as identity
from thrice.workspace.user import user_store


def learn(*activities, workspace=None):
    return identity.learn_preferences(workspace, list(activities))


def test_nothing_scanned_leaves_no_store():
    assert learn() == learn(session("a", ["let's go ahead"], ["git push"])) == 0
    assert identity.identity_text(None) == ""
    assert not user_store().exists()


def test_a_growing_session_counts_once_and_ends_as_if_scanned_once():
    assert learn(session("a", ["Add a Django view", "More Django"], days=1)) == 1
    assert findings()["Django"].pattern.evidence == 0.5
    grown = session("a", ["Add a Django view"], ["python manage.py migrate", "django-admin check"], ["a.py"])
    assert (learn(grown), learn(grown, grown)) == (1, 0)
    django = findings()["Django"].pattern
    assert (django.frequency, django.evidence, django.first_seen) == (1, 0.75, grown.ts)
    assert contents() == ["Edited a.py", "Ran python manage.py migrate"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cd web && CI=1 pnpm exec vitest run | tail", {"pnpm", "Vitest"}),
        ("timeout 60 go test ./...", {"Go", "go test"}),
        ("uv run .venv/bin/pytest -q", {"uv", "pytest", "Python"}),
        ("git commit -m 'fix; cargo test'", set()),
        ("grep -r jest .", set()),
        ("cat > notes <<EOF\nnpm install\nEOF", set()),
        ("python3 -c 'print(1)'", set()),
    ],
)
def test_only_programs_that_ran_count(command, expected):
    learn(session("a", commands=[command]))
    assert set(findings()) == expected


def test_scratch_and_configuration_files_show_no_language():
    learn(session("a", edited=["/tmp/x.py", "~/y.rb", "C:\\z.cs", "eslint.config.js", "pkg/a_test.go"]))
    assert set(findings()) == {"ESLint", "Go", "go test"}


def test_a_correction_outranks_what_the_agent_ran():
    learn(session("a", ["Don't use npm, use pnpm"], ["npm install", "pnpm install"]))
    assert set(findings()) == {"-npm", "pnpm"}


def test_a_reversed_instruction_gives_way_to_the_later_one():
    learn(session("a", ["Always use npm, never pnpm"], ["npm ci"], days=2))
    learn(session("b", ["Always use pnpm, never npm"], ["pnpm install"]))
    assert {name for name, one in findings().items() if not one.overruled} == {"pnpm", "-npm"}


def test_what_a_session_no_longer_shows_is_withdrawn():
    learn(session("a", ["Never use Redux"], ["cargo build"]))
    learn(session("a", [], ["cargo build"]))
    assert (set(findings()), contents()) == ({"Rust"}, ["Ran cargo build"])


def test_scanned_evidence_counts_towards_twenty_memories_and_survives_an_update():
    learn(*(session(f"s{number}", commands=["cargo test"]) for number in range(9)))
    assert identity.identity_text(None) == ""
    learn(session("last", commands=["cargo test"]))
    text = identity.identity_text(None)
    assert "learned from 20 memories" in text and "Rust (" in text
    identity.update_identity("default")
    assert identity.identity_text(None) == text


def test_a_rescan_does_not_bring_back_what_was_forgotten_or_reset():
    both = session("a", commands=["cargo build", "make"])
    learn(both)
    [(_, [memory])] = identity.explain("default", "rust")
    identity.forget("default", [memory.id])
    assert learn(both) == 0
    assert set(findings()) == {"Make"}
    store("Vue")
    identity.reset("default")
    assert learn(both) == 0
    assert (contents(), findings()) == ([], {})
    assert learn(session("b", commands=["make"])) == 1


def test_a_scan_of_all_projects_keeps_each_repositorys_profile(repo, tmp_path):
    other = Repo.create(tmp_path / "other")
    repo.write("config/BUDGET.md", "---\nprofile: work\n---\n")
    learn(
        session("a", commands=["cargo build"], project=str(repo.path)),
        session("b", commands=["make"], project=str(other.path)),
        workspace=repo.workspace,
    )
    assert (set(findings(profile="work")), set(findings())) == ({"Rust"}, {"Make"})


def test_a_scan_learns_from_each_session_once(repo):
    for _ in range(2):
        repo.session().say("Never use Redux").edit("src/main.rs").run("cargo build").run(
            "cargo build -q"
        ).save()
    repo.thrice("init")
    repo.thrice("scan")
    repo.thrice("scan", "--since", "all")
    assert {name: one.pattern.frequency for name, one in findings().items()} == {"-Redux": 2, "Rust": 2}


@pytest.mark.parametrize(
    ("history", "last_day", "stack"),
    [
        ("go-cli-b", "2026-02-13", {"Go", "go test", "mise"}),
        ("bun-app", "2026-03-03", {"React", "TypeScript", "Bun"}),
        ("pnpm-monorepo", "2026-02-23", {"React", "TypeScript", "pnpm"}),
        ("git-mirror-codex", "2026-06-19", {"Go", "go test"}),
    ],
)
def test_a_real_history_gives_its_stack_and_nothing_else(repo, histories, history, last_day, stack):
    clock = {"THRICE_NOW": last_day}
    repo.thrice("init")
    repo.thrice("scan", "--from", histories(history), "--all-projects", "--since", "all", env=clock)
    assert {one["label"] for one in repo.json("identity", "context", env=clock)["patterns"]} == stack
