"""Ten kinds of staleness in one repository with history, among look-alikes that are fine."""

import tarfile

import pytest

from tests.support import Repo
from tests.upkeep.audit.auditing import findings, history

STALE = [
    "Show a basket with `BasketPanel`.",  # a deleted component
    "Prices go through `round_price()`.",  # a renamed function
    "Set `retry_limit` in the settings.",  # a removed setting
    "Seed with `shop seed --with-samples`.",  # a removed flag
    "Export `SHOP_CACHE_DIR` first.",  # a removed variable
    "Reports are in `src/reports/`.",  # a deleted folder
    "Run `scripts/seed.sh`.",  # a renamed file
    "Check with `pnpm --filter web run lint`.",  # a task that only another package still has
    "See [the design](docs/design.md).",  # a deleted page
]
FINE = [
    "Totals come from `sum_lines()`.",  # moved to another file
    "Prefer `useMemo` for slow sums.",  # a library's, and no longer used here
    "Never push with `--no-verify`.",  # git's, and no longer used here
    "Retry with `with_backoff`.",  # moved into a dependency
    "Types such as `OrderRow` are generated.",  # now ignored by git
    "Name a new hook like `useOrderTotals`, in `src/hooks/totals.ts`.",  # never here
    "Run `make release`.",  # from a file that is not followed
    "Run `make deploy`.",  # moved to an included file
    "The limit is `MAX_ITEMS`.",  # removed, then brought back
    "```text\nsrc/\n  core/\n    jobs/\n```",  # moved under a folder of the tree
]
WRITTEN_AFTER = "`BasketPanel` and `src/reports/` are history. So is `pnpm --filter web run lint`."
RULE = ".claude/rules/api.md"

BEFORE = {
    "AGENTS.md": "\n\n".join(STALE + FINE) + "\n",
    RULE: "---\npaths:\n  - 'src/api/**/*.py'\n---\nReturn JSON.\n",  # the tenth: its folder moves
    "src/api/routes.py": "ROUTES = ['/', '/basket']\n",
    "src/Basket.tsx": "export function BasketPanel() {\n  return useMemo(() => total(), []);\n}\n",
    "src/price.py": "def round_price(price):\n    return round(price, 2)\n",
    "src/sums.py": "def sum_lines(lines):\n    return sum(lines)\n",
    "src/cli.py": "parser.add_argument('--with-samples')\ncache = os.environ['SHOP_CACHE_DIR']\nrun()\n",
    "src/reports/daily.py": "print('today')\n",
    "src/limits.py": "MAX_ITEMS = 9\n",
    "src/rows.ts": "export type OrderRow = {id: number};\n",
    "src/patience/retry.py": "def with_backoff(call):\n    return call()\n",
    "jobs/nightly.py": "print('tonight')\n",
    "settings.yaml": "port: 80\nretry_limit: 3\n",
    "requirements.txt": "click\n",
    "scripts/seed.sh": "echo seeding the shop\n",
    "scripts/push.sh": "git push --no-verify\n",
    "docs/design.md": "# Design\n",
    "apps/web/package.json": '{"name": "@shop/web", "scripts": {"lint": "true", "dev": "true"}}',
    "apps/admin/package.json": '{"name": "@shop/admin", "scripts": {"lint": "true"}}',
    "Makefile": "include $(TOOLS)/release\ninclude ops/rules\ndeploy:\n\ttrue\n",
}
CHANGES = [
    {"src/Basket.tsx": None, "CHANGELOG.md": "Removed BasketPanel and retry_limit.\n"},
    {"src/price.py": BEFORE["src/price.py"].replace("round_price", "to_cents")},
    {"settings.yaml": "port: 80\n", "src/limits.py": None},
    {"src/cli.py": "run()\n", "scripts/push.sh": "git push\n"},
    {"src/reports/daily.py": None, "docs/design.md": None},
    {"scripts/seed.sh": None, "scripts/db/fill.sh": BEFORE["scripts/seed.sh"]},
    {"apps/web/package.json": '{"name": "@shop/web", "scripts": {"dev": "true"}}'},
    {"src/api/routes.py": None, "src/http/routes.py": BEFORE["src/api/routes.py"]},
    {"src/sums.py": None, "src/core/money.py": "import math\n" + BEFORE["src/sums.py"]},
    {"src/patience/retry.py": None, "requirements.txt": "click\npatience>=1\n"},
    {"src/rows.ts": None, ".gitignore": "src/rows.ts\n"},
    {"Makefile": "include $(TOOLS)/release\ninclude ops/rules\n", "ops/rules": "deploy:\n\ttrue\n"},
    {"jobs/nightly.py": None, "src/core/jobs/nightly.py": BEFORE["jobs/nightly.py"]},
    {"src/core/limits.py": "MAX_ITEMS = 12\n", "CLAUDE.md": WRITTEN_AFTER + "\n"},
]


def test_ten_kinds_are_found_and_no_look_alike(repo):
    history(repo, BEFORE)
    assert findings(repo) == []
    history(repo, *CHANGES)
    expected = [(RULE, 3), *(("AGENTS.md", 2 * place + 1) for place in range(len(STALE)))]
    found = findings(repo)
    assert [(finding["path"], finding["line"]) for finding in found] == expected
    commits = repo.git("log", "--format=%h", "--abbrev=7").split()
    assert all(any(commit in finding["message"] for commit in commits) for finding in found)

    repo.thrice("approve", *(draft["name"] for draft in repo.json("draft")["drafts"]))
    assert "'src/http/**/*.py'" in repo.read(RULE)
    assert repo.read("AGENTS.md") == (
        BEFORE["AGENTS.md"].replace("round_price", "to_cents").replace("seed.sh", "db/fill.sh")
    )


# Model-labelled: each was read against its file and the project's outline.
TRUE_IN_SAMPLES = {
    ("bun-server", ".claude/skills/swarm-local-e2e/SKILL.md", 3, "no-trigger"),
    ("bun-server", "apps/ui/CLAUDE.md", 22, "too-long"),
    ("bun-server", "apps/ui/CLAUDE.md", 94, "broken-link"),
    ("bun-server", "apps/ui/CLAUDE.md", 293, "broken-link"),
    ("bun-server", "docs-site/CLAUDE.md", 22, "too-long"),
    ("dotnet-game", ".claude/skills/deep-review/SKILL.md", 3, "no-trigger"),
}


@pytest.mark.slow
def test_findings_in_real_projects_are_true(shared, tmp_path):
    with tarfile.open(shared / "samples/projects.tar.xz") as archive:
        archive.extractall(tmp_path, **({"filter": "data"} if hasattr(tarfile, "data_filter") else {}))
    found = set()
    for folder in tmp_path.iterdir():
        project = Repo(folder)
        project.git("init", "-q")
        project.commit("Start")
        found |= {(folder.name, f["path"], f["line"], f["kind"]) for f in findings(project)}
    assert found >= TRUE_IN_SAMPLES and len(TRUE_IN_SAMPLES) >= 0.9 * len(found)
