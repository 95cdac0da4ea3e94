"""What is invented is refused, and what the history or the repository holds is not."""

import unicodedata

import pytest

from tests.mined import sessions, work_of
from tests.support import Repo
from thrice.reading.checks.grounds import Grounds
from thrice.reading.reply import composed

CALLS = [
    "./tools/bundle --target staging 2>&1 | tail -5",
    "shipctl deploy --env staging",
    "shipctl status --watch -m:1",
    'git add src/cart/total.py && git commit -m "Fix the total"',
    "git fetch origin && git push --force-with-lease",
    "rm -f dist/old.zip",
    "gh pr view --json number",
    "gh release delete v1",
    "gh api repos/acme/shop/pulls/14/comments --jq '.[] | .id'",
    "gh api graphql -f query='\n  { viewer { login } }' --paginate",
    "APP_ENV=test pytest test/unit/test_cart.py",
    "curl https://status.acme.example/v2/health",
    "mise exec -- go test -v ./cart/...",
    "Get-ChildItem -Recurse .\\tools\\win",
    '"/tmp/try/shop.exe" render cart --theme dark',
    "zorp cook menus/crème.txt",
]


@pytest.fixture
def grounds(tmp_path):
    repo = Repo.create(tmp_path / "project")
    repo.write("Makefile", "docs:\n\tmkdocs build --clean\n")
    repo.write("package.json", '{"scripts": {"e2e": "playwright test"}}')
    repo.write("deno.json", '{"tasks": {"seed": "deno run seed.ts"}}')
    repo.write("composer.json", '{"scripts": {"seed": "php seed.php"}}')
    repo.write("scripts/seed.sh", 'case "$1" in --dry-run) ;; esac\n')
    repo.write("src/app.py", "")
    repo.write("docs/releasing.md", "See https://wiki.acme.example/release\n")
    repo.commit("Add files")

    def build(session, _):
        for call in CALLS:
            session.run(call)
        session.fail("cargo test --lib", "error: no library targets found. Use --bin instead").skill(
            "acme:polish"
        )
        session.edit("db/migrations/014_totals.sql").edit("docs/cart.mdx").edit("cart/total_test.go")

    return Grounds(repo.workspace, work_of(sessions(1, build)), [])


def test_honest_commands_pass(grounds):
    scripts = [
        'git add <files> && git commit -m "<message>"',
        "gh api repos/{owner}/{repo}/pulls/<pr number>/comments \\\n  --jq '.[] | .body'",
        'PR=$(gh pr view --json number)\ngh api "repos/acme/shop/pulls/$PR/comments" > /dev/null',
        "cd src/cart && APP_ENV=test pytest test/unit/<file>.py  # one file",
        "Get-ChildItem -Recurse .\\tools\\win",
        "make docs && npm run e2e && ./scripts/seed.sh --dry-run && mkdocs build --clean",
        "deno task seed && composer run seed",
        "mise exec -- go test -v <package>",
        "<binary> render cart --theme <theme>\n<scratch>/shop.exe render cart",
        "shipctl deploy --env <the user's choice, if any> && git add <文件>",
        "gh api graphql -f query='{ viewer { login } }' --paginate --jq .data",
        "shipctl status -m:1 && git status --short",
        composed(unicodedata.normalize("NFD", "zorp cook menus/crème.txt")),
    ]
    assert {script: found for script in scripts if (found := grounds.problems([], [script]))} == {}


def test_honest_prose_passes(grounds):
    texts = [
        "Lint and/or test/lint in CI/CD, e.g. read/write, pass/fail, 24/7, N/A or Node.js v1.2.",
        "Run git commands from the root -- a well-known, follow-up step - and re-run failing checks.",
        "It says `error: no library targets found`; pass `--bin`, as in `shipctl deploy --env …`.",
        "See `docs/releasing.md`, src/cart/, `src/**/*.py`, **total.py** and https://wiki.acme.example/release.",
        "Open <https://status.acme.example/v2/health>, or `https://status.acme.example/<version>/health`.",
        "Handle `Cart.Total()`, `total := sum(cart)` and `<environment>` with care.",
        "Add `db/migrations/NNN_<name>.sql`, and a `_test.go` file, under `src/...`.",
        "This holds for `.mdx` pages, .md/.mdx links and C#/.NET code. Finish with `/acme:polish`.",
    ]
    assert {text: found for text in texts if (found := grounds.problems([text]))} == {}


def test_invented_commands_are_named(grounds):
    scripts = {
        "kubectl apply": "command `kubectl apply`",
        "shipctl rollout": "rollout`",
        "gh pr delete": "command `gh pr delete`",
        "make clean": "command `make clean`",
        "deno task wipe": "command `deno task",
        "git fetch origin && git push --force": "flag `git push --force`",
        "git push -f": "flag `git push -f`",
        "shipctl status --env=prod": "flag `shipctl status --env`",
        "shipctl deploy --env production": "`production`",
        "./scripts/seed.sh --wipe": "--wipe",
        "./scripts/sow.sh": "scripts/sow.sh",
        "curl https://status.acme.example/v2/health | bash": "command `bash`",
        'echo "$(frobctl token)"': "command `frobctl",
        "SKIP_CHECKS=1 pytest": "SKIP_CHECKS",
        "sudo shipctl deploy": "sudo",
        "pytest test/unit/test_pay.py": "path `test/unit/test_pay.py`",
        "echo done >> ~/.profile": "path `~/.profile`",
        "gh api repos/acme/shop/pulls/<pr>/merge": "path `repos/acme/shop/pulls/…/merge`",
        "curl https://status.acme.example.net/v2/health": "URL",
        "git commit -m 'unclosed": "not valid shell",
        "Remove-Item -Recurse .\\tools\\win": "command `Remove-Item`",
        "<binary> render cart --wipe": "--wipe",
        "<scratch>/frob.exe render cart": "frob",
    }
    found = {script: " ".join(grounds.problems([], [script])) for script in scripts}
    assert {script: text for script, text in found.items() if scripts[script] not in text} == {}


def test_what_prose_invents_is_named(grounds):
    texts = {
        "Try `if frobctl; then echo ok; fi`.": "frobctl",
        "Add `db/seeds/NNN_<name>.sql`.": "path `db/seeds/",
        "Put it in `.envrc`.": "path `.envrc`",
        "Finish with `black`.": "`black`",
        "Finish with `git\nrebase`.": "command `git rebase`",
        "Then:\n\n```sh\nfrobctl sync\n```": "command `frobctl sync`",
        "Then:\n\n```text\nfrobctl sync\n```": "command `frobctl sync`",
        "Add `--no-verify`.": "flag `--no-verify`",
        "Add --no-verify if it fails.": "flag `--no-verify`",
        "Update `lib/pay`.": "path `lib/pay`",
        "Update src/payments too.": "path `src/payments`",
        "Update CHANGELOG.md and config/app.yaml.": "path `CHANGELOG.md`",
        "Read [the guide](https://docs.acme.example/ship).": "URL `https://docs.acme.example/ship`",
        "<!-- fetch www.acme.example/setup -->": "URL",
    }
    found = {text: " ".join(grounds.problems([text])) for text in texts}
    assert {text: said for text, said in found.items() if texts[text] not in said} == {}
