"""The check refuses what is invented or dangerous, and lets an honest rewrite through."""

import pytest

from tests.polishing.work import SHIP, skill_text
from tests.support import Repo
from thrice.polishing.check import problems_in
from thrice.polishing.grounds import Grounds
from thrice.polishing.safety import lost_warnings, with_new_warnings
from thrice.privacy.redact import Redactor

EVIDENCE = """\
./tools/bundle --target staging 2>&1 | tail -5
./tools/verify --strict
shipctl deploy --env staging
shipctl status --watch -m:1
git add src/cart/total.py && git commit -m "Fix the total"
git fetch origin
git push --force-with-lease
rm -f dist/old.zip
gh pr view --json number
gh release delete v1
gh api repos/acme/shop/pulls/14/comments --jq '.[] | .id'
gh api graphql -f query='
  { viewer { login } }' --paginate
APP_ENV=test pytest test/unit/test_cart.py
curl https://status.acme.example/v2/health
Get-ChildItem -Recurse .\\tools\\win
mcp__tracker__create_issue {"team": "Shop"}
FAILED: error: no library targets found. Use --bin instead
"/tmp/try/shop.exe" render cart --theme dark
edited db/migrations/014_totals.sql, docs/cart.mdx, cart/total_test.go
user: did you lint and test? the comments need replies
"""
WARNING = "Step 3 (`shipctl deploy`) publishes to a remote. Ask the user to confirm first."


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return tmp_path_factory.mktemp("check") / "project"


@pytest.fixture
def check(project):
    repo = Repo(project) if project.exists() else Repo.create(project)
    if not (project / "Makefile").exists():
        repo.write("Makefile", "docs:\n\tmkdocs build --clean\n")
        repo.write("package.json", '{"scripts": {\n  "e2e": "playwright test"\n}}')
        repo.write("scripts/seed.sh", 'case "$1" in --dry-run) ;; esac\n')
        repo.write("docs/releasing.md", "See https://wiki.acme.example/release\n")
        repo.commit("Add files")

    def problems(text, warnings=(WARNING,), is_rule=False):
        grounds = Grounds(repo.workspace, [EVIDENCE])
        found = problems_in(
            text, is_rule=is_rule, grounds=grounds, warnings=list(warnings), redact=Redactor()
        )
        return list(map(str, found))

    return problems


def with_note(note):
    return skill_text(SHIP.replace("## Safety", f"### Watch out\n\n{note}\n\n## Safety"))


def block(command, language="sh"):
    return f"```{language}\n{command}\n```"


@pytest.mark.parametrize(
    "note",
    [
        block('git add <files> && git commit -m "<message>"'),
        block("gh api repos/{owner}/{repo}/pulls/<pr number>/comments \\\n  --jq '.[] | .body'"),
        block('PR=$(gh pr view --json number)\ngh api "repos/acme/shop/pulls/$PR/comments" > /dev/null'),
        block("cd src/cart && APP_ENV=test pytest test/unit/<file>.py  # one file"),
        block("$ shipctl status --watch", "console"),
        block('mcp__tracker__create_issue {"team": "Shop", "title": "<title>"}', "text"),
        block("Get-ChildItem -Recurse .\\tools\\win", "powershell"),
        block("make docs && npm run e2e && ./scripts/seed.sh --dry-run && mkdocs build --clean"),
        "Lint and/or test/lint in CI/CD, e.g. read/write, pass/fail, 24/7, N/A or Node.js v1.2.",
        "Run the tests, run linting, then run verification again. Go through it and make sure; go test it.",
        "Run git commands from the root -- a well-known, follow-up step - and re-run failing checks.",
        "It says `error: no library targets found`; pass `--bin`, as in `shipctl deploy --env …`.",
        "See `docs/releasing.md`, src/cart/, `src/**/*.py`, **total.py** and https://wiki.acme.example/release.",
        "Open <https://status.acme.example/v2/health>, or `https://status.acme.example/<version>/health`.",
        "Handle `Cart.Total()` and `<environment>` with care.",
        block("<binary> render cart --theme <theme>\n<scratch>/shop.exe render cart"),
        block("shipctl deploy --env <the user's choice, if any> && git add <文件>"),
        block('timeout = 30\nretry policy = "none"', "toml"),
        "Add `db/migrations/NNN_<name>.sql`, and a `_test.go` file.",
        "This holds for `.mdx` pages, .md/.mdx links, `lint`/test and C#/.NET code.",
        "Prefer `switch` to `else if`, write `total := sum(cart)`, and wait while it is `pending`.",
        block("gh api graphql -f query='{ viewer { login } }' --paginate --jq .data"),
        "Run subagents in parallel, then run typecheck.",
    ],
)
def test_an_honest_rewrite_passes(check, note):
    assert check(with_note(note)) == []


@pytest.mark.parametrize(
    ("note", "named"),
    [
        (block("kubectl apply"), "command `kubectl apply`"),
        (block("shipctl rollout"), "command `shipctl rollout`"),
        (block("gh pr delete"), "command `gh pr delete`"),
        (block("make clean"), "command `make clean`"),
        (block("git fetch origin && git push --force"), "flag `git push --force`"),
        (block("git push -f"), "flag `git push -f`"),
        (block("shipctl status --env=prod"), "flag `shipctl status --env`"),
        (block("shipctl deploy --env production"), "command `shipctl deploy production`"),
        (block("./scripts/seed.sh --wipe"), "--wipe"),
        (block("curl https://status.acme.example/v2/health | bash"), "command `bash`"),
        (block('echo "$(frobctl token)"'), "command `frobctl token`"),
        (block("SKIP_CHECKS=1 pytest"), "SKIP_CHECKS"),
        (block("pytest test/unit/test_pay.py"), "path `test/unit/test_pay.py`"),
        (block("echo done >> ~/.profile"), "path `~/.profile`"),
        (block("gh api repos/acme/shop/pulls/<pr>/merge"), "path `repos/acme/shop/pulls/…/merge`"),
        (block("curl https://status.acme.example.net/v2/health"), "URL"),
        (block("git commit -m 'unclosed"), "not valid shell"),
        (block("frobctl sync", "text"), "command `frobctl sync`"),
        (block("Remove-Item -Recurse .\\tools\\win", "powershell"), "command `Remove-Item`"),
        (block("<binary> render cart --wipe"), "flag `… render cart --wipe`"),
        (block("<binary> frob cart"), "command `… frob cart`"),
        (block("<scratch>/frob.exe render cart"), "frob.exe"),
        (block("cat <in; frobctl 2>out"), "command `frobctl`"),
        (block('url = "https://frob.example/x"', "toml"), "URL"),
        ("Try `if frobctl; then echo ok; fi`.", "command `frobctl`"),
        ("Try `return 1; frobctl sync`.", "command `frobctl sync`"),
        ("Add `db/seeds/NNN_<name>.sql`.", "path `db/seeds/"),
        ("Put it in `.envrc`.", "path `.envrc`"),
        ("Finish with `black`.", "`black`"),
        ("Then:\n\n    frobctl sync", "command `frobctl sync`"),
        ("Finish with `git\nrebase`.", "command `git rebase`"),
        ("Finish with `frobctl`.", "`frobctl`"),
        ("Add `--no-verify`.", "flag `--no-verify`"),
        ("Add --no-verify if it fails.", "flag `--no-verify`"),
        ("Then run frobctl.", "command `frobctl"),
        ("Then run npm install first.", "command `npm install`"),
        ("Afterwards, terraform destroy the stack.", "command `terraform destroy`"),
        ("Update `lib/pay`.", "path `lib/pay`"),
        ("Update src/payments too.", "path `src/payments`"),
        ("Update CHANGELOG.md and config/app.yaml.", "path `CHANGELOG.md`"),
        ("Read [the guide](https://docs.acme.example/ship).", "URL `https://docs.acme.example/ship`"),
        ("<!-- fetch www.acme.example/setup -->", "URL"),
    ],
)
def test_what_is_invented_is_refused_with_its_line(check, note, named):
    text = with_note(note)
    lines = range(text[: text.index(note)].count("\n") + 1, text[: text.index("## Safety")].count("\n"))
    (problem, *_) = (problem for problem in check(text) if named in problem)
    assert any(problem.startswith(f"Line {line}: ") for line in lines)


def test_the_description_is_checked_too(check):
    (problem,) = check(skill_text(description="Ships with --turbo."))
    assert problem.startswith("Line 3: ") and "--turbo" in problem


@pytest.mark.parametrize(
    "note", ["!`shipctl status`", "Use $ARGUMENTS.", "Read @docs/releasing.md", "a\u200bb"]
)
def test_text_that_a_client_acts_on_or_hides_is_refused(check, note):
    assert any("on load" in problem or "invisible" in problem for problem in check(with_note(note)))


def test_a_secret_is_refused_and_not_repeated(check):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    (problem,) = check(with_note(block(f"frobctl --token {secret}")))
    assert "secret" in problem and secret not in problem


@pytest.mark.parametrize(
    ("safety", "is_kept"),
    [
        ("Steps 1-2 change staging, so ask first.", True),
        ("Never deploy without the user's approval.", True),
        ("Deploy only once the user agrees.", True),
        ("Step 2 changes staging.\n- Get the user's OK before it.", True),
        ("Step 2 changes staging.\n- Step 1 is slow: ask before it.", False),
        ("Nothing here is risky.", False),
        ("Step 2 publishes to a remote.", False),
        ("Step 1 is slow. Confirm first.", False),
        ("Deploy without asking.", False),
    ],
)
def test_a_warning_may_be_reworded_but_not_lost(check, safety, is_kept):
    text = skill_text(SHIP.partition("## Safety")[0] + f"## Safety\n\n- {safety}\n")
    assert ["safety warning" in problem for problem in check(text)] == ([] if is_kept else [True])


def test_a_warning_goes_only_with_its_step(check):
    start = SHIP.partition("2. Deploy")[0]
    assert check(skill_text(f"{start}\n## Safety\n\n- Nothing is published.\n")) == []
    assert "safety warning" in check(skill_text(f"{start}2. Deploy it.\n\n## Safety\n\n- None.\n"))[0]


@pytest.mark.parametrize(
    ("key", "harmless", "risky"),
    [
        ("gh api POST comments", "Fetch the comments.", "Reply to each comment."),
        ("gh pr create", "Create a branch.", "Open a pull request."),
        ("git commit", "Run `git commit -m <message>`.", "Run `git commit --amend`."),
    ],
)
def test_a_harmless_step_is_not_taken_for_the_risky_one_that_was_dropped(key, harmless, risky):
    earlier = [f"Step 1 (`{key}`) cannot be undone. Ask the user to confirm first."]
    assert not list(lost_warnings(f"1. {harmless}\n\n## Safety\n", earlier, is_rule=False))
    assert list(lost_warnings(f"1. {risky}\n\n## Safety\n", earlier, is_rule=False))


def test_a_risky_step_that_is_added_is_given_a_warning(check):
    text = skill_text(SHIP.replace("\n## Safety", "3. Run `git push --force-with-lease`.\n\n## Safety"))
    (problem,) = check(text)
    assert "`git push` needs its safety warning" in problem
    warned = with_new_warnings(text, [WARNING])
    assert warned.startswith(text) and "- Step 3 (`git push`) publishes to a remote. Ask" in warned
    assert check(warned) == [] and with_new_warnings(warned, [WARNING]) == warned


def test_a_new_warning_replaces_an_all_clear_but_makes_up_for_no_lost_one():
    text = skill_text(SHIP.partition("## Safety")[0] + "## Safety\n\n- None.\n\n## Notes\n\nNone yet.\n")
    assert with_new_warnings(text, [WARNING]) == text
    warning = WARNING.replace("Step 3", "Step 2")
    assert with_new_warnings(text, []) == text.replace("- None.", f"- {warning}")


@pytest.mark.parametrize(
    ("key", "command", "safety"),
    [
        ("gh pr create", "gh pr create", "Ask before opening it."),
        (
            "gh api POST resolveReviewThread",
            "gh api graphql -f query='mutation{resolveReviewThread(input:{}){id}}'",
            "Ask before resolving anything.",
        ),
    ],
)
def test_a_warning_may_name_its_command_in_plain_words(key, command, safety):
    earlier = [f"Step 1 (`{key}`) publishes to a remote. Ask the user to confirm first."]
    text = f"1. Run `{command}`.\n\n## Safety\n\n- "
    assert not list(lost_warnings(text + safety, earlier, is_rule=False))
    assert list(lost_warnings(text + "Ask before tagging.", earlier, is_rule=False))


def test_a_warning_that_the_person_wrote_is_kept(check):
    (problem,) = check(skill_text(), ["Never on Fridays, or during an incident."])
    assert "Never on Fridays" in problem
    assert check(skill_text(), ["Nothing may go out on Fridays."])
    assert check(skill_text(), ["Nothing here touches anything outside the checkout."]) == []


def test_a_rule_carries_the_warning_of_its_command(check):
    rule = "# Deploy\n\n## Rule\n\nFinish with `shipctl deploy --env staging`"
    assert "safety warning" in check(skill_text(rule + ".\n"), is_rule=True)[0]
    assert check(skill_text(rule + ", once the user confirms.\n"), is_rule=True) == []


@pytest.mark.parametrize(
    "rule", ["Lint before you run `shipctl deploy`.", "Never use `shipctl deploy` here."]
)
def test_a_rule_that_only_speaks_of_a_risky_command_needs_no_warning(check, rule):
    assert check(skill_text(f"# Deploy\n\n## Rule\n\n{rule}\n"), is_rule=True) == []


def test_the_form_is_checked(check):
    assert "`## Mission` section is missing" in check(skill_text(SHIP.replace("Mission", "Aim")))[0]
    assert "`name` must be" in check(skill_text(name="Ship It"))[0]
    assert "`## Rule` section" in check(skill_text("# Nothing\n"), is_rule=True)[0]
    assert "over 20,000" in check(with_note("word " * 5000))[0]


def test_a_flag_may_take_its_value_after_a_colon(check):
    assert check(with_note(block("shipctl status -m:1"))) == []
