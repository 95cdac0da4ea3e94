"""Decisions in repositories with hooks, odd checkouts, packers and installers."""

import errno
import json
import os
import shutil
import subprocess
import sys
import tarfile

import pexpect
import pytest

from tests.review.drafts import actions, candidate_of, clone, git_hook, make_draft, replace_in, snapshot
from tests.support import ROOT, THRICE
from thrice.drafting.render import Renderer
from thrice.model.candidates import Candidate, Member, Plan, PlanStep
from thrice.model.events import Event, content_hash, event_id
from thrice.review.checks.verification import verify_kept
from thrice.review.decisions.approve import approve_draft
from thrice.scan.triage import triage
from thrice.workspace.failures import explained
from thrice.workspace.log.events import open_log
from thrice.workspace.provenance import read_provenance
from thrice.workspace.settings import load_settings
from thrice.workspace.skills import digest

PRIVATE = ("PATTERNS", "MEMORY", "outbound", "drafts")


def run(repo, *command):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]}")
    done = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def private_among(text):
    return [line for line in text.splitlines() if any(word in line for word in PRIVATE)]


def with_private_files(repo):
    make_draft(repo)
    repo.write("memory/MEMORY.md", "A note\n")


@pytest.mark.parametrize("extra", [{}, {"files": ["memory", "skills", "**/*.md"]}])
@pytest.mark.slow
def test_npm_packs_no_private_file(repo, extra):
    repo.write("package.json", json.dumps({"name": "pots", "version": "1.0.0"} | extra))
    repo.write(".npmignore", "dist\n")
    with_private_files(repo)
    packed = run(repo, "npm", "pack", "--dry-run", "--json", "--offline")
    assert "README.md" in packed and private_among(packed) == []
    assert repo.json("init")["warnings"] == []


@pytest.mark.parametrize("layout", ["allow-list", "links"])
def test_git_takes_no_private_file(repo, layout):
    if layout == "links":
        for name in ("memory", "skills"):
            repo.write(f"notes/{name}/README.md", "Ours\n")
            (repo.path / name).symlink_to(f"notes/{name}")
    else:
        repo.write(".gitignore", "*\n!*/\n!*.md\n!*.json\n!*.jsonl\n!.gitignore\n")
    with_private_files(repo)
    repo.commit("Everything")
    assert private_among(repo.git("ls-files")) == [] and "memory/.gitignore" not in repo.git("ls-files")
    repo.thrice("approve", "ship-pots")
    assert repo.git("status", "--porcelain") == ""


def test_init_and_doctor_say_what_cannot_be_hidden(repo):
    repo.write("memory/.gitignore", "!*.md\n")
    repo.write("Dockerfile", "FROM scratch\nCOPY . /app\nRUN echo out of memory\n")
    repo.write(".dockerignore", "node_modules\n# thrice: private files\n/memory/\n")
    repo.commit("Ours")
    for output in (repo.thrice("init").stdout, repo.thrice("doctor").stdout):
        assert "`git add -A` can take the private files in memory/" in output
        assert "to .dockerignore: .git/thrice skills/drafts/*/*" in output
    assert repo.git("status", "--porcelain") == ""
    repo.write(".dockerignore", "memory\n**/.git\nskills/drafts/\n")
    assert "Docker" not in repo.thrice("init").stdout


def test_hatch_packs_no_private_file_and_all_of_the_projects_own(repo, tmp_path):
    project = '[build-system]\nbuild-backend = "hatchling.build"\n[project]\nname = "pots"\nversion = "1"\n'
    repo.write("pyproject.toml", project)
    own = ["memory/MEMORY.md", "skills/drafts/ideas/one.md"]
    for path in (".gitignore", "memory/.gitkeep", *own):
        repo.write(path, "Ours\n")
    repo.commit("Ours")
    make_draft(repo)
    repo.thrice("trap", "the kiln is cold")
    run(repo, sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", str(tmp_path / "dist"))
    with tarfile.open(tmp_path / "dist/pots-1.tar.gz") as packed:
        names = "\n".join(name.partition("/")[2] for name in packed.getnames())
    assert sorted(name for name in private_among(names) if not name.endswith(".gitignore")) == own
    assert repo.git("status", "--porcelain") == "" and "Hatch" not in repo.thrice("init").stdout


def test_docker_gets_an_ignore_file_that_git_sees_only_once_the_person_changes_it(repo):
    repo.write("Dockerfile", "FROM scratch\ncopy . /app\n")
    repo.commit("Ours")
    assert repo.json("init")["warnings"] == [] and repo.git("status", "--porcelain") == ""
    written = repo.read(".dockerignore")
    assert {"memory/patterns/PATTERNS.jsonl", ".git/thrice", "skills/drafts/*/*"} <= set(written.split())
    repo.write(".dockerignore", f"{written}.env\n")
    repo.thrice("scan")
    assert repo.git("status", "--porcelain").split() == ["??", ".dockerignore"]
    assert repo.read(".dockerignore") == f"{written}.env\n"


def test_a_folder_named_dockerfile_or_a_deleted_ignore_file_is_left_alone(repo):
    repo.write("Dockerfile/web", "FROM scratch\n")
    repo.write("pyproject.toml", 'build-backend = "hatchling.build"\n')
    repo.write(".hgignore", "Ours\n")
    repo.commit("Ours")
    (repo.path / ".hgignore").unlink()
    repo.thrice("scan")
    assert repo.git("status", "--porcelain").split() == ["D", ".hgignore"]


def test_the_projects_own_drafts_folder_stays_in_gits_sight(repo):
    repo.write("skills/drafts/ideas/one.md", "One\n")
    repo.commit("Ours")
    make_draft(repo)
    repo.write("skills/drafts/ideas/two.md", "Two\n")
    repo.write("skills/drafts/three.md", "Three\n")
    assert repo.git("status", "--porcelain").split()[1::2] == [
        "skills/drafts/ideas/two.md",
        "skills/drafts/three.md",
    ]
    assert "folders of its own" in repo.thrice("init").stdout


def decide_one_of_each(repo):
    for name, kind in (("kept", "routine"), ("sent", "routine"), ("gone", "routine"), ("slow", "trap")):
        make_draft(repo, name, kind=kind)
        repo.thrice("submit" if name == "sent" else "approve", name)
    repo.thrice("retire", "gone")


def test_only_an_approved_skill_is_committed_as_skill_md_and_older_ones_are_warned_of(repo):
    decide_one_of_each(repo)
    assert repo.git("ls-files", "*/SKILL.md") == "skills/kept/SKILL.md"
    for file in repo.git("ls-files", "*/SKILL.md.*").split():
        repo.git("mv", file, file.rpartition(".")[0])
    repo.commit("As an earlier release named them")
    assert repo.thrice("validate").stdout.count("installers such as") == 3
    repo.thrice("approve", "sent")
    repo.thrice("undo", "gone")
    assert (repo.path / ".claude/skills/gone/SKILL.md").is_file()


@pytest.mark.slow
def test_the_skills_installer_finds_only_the_approved_skill(repo, tmp_path):
    decide_one_of_each(repo)
    os.environ["DISABLE_TELEMETRY"] = "1"
    listed = run(repo, "skills", "add", str(clone(repo, tmp_path / "copy").path), "--list", "--full-depth")
    assert "kept" in listed and "Found 1 skill" in listed.replace("\x1b[32m", "").replace("\x1b[39m", "")


@pytest.mark.parametrize("loss", ["reset", "deleted branch", "other branch"])
def test_an_approval_that_left_git_is_offered_again(repo, loss):
    make_draft(repo)
    repo.git("switch", "-qc", "side")
    approve_draft(repo.workspace, "ship-pots")
    repo.git(*(("reset", "--hard", "HEAD~2") if loss == "reset" else ("switch", "main")))
    if loss == "deleted branch":
        repo.git("branch", "-D", "side")
    triage(repo.workspace)
    assert candidate_of(repo).state == ("approved" if loss == "other branch" else "surfaced")


def test_a_hook_that_restages_markdown_does_not_block_approval(repo):
    repo.write(".git/info/exclude", "/skills/drafts/\n")  # as an earlier release left it
    make_draft(repo)
    git_hook(repo, "git diff --cached --name-only --diff-filter=ACMR | xargs git add")
    repo.thrice("approve", "ship-pots")
    assert repo.git("status", "--porcelain") == "" and ".claude/skills/ship-pots" in repo.git("ls-files")


def test_a_hook_that_runs_prettier_and_adds_everything_does_not_block_approval(repo):
    folder = make_draft(repo)
    text = provenance_for(
        repo, [Member("sha256:" + "a" * 32, "2026-06-01T10:00:00.000Z", "kiln *", "0" * 16)]
    )
    replace_in(folder / "SKILL.md", digest((folder / "PROVENANCE.md").read_bytes()), digest(text.encode()))
    repo.write(folder / "PROVENANCE.md", text)
    run(repo, "prettier", "--version")
    git_hook(
        repo, "git diff --cached --name-only --diff-filter=d '*.md' | xargs prettier --write && git add -u"
    )
    repo.thrice("approve", "ship-pots")
    repo.thrice("verify")
    assert repo.git("status", "--porcelain") == "" and ".claude/skills/ship-pots" in repo.git("ls-files")


def provenance_for(repo, members, steps=("make",), why="Often."):
    plan = Plan(title="Fire", steps=[PlanStep("Step", step) for step in steps])
    times = {"first_seen": members[0].ts, "last_seen": members[-1].ts}
    candidate = Candidate(cluster_id="123456789012", members=members, plan=plan, why=why, **times)
    return Renderer(repo.path / "none", load_settings(repo.workspace)).provenance(candidate)


@pytest.mark.parametrize("options", [[], ["--single-quote"]])
def test_prettier_leaves_provenance_as_it_is(repo, options):
    steps = [
        "a: 'b' \"c\"",
        "cat <<X\n\tone  \n\n\ntwo\nX",
        "[ -f a ] && b " + "long " * 40,
        "* é 🏺",
        "true",
        "a  b",
    ]
    member = Member("sha256:" + "a" * 32, "2026-06-01T10:00:00.000Z", "rm *.a_b_ *", "0" * 16)
    for members in ([member], [member] * 400):
        path = repo.write("PROVENANCE.md", provenance_for(repo, members, steps, "Done *often*: in __init__."))
        assert run(repo, "prettier", *options, "PROVENANCE.md") == path.read_text()
        assert read_provenance(path).facts["steps"][0] == steps[0]


def test_a_looping_session_is_cited_whole_in_a_small_file(repo):
    folder = make_draft(repo)
    events = [
        Event("2026-06-01T10:00:00.000Z", "potter", "kiln", "x", {}, id=event_id(n)) for n in range(20_000)
    ]
    with open_log(repo.workspace) as log:
        log.append(events)
    text = provenance_for(repo, [Member(content_hash(e), e.ts, "kiln fire", e.id, "loop") for e in events])
    assert len(text) < 320_000 and text.count("\n") < 2000
    replace_in(folder / "SKILL.md", digest((folder / "PROVENANCE.md").read_bytes()), digest(text.encode()))
    repo.write(folder / "PROVENANCE.md", text)
    approve_draft(repo.workspace, "ship-pots")
    assert "matches 20,000 cited events" in verify_kept(repo.workspace)[0].checks[-1].detail
    last = f'"payload":{{}},"hash":"{content_hash(events[-1])}"'
    replace_in(repo.path / "memory/patterns/PATTERNS.jsonl", last, last.replace("{}", '{"a":1}'))
    assert verify_kept(repo.workspace)[0].has_failed


def demand_a_ticket(repo):
    git_hook(repo, "grep -q '^POT-[0-9]' \"$1\" || { echo 'Name a ticket'; exit 1; }", "commit-msg")


def test_every_decision_takes_a_message(repo):
    make_draft(repo)
    demand_a_ticket(repo)
    assert "--message" in repo.thrice("approve", "ship-pots", status=1).stderr
    for command in ("defer", "reject --reason=no", "reopen", "submit", "approve", "retire", "undo"):
        repo.thrice(*command.split(), "ship-pots", "--message", "POT-7 Pots")
    assert set(repo.git("log", "--format=%s").splitlines()) == {"POT-7 Pots", "Start"}
    assert actions(repo) == ["rejected", "reopened", "submitted", "approved", "retired", "undone"]


def test_the_queue_asks_about_a_value_and_for_a_message_then_retries(repo):
    replace_in(make_draft(repo) / "SKILL.md", "Step 1.", "Use q7W2e9R4t6Y1" + "u3P5a8S0d2F4g6H8.")
    demand_a_ticket(repo)
    environment = os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1"}
    queue = pexpect.spawn(
        THRICE[0], [*THRICE[1:], "review"], cwd=repo.path, env=environment, encoding="utf-8"
    )
    for prompt, keys in (("to review", "\r"), ("Back", "a\r"), ("safe to", "y\r"), ("message:", "POT-7\r")):
        queue.expect(prompt)
        queue.send(keys)
    queue.expect("Approved ship-pots")
    queue.close()
    assert repo.git("log", "-1", "--format=%s") == "POT-7"


def test_an_approval_killed_in_its_second_commit_is_named_and_loads_nothing(repo):
    make_draft(repo)
    git_hook(repo, "if [ -d skills/ship-pots ]; then kill -9 0; fi")
    killed = subprocess.run([*THRICE, "approve", "ship-pots"], cwd=repo.path, start_new_session=True)
    assert killed.returncode == -9
    for command in ("status", "list", "doctor"):
        assert "unfinished (ship-pots approved)" in repo.thrice(command).stdout
    assert not list(repo.path.glob(".*/skills/ship-pots"))
    assert "rolled back" in repo.thrice("doctor", "--fix").stderr
    assert repo.json("list")["unfinished"] == [] and repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("has_decisions", [False, True])
def test_a_sparse_checkout_is_named_and_the_remedy_works(repo, has_decisions):
    if has_decisions:
        make_draft(repo, "earlier")
        repo.thrice("approve", "earlier")
    repo.git("sparse-checkout", "set", "src")
    make_draft(repo)
    before = snapshot(repo)
    errors = repo.thrice("approve", "ship-pots", status=1).stderr
    assert snapshot(repo) == before
    repo.git(*errors.split("`")[1].split()[1:])
    repo.thrice("approve", "ship-pots")
    assert len(actions(repo)) == 1 + has_decisions and repo.git("status", "--porcelain") == ""


def test_verify_usage_and_audit_work_where_nothing_can_be_written(repo):
    make_draft(repo)
    repo.thrice("approve", "ship-pots")
    mount = 'mount --bind "$0" "$0" && mount -o remount,ro,bind "$0" && cd "$0"'
    if (
        not shutil.which("unshare")
        or subprocess.run(["unshare", "-m", "sh", "-c", mount, repo.path]).returncode
    ):
        pytest.skip("needs to mount a folder read-only")
    read_only = ("unshare", "-m", "sh", "-c", f'{mount} && exec "$@"', str(repo.path), *THRICE)
    assert "matches 3 cited events" in run(repo, *read_only, "verify", "--json")
    assert "ship-pots" in run(repo, *read_only, "usage")
    repo.write("AGENTS.md", "See [the ovens](docs/ovens.md).\n")
    assert "broken-link" in run(repo, *read_only, "audit")


def test_safecrlf_does_not_block_approval(repo):
    repo.git("config", "core.autocrlf", "true")
    repo.git("config", "core.safecrlf", "true")
    make_draft(repo)
    repo.thrice("approve", "ship-pots")
    repo.thrice("verify")


@pytest.mark.parametrize(
    ("state", "cause"),
    [("dangling", "does not exist"), ("outside", "outside this"), ("placeholder", "checked out as a file")],
)
def test_an_odd_skills_folder_is_named_and_nothing_is_made_outside(repo, tmp_path, state, cause):
    outside = tmp_path / "outside"
    outside.mkdir()
    folder = repo.write(".claude/skills", "../elsewhere")
    if state != "placeholder":
        folder.unlink()
        folder.symlink_to(outside if state == "outside" else outside / "gone")
    make_draft(repo)
    assert (
        cause in repo.thrice("approve", "ship-pots").stdout and cause in repo.thrice("doctor", "--fix").stdout
    )
    if state != "outside":
        assert cause in repo.thrice("install", "--agent", "claude").stdout
    assert list(outside.iterdir()) == [] and (repo.path / ".agents/skills/ship-pots/SKILL.md").is_file()


def test_an_ignored_link_is_named_and_install_makes_it_in_a_clone(repo, tmp_path):
    repo.write(".gitignore", ".claude/*\n")
    repo.commit("Ignore")
    make_draft(repo)
    assert ".claude/skills/ship-pots is not committed" in repo.thrice("approve", "ship-pots").stdout
    teammate = clone(repo, tmp_path / "copy")
    teammate.thrice("install", "--agent", "claude")
    assert (teammate.path / ".claude/skills/ship-pots/SKILL.md").is_file()


def test_copies_have_their_own_logs_and_undo_takes_a_name(repo):
    folder = make_draft(repo)
    replace_in(
        shutil.copytree(folder, folder.with_name("copy")) / "SKILL.md", "name: ship-pots", "name: copy"
    )
    repo.thrice("approve", "ship-pots")
    repo.thrice("approve", "copy")
    for name in ("ship-pots", "copy"):
        assert repo.thrice("log", name).stdout.count("approved") == 1
    repo.git("config", "user.name", "Teammate")
    make_draft(repo, "other")
    repo.thrice("reject", "other", "--reason", "word " * 200 + "end")
    assert "word end" in repo.read("memory/DECISIONS.md")
    repo.git("config", "user.name", "Test")
    assert "no decision on 'other'" in repo.thrice("undo", "other", status=1).stderr
    repo.thrice("undo", "ship-pots")
    assert [path.parent.name for path in repo.path.glob("skills/*/SKILL.md")] == ["copy"]
    repo.thrice("verify")


def test_a_refusal_names_the_sandbox_only_inside_one():
    error = OSError(errno.EROFS, "Read-only file system", ".git/thrice/workspace.lock")
    assert "mounted read-only" in str(explained(error))
    os.environ["CODEX_SANDBOX_NETWORK_DISABLED"] = "1"
    assert "escalated permissions" in str(explained(error))


@pytest.mark.slow
def test_the_pre_commit_hook_runs_once_and_ignores_a_broken_private_draft(repo, tmp_path):
    hooks = type(repo).create(tmp_path / "hooks")
    for name in (".pre-commit-hooks.yaml", "scripts/pre-commit-validate"):
        hooks.write(name, (ROOT / name).read_text()).chmod(0o755)
    hooks.commit("Hooks")
    entry = {
        "repo": str(hooks.path),
        "rev": hooks.git("rev-parse", "HEAD"),
        "hooks": [{"id": "thrice-validate"}],
    }
    repo.write(".pre-commit-config.yaml", json.dumps({"repos": [entry]}))
    run(repo, "pre-commit", "install", "-t", "pre-commit", "-t", "commit-msg", "-t", "post-commit")
    replace_in(make_draft(repo, "broken") / "PROVENANCE.md", "Done", "Made")
    repo.git("add", "-A")
    done = subprocess.run(["git", "commit", "-m", "Unrelated"], cwd=repo.path, capture_output=True, text=True)
    assert done.returncode == 0 and done.stderr.count("thrice validate") == 1
    repo.thrice("validate", status=1)
    make_draft(repo)
    repo.thrice("approve", "ship-pots")
    assert repo.git("status", "--porcelain") == ""
