import json

import pytest

from tests.briefing.starting import briefing_of
from tests.identity.helpers import store
from thrice import hook
from thrice.briefing.context import LEFT_OUT, MEMORIES_HEADING, build_context
from thrice.identity.preferences import remember
from thrice.lessons.learning import add_learning


def context(repo, task="", budget=None):
    return build_context(repo.workspace, task, budget).text


def test_what_is_remembered_reaches_the_context_and_the_start_hook_at_once(repo):
    repo.thrice("init")
    repo.thrice("remember", "Keep commit subjects short")
    assert context(repo) == f"{MEMORIES_HEADING}\n- Keep commit subjects short\n" == briefing_of(repo) + "\n"


def test_memories_that_fit_the_task_come_first_and_leave_room_for_lessons(repo):
    store("Invoices are rounded half up", days=300)
    remember(None, "Ask before adding a dependency")
    for number in range(60):
        store(f"Standup note number {number}")
    add_learning("mistakes", "Sent invoices twice", workspace=repo.workspace)
    assert context(repo, budget=500).splitlines()[1] == "- Ask before adding a dependency"
    text = context(repo, "export invoices", 500)
    assert text.splitlines()[1] == "- Invoices are rounded half up"
    assert (len(text) <= 500, LEFT_OUT in text, "Sent invoices twice" in text) == (True, True, True)


def test_a_long_memory_is_whole_if_it_fits_and_visibly_cut_if_not(repo):
    remember(None, text := "Explain " + "every step " * 90 + "once.")
    assert text in context(repo)
    assert "…\n" in context(repo, budget=500) and len(context(repo, budget=500)) <= 500


def test_whatever_is_left_out_is_told_of(repo):
    add_learning("mistakes", "Sent invoices twice " + "and again " * 20, workspace=repo.workspace)
    assert (LEFT_OUT in context(repo), LEFT_OUT in context(repo, budget=200)) == (False, True)
    repo.write("_shared/rules.md", "".join(f"- Rule {number} ends here.\n" for number in range(200)))
    assert context(repo).endswith(f"more rules.\n\n{LEFT_OUT}\n") and len(context(repo)) <= 2000


def test_a_larger_budget_gives_every_memory(repo):
    notes = repo.write("notes.txt", "".join(f"Note {number}\n" for number in range(600)))
    repo.thrice("remember", "--import", notes)
    assert LEFT_OUT in context(repo)
    text = context(repo, budget=20_000)
    assert (text.count("- Note"), LEFT_OUT in text) == (600, False)
    assert "add --limit 0" in repo.thrice("identity", "memories").stdout
    assert "add --limit 0" not in repo.thrice("identity", "memories", "--limit", 600).stdout


def test_the_start_hooks_limit_cuts_no_rule(repo):
    repo.thrice("init")
    repo.write("config/BUDGET.md", "---\ncontext_budget: 10000\n---\n")
    repo.write("_shared/rules.md", "".join(f"- Rule {number} ends here.\n" for number in range(600)))
    for _ in range(2):
        repo.thrice("trap", "the port is taken", "--fix", "stop the container")
    output = json.loads((repo.workspace.state / hook.BRIEFING).read_text().splitlines()[1])
    text = output["hookSpecificOutput"]["additionalContext"]
    assert "review" in text and text.endswith("more rules.") and len(text) <= 10_000


def test_the_identity_counts_what_it_does_not_name(repo):
    store("We use Docker, Terraform, Ansible, Helm, Vite, pnpm, ESLint and Prettier", 25)
    assert " and 2 more\n" in context(repo)


@pytest.mark.parametrize(
    ("file", "task", "told"),
    [
        ("go.mod", "add a migration", []),
        ("main.pl", "add a migration", []),
        ("go.mod", "add a React page", ["React"]),
        ("tsconfig.json", "add a page", ["React", "Vitest"]),
        ("App.vue", "add a TypeScript page", ["TypeScript", "Vitest"]),
        ("NOTES.md", "", ["React", "TypeScript", "Vitest"]),
        ("NOTES.md", "write a Python script", []),
    ],
)
def test_only_the_preferences_that_bear_on_the_project_or_task_are_given(repo, tmp_path, file, task, told):
    web = type(repo).create(tmp_path / "web")
    for hours in range(1, 26):
        web.session(hours).say("Add the KYC page").edit("App.tsx").run("npx vitest run").save()
    web.thrice("scan")
    repo.write(file, "")
    assert [name for name in ("React", "TypeScript", "Vitest", "KYC") if name in context(repo, task)] == told


def test_a_go_project_is_not_told_that_it_uses_go(repo):
    store("Go work is in golang", 20)
    store("We use TDD", 20)
    assert "Languages: Go" in context(repo)
    repo.write("go.mod", "module shop\n")
    assert "Languages" not in context(repo) and "Style: TDD" in context(repo)


@pytest.mark.parametrize(
    ("learning", "task", "unrelated"),
    [
        ("迁移数据库之前一定要先备份", "给订单表添加一个迁移", "修复登录页面的问题"),
        ("デプロイの前にキャッシュを消す", "本番にデプロイしてください", "ログイン画面を修正する"),
    ],
)
def test_text_without_spaces_is_recalled(repo, learning, task, unrelated):
    add_learning("patterns", learning, "shop")
    assert (learning in context(repo, task), context(repo, unrelated)) == (True, "")
