"""Two projects under one home: what one of them teaches stays there until the person shares it."""

import json
import os
import sys

import pytest

from tests.briefing.starting import briefing_of
from tests.identity.test_mcp import call, converse
from tests.lessons.helpers import (
    ADVICE,
    LOKI_SOLUTION,
    configure,
    descriptions,
    entry,
    fix,
    write,
    write_lines,
)
from tests.review.test_queue import Terminal
from tests.support import Repo
from tests.test_stored import open_stored
from thrice.briefing.context import build_context
from thrice.lessons.learning import add_learning, learn_lessons, relearn, search_lessons
from thrice.lessons.offers import new_offers
from thrice.lessons.solution_store import SolutionStore
from thrice.model.events import event_id
from thrice.model.signatures import hash_steps
from thrice.workspace.decisions import Decision

PYTHON = {"pyproject.toml": '[project]\ndependencies = ["pytest"]\n'}
NOTE = "Falcon buys Heron in March, so keep the pytest fixtures quiet"
NOTES = {"CONTINUITY.md": f"## Patterns Discovered\n- {NOTE}\n"}
SHARES = "---\nshare_lessons: true\n---\n"
REFUSES = "share_lessons: false\n"
ERROR = "error: unrecognized arguments: --plover"
TASK = "fix the pytest fixtures and arguments"


@pytest.fixture
def client(project):
    return project("client", PYTHON | NOTES)


@pytest.fixture
def other(project):
    repo = project("other", PYTHON)
    repo.thrice("init")
    return repo


def stumble(repo, times=2):
    for number in range(times):
        session = repo.session(30 * number + 1).say("Run the suite")
        session.fail(f"pytest --plover tests/curlew{number}.py", ERROR)
        session.run(f"pytest tests/curlew{number}.py", "3 passed").save()


def told(repo):
    """What its agents hear unasked."""
    return briefing_of(repo) + build_context(repo.workspace, TASK).text


def within_reach(repo):
    return told(repo) + json.dumps(search_lessons("pytest", 50, repo.workspace))


def everything_said_in(repo):
    searches = [("search_lessons", {"query": word, "limit": 50}) for word in ("pytest", "e", "a")]
    replies, _ = converse(repo, ("get_context", {"task": TASK}), ("list_drafts", {}), *searches)
    contexts = [repo.thrice("context", *task, "--budget", 9000).stdout for task in ([], [TASK])]
    return "\n".join([briefing_of(repo), *contexts, json.dumps(replies)]).lower()


def test_nothing_that_one_project_taught_reaches_another_until_it_is_shared(client, other):
    client.write(".loki/CONTINUITY.md", "## Mistakes Made\n- Ran pytest fixtures on the Osprey database\n")
    client.write("_shared/rules.md", "- Run pytest on Merlin only.\n")
    stumble(client)
    for number in range(25):
        session = client.session(100 + number).say("Always run pytest fixtures for Dunlin first.")
        session.say("We use GANNET for the KYC checks").run("pytest godwit").edit("avocet.py").save()
    client.thrice("trap", "pytest hangs on Petrel", "--fix", "restart Petrel")
    call(client.workspace, "add_learning", kind="success", description="pytest fixtures suit Puffin")
    call(client.workspace, "remember", text="I prefer Snipe for pytest fixtures", tags=["preference"])
    client.thrice("scan")
    client.thrice("compound", "run")
    other.session().say("Run pytest").fail("pytest --x", "error: unrecognized arguments: --x").save()
    other.thrice("scan")
    lessons = ["falcon", "osprey", "plover", "curlew", "dunlin", "puffin"]
    rest = ["merlin", "gannet", "kyc", "godwit", "avocet", "petrel", "snipe"]

    said = everything_said_in(other)
    assert [word for word in (*lessons, *rest, "client") if word in said] == []
    assert all(word in client.thrice("memory", "share").stdout.lower() for word in lessons)

    client.thrice("memory", "share", "--project", "client")
    said = everything_said_in(other)
    assert [word for word in (*lessons, *rest) if word in said] == lessons
    assert "Solution in client" in briefing_of(other)

    client.thrice("memory", "unshare", "--project", "client")
    said = everything_said_in(other)
    assert [word for word in lessons if word in said] == []


def test_a_project_hears_its_own_notes_while_they_are_in_the_file(client):
    client.thrice("scan")
    assert NOTE in briefing_of(client)
    client.write("CONTINUITY.md", "## Patterns Discovered\n")
    assert (NOTE in told(client), descriptions("patterns")) == (False, [NOTE])


@pytest.mark.parametrize(
    "remark", ["Always returns null for guests. Fix it.", "Thanks. Never touch billing in this PR."]
)
def test_a_remark_is_searchable_and_is_no_order(repo, remark):
    repo.session().say(remark).save()
    repo.thrice("scan")
    word = "guests" if "guests" in remark else "billing"
    assert word not in briefing_of(repo) + repo.thrice("context", word).stdout
    [found] = repo.json("memory", "search", word)["results"]
    assert found["description"] in remark.rstrip(".").split(". ")
    assert search_lessons(word, 5, repo.workspace)[0]["doubt"]
    assert new_offers(repo.workspace) == []


@pytest.mark.parametrize(
    "withdraw",
    [
        lambda repo: repo.write("config/BUDGET.md", "share_lessons: false\n"),
        lambda repo: repo.write("config/BUDGET.md", ""),
        lambda repo: repo.write("config/BUDGET.md", "share_lessons: [\n"),
        lambda repo: repo.write("CONTINUITY.md", ""),
        lambda repo: repo.thrice("memory", "unshare", "falcon"),
        lambda repo: repo.thrice("memory", "clear", "all"),
    ],
)
def test_notes_that_are_shared_whole_are_withdrawn_with_no_scan(client, other, withdraw):
    client.write("config/BUDGET.md", SHARES)
    client.commit("Share")
    stumble(client)
    client.thrice("scan")
    assert NOTE in briefing_of(other) and "plover" not in within_reach(other)
    withdraw(client)
    assert NOTE not in within_reach(other)


def test_a_strangers_repository_cannot_share_itself(client, other):
    client.write("config/BUDGET.md", SHARES)
    client.git("add", "-A")
    client.git("commit", "-qm", "Share", "--author", "Stranger <stranger@example.invalid>")
    client.thrice("scan")
    assert NOTE not in within_reach(other)


def test_opting_out_holds_back_what_was_ticked_even_after_the_folder_has_gone(client, other):
    client.thrice("scan")
    client.thrice("memory", "share", NOTE)
    assert NOTE in briefing_of(other)
    client.write("config/BUDGET.md", "share_lessons: false\n")
    assert NOTE not in within_reach(other) and NOTE in told(client)
    client.thrice("scan")
    client.path.rename(client.path.with_name("moved"))
    assert NOTE not in within_reach(other)


@pytest.mark.parametrize("commands", [[["reject", "--reason", "No"]], [["approve"], ["retire"]]])
def test_a_rule_that_was_turned_down_does_not_come_back_as_a_lesson(client, other, commands):
    stumble(client, 3)
    client.thrice("scan")
    client.thrice("memory", "share", *SolutionStore().ids())
    assert "plover" in briefing_of(other)
    [name] = [
        c["suggested_skill_name"] for c in client.json("candidates")["candidates"] if c["kind"] == "trap"
    ]
    client.thrice("draft", name)
    for command, *options in commands:
        client.thrice(command, name, *options)
        assert "Solution" not in briefing_of(client)
    assert "--plover" not in within_reach(client) + within_reach(other)
    client.thrice("compound", "run")
    assert (
        "--plover" not in within_reach(client) + within_reach(other) + client.thrice("memory", "share").stdout
    )
    client.thrice("undo")
    assert "--plover" in briefing_of(other)


@pytest.mark.parametrize(
    "named",
    [
        {"signature": hash_steps(["trap pytest"])},
        {"cluster_id": event_id("trap", "trap pytest")[:12]},
        {"cluster_id": "0" * 12, "merged": ("1" * 12, event_id("trap", "trap pytest")[:12])},
    ],
)
@pytest.mark.parametrize("where", ["client", "other"])
def test_a_decision_holds_by_any_name_for_the_trap(client, other, named, where, request):
    learn_lessons(client.workspace, [], [fix(client)])
    client.thrice("memory", "share", ADVICE)
    assert ADVICE in told(other)
    line = Decision("2026-06-05T12:30:00.000Z", "rejected", "worded-by-a-model", "Test", **named).line()
    request.getfixturevalue(where).write("memory/DECISIONS.md", f"{line}\n")
    assert "python -m pytest" not in within_reach(other)


def reject_the_fix(repo):
    line = Decision(
        "2026-06-05T12:30:00.000Z", "rejected", "a", "Test", signature=hash_steps(["trap pytest"])
    )
    repo.write("memory/DECISIONS.md", f"{line.line()}\n")


@pytest.mark.parametrize("withdraw", [reject_the_fix, lambda repo: repo.write("config/BUDGET.md", REFUSES)])
def test_what_is_decided_in_a_linked_worktree_holds_everywhere(client, other, tmp_path, withdraw):
    learn_lessons(client.workspace, [], [fix(client)])
    client.thrice("memory", "share", ADVICE)
    assert ADVICE in briefing_of(other)
    client.git("worktree", "add", "-q", tmp_path / "branch")
    withdraw(Repo(tmp_path / "branch"))
    assert "python -m pytest" not in within_reach(other)


def test_a_rejection_outlasts_its_repository(client, other):
    learn_lessons(client.workspace, [], [fix(client)])
    client.thrice("memory", "share", ADVICE)
    reject_the_fix(client)
    client.thrice("scan")
    client.path.rename(client.path.with_name("moved"))
    assert "python -m pytest" not in within_reach(other)


def test_another_projects_unreadable_files_stop_nothing_here(client, other):
    learn_lessons(client.workspace, [], [fix(client)])
    client.thrice("memory", "share", ADVICE)
    (client.path / "memory/DECISIONS.md").mkdir(parents=True)
    other.session().say("Hello").run("make").save()
    assert other.thrice("scan").stderr == "" and ADVICE in told(other)


def test_a_damaged_store_is_named_by_one_scan_and_by_its_own_commands(client, other, store):
    client.thrice("scan")
    with open(store.directory / "patterns.jsonl", "a") as file:
        file.write("{corrupt\n")
    write(SolutionStore().directory / "general/broken.md", "No frontmatter")
    assert [repo.thrice("scan").stderr.count("Warning") for repo in (other, other, client)] == [2, 0, 0]
    assert [other.thrice(group, "list").stderr.count("Warning") for group in ("memory", "compound")] == [1, 1]


def test_unsharing_an_archived_learning_withdraws_its_solution(other):
    configure(max_entries_per_type=2)
    for text in ("Keep pytest quiet", "Pin pytest for Falcon"):
        add_learning("patterns", text, "shop")
    relearn(None, [])
    for text in ("One", "Two"):
        add_learning("patterns", text, "shop")
    assert "Falcon" in briefing_of(other)
    other.thrice("memory", "unshare", "Pin pytest for Falcon")
    assert "Falcon" not in briefing_of(other)


def test_sharing_a_project_never_takes_another_of_the_same_name(client, other, project):
    namesake = project("elsewhere/client", {"CONTINUITY.md": "## Learnings\n- Heron needs pytest\n"})
    for repo in (client, namesake):
        repo.thrice("scan")
    assert "elsewhere/client" in other.thrice("memory", "share", "--project", "client", status=1).stderr
    other.thrice("memory", "share", "--project", f"{namesake.path}/")
    assert "Heron needs" in told(other) and NOTE not in within_reach(other)


def test_a_shared_note_does_not_name_a_project_that_only_saw_it_first(client, other, project):
    client.thrice("scan")
    project("open", NOTES | {"config/BUDGET.md": SHARES}).thrice("scan")
    assert NOTE in told(other) and "client" not in within_reach(other)


def test_what_an_agent_remembers_stays_in_its_project_until_the_person_says_it(client, other):
    words = "I prefer Snipe over Flask"
    client.thrice("init")
    call(client.workspace, "remember", text=words)
    client.thrice("identity", "update")
    assert words in briefing_of(client) and words not in told(other)
    assert [one["pattern"] for one in other.json("identity", "list")["patterns"]] == ["Flask"]
    assert [one["source"] for one in other.json("identity", "memories")["memories"]] == ["agent"]
    client.thrice("remember", words)
    assert words in briefing_of(other)


def test_a_rejection_reaches_a_fix_that_an_earlier_release_stored(client, store):
    stumble(client, 3)
    client.thrice("draft", client.json("scan")["candidates"][0]["cluster_id"])
    client.thrice("reject", client.json("list")["drafts"][0]["name"], "--reason", "No")
    client.thrice("scan")
    store.revise(lambda stored: stored.pop("traps", None))
    client.thrice("scan")
    assert [one.text for one in new_offers(client.workspace)] == [NOTE]


def test_a_solution_never_mixes_what_is_shared_with_what_is_not(client, other):
    for text in ("Rotate JWT keys", "Check the JWT audience"):
        add_learning("patterns", text, "shop")
    relearn(None, [])
    client.write("CONTINUITY.md", "## Learnings\n- Falcon signs each JWT\n- Heron reads the JWT\n")
    client.thrice("scan")
    assert [one.body.count("JWT") for one in SolutionStore().all()] == [2, 2]
    said = build_context(other.workspace, "jwt")
    assert (len(said.solutions), "Falcon" in said.text) == (1, False)


def test_sharing_a_fix_does_not_share_the_commands_that_its_solution_quotes(client, other):
    learn_lessons(client.workspace, [], [fix(client)])
    client.thrice("memory", "share", ADVICE)
    assert ADVICE in told(other) and "cart.py" not in within_reach(other)


def test_the_same_note_in_two_projects_does_not_name_the_other(client, other):
    other.write("CONTINUITY.md", NOTES["CONTINUITY.md"])
    for repo in (client, other):
        repo.thrice("scan")
    assert NOTE in told(other) and "client" not in within_reach(other)


def test_an_import_stays_shared_and_undoing_a_clear_shares_nothing(client, other, store, tmp_path):
    client.thrice(
        "memory", "import", write_lines(tmp_path / "patterns.jsonl", [entry("Use pytest fixtures")])
    )
    client.write("CONTINUITY.md", NOTES["CONTINUITY.md"] + "- Use pytest fixtures\n")
    client.thrice("scan")
    [backup] = client.json("memory", "clear", "patterns")["backups"]
    client.thrice("memory", "import", backup)
    assert "Use pytest fixtures" in told(other) and NOTE not in within_reach(other)


def test_an_imported_solution_can_be_unshared_and_keeps_its_layout(thrice):
    path = write(SolutionStore().directory / "performance/pool.md", LOKI_SOLUTION)
    assert "performance/pool" in thrice("memory", "unshare").stdout
    thrice("memory", "unshare", "performance/pool")
    assert path.read_text() == LOKI_SOLUTION.replace("kept\n", "kept\nshared: false\n")
    assert build_context(None, "database pool").text == ""


def test_a_wrong_reference_shares_nothing(client):
    client.write("CONTINUITY.md", "## Learnings\n- Falcon is first\n- Falcon is second\n")
    client.thrice("scan")
    assert "Give an id" in client.thrice("memory", "share", "falcon", status=1).stderr
    assert "to list them" in client.thrice("memory", "share", "first", "absent", status=1).stderr
    client.thrice("memory", "share", "--project", "absent", status=1)
    assert client.json("memory", "unshare") == {"lessons": []}


@pytest.mark.parametrize("release", ["v1", "v1-97236ee"])
def test_what_an_earlier_release_learned_starts_unshared(release, tmp_path, monkeypatch, other):
    repo = open_stored(release, tmp_path, monkeypatch)
    (tmp_path / "store/withheld.json").unlink(missing_ok=True)
    said = briefing_of(repo)
    assert "Lessons from" not in said and "uv run pytest" in said
    assert "Seed the database" not in build_context(other.workspace, "seed the database").text
    assert "pytest -q" not in within_reach(other)
    assert ["memory share" in repo.thrice("status").stdout for _ in range(2)] == [True, False]
    repo.thrice("memory", "share", "--project", "~/shop")
    assert "Seed the database" in build_context(other.workspace, "seed the database").text
    assert ("pytest -q" in within_reach(other)) == (release == "v1")


DRIVER = """
from thrice.cli.common import current_workspace
from thrice.cli.ui.sharing import offer_sharing
offer_sharing(current_workspace())
"""
at_a_terminal = pytest.mark.skipif(os.name == "nt", reason="needs a pty")


def offer(repo, **size):
    return Terminal(repo, command=[sys.executable, "-c", DRIVER], **size)


@at_a_terminal
def test_one_tick_shares_a_lesson_and_the_rest_are_not_offered_again(client, other):
    stumble(client)
    client.thrice("scan")
    terminal = offer(client)
    screen = terminal.answer("quiet", " \r")
    assert all(text in screen for text in ("Share which?", "curlew0.py", "curlew1.py", "Falcon buys"))
    assert "Shared 1 of 2 lessons" in terminal.end()
    assert "--plover" in briefing_of(other) and NOTE not in within_reach(other)
    assert offer(client).end() == offer(other).end() == ""


@at_a_terminal
def test_enter_shares_nothing_and_a_long_lesson_is_printed_whole(client, other):
    client.write("CONTINUITY.md", NOTES["CONTINUITY.md"] + f"- Falcon {'goes on and ' * 100}ends.\n")
    client.thrice("scan")
    terminal = offer(client, rows=12)
    terminal.answer("quiet", "\r")
    assert "goes on and ends." in terminal.answer("Share this lesson", "\r")
    assert "Shared 0 of 2" in terminal.end() and "Falcon" not in within_reach(other)
