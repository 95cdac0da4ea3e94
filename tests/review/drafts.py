"""Drafts with their candidates and events, built by hand so that these tests do not depend on mining."""

import os
import sys

from tests.support import Repo
from thrice.model.candidates import Candidate, Plan, PlanStep, Run
from thrice.model.events import Event, content_hash, event_id
from thrice.model.signatures import hash_steps
from thrice.workspace.candidates import CandidateStore
from thrice.workspace.decisions import read_decisions
from thrice.workspace.log.events import open_log
from thrice.workspace.scaffold import initialise
from thrice.workspace.skills import DRAFT_MARKS, digest, read_skill
from thrice.workspace.yamltext import join_frontmatter

RULE = "Run `kiln fire --slow`: without `--slow` the glaze cracks."


def cluster_of(name):
    return event_id(name)[:12]


def make_draft(repo, name="ship-pots", *, kind="routine", file="SKILL.md", rank=1, projects=()):
    workspace = repo.workspace
    initialise(workspace)
    keys = [f"kiln {verb}-{name}" for verb in ("load", "fire", "pack")]
    steps = [f"{key} --batch <batch>" for key in keys]
    times = [f"2026-06-0{day}T10:00:00.000Z" for day in (1, 2, 4)]
    events = [Event(ts, "potter", "kiln", name, {"n": ts}, id=event_id(name, ts)) for ts in times]
    with open_log(workspace) as log:
        log.append(events)
    facts = {"format": 1, "cluster_id": cluster_of(name), "kind": kind, "events": 3, "sessions": 3}
    facts |= {"first_seen": times[0], "last_seen": times[-1], "why": "Done in 3 sessions."}
    citations = "".join(f"- `{content_hash(event)}` id `{event.id}` at {event.ts}\n" for event in events)
    provenance = join_frontmatter(
        facts | {"signature": keys, "steps": steps}, f"\n# Provenance\n\n{citations}"
    )
    metadata = DRAFT_MARKS | {"kind": kind, "model": "sonnet", "cluster_id": cluster_of(name)}
    metadata |= {"signature": ",".join(hash_steps(keys)), "provenance_sha256": digest(provenance.encode())}
    body = f"\n# {name}\n\n" + (f"## Rule\n\n{RULE}\n\n" if kind == "trap" else "") + "## Operations\n\n"
    body += "".join(f"{n}. Step {n}.\n   ```sh\n   {step}\n   ```\n" for n, step in enumerate(steps, 1))
    frontmatter = {"name": name, "description": "Fires a batch of pots.", "metadata": metadata}
    folder = workspace.private("skills/drafts") / name
    folder.mkdir(parents=True)
    (folder / "PROVENANCE.md").write_text(provenance, encoding="utf-8")
    (folder / file).write_text(join_frontmatter(frontmatter, body), encoding="utf-8")
    plan = Plan(
        title=name,
        steps=[PlanStep("Step", step, key=key, seen=3) for step, key in zip(steps, keys, strict=True)],
    )
    candidate = Candidate(
        cluster_id=cluster_of(name),
        kind=kind,
        state="drafted",
        suggested_skill_name=name,
        size=3,
        sessions=3,
        score=1.5 / rank,
        value=100 / rank,
        rank=rank,
        why=facts["why"],
        signature=keys,
        steps=steps,
        plan=plan,
        projects=list(projects),
        runs=[Run(ts) for ts in times],
        sample_run=[step.replace("<batch>", "b-41") for step in steps],
    )
    CandidateStore(workspace).save(candidate)
    return folder


def make_rule(repo, name, wording="", **options):
    folder = make_draft(repo, name, kind="trap", **options)
    replace_in(folder / "SKILL.md", RULE, wording or f"Mind the {name}.")
    return folder


def bullet(name="ship-pots", wording=RULE):
    return f"- {wording} <!-- thrice:{name} -->"


def commit_files(repo, files):
    for name, text in files.items():
        repo.write(name, text)
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Add instructions", "--allow-empty")


def make_update(repo, name="ship-pots"):
    """An update that changes the flag of every step."""
    skill = read_skill(repo.path / "skills" / name)
    first = (skill.folder / "PROVENANCE.md").read_text(encoding="utf-8")
    provenance = first.replace("--batch", "--lot").replace("Done in 3 sessions.", "A flag was renamed.")
    metadata = skill.frontmatter["metadata"] | DRAFT_MARKS | {"kind": "update"}
    metadata |= {
        "base_sha256": digest(skill.file.read_bytes()),
        "provenance_sha256": digest(provenance.encode()),
    }
    text = join_frontmatter(
        skill.frontmatter | {"metadata": metadata}, skill.body.replace("--batch", "--lot")
    )
    repo.write(f"skills/drafts/{name}/PROVENANCE.2.md", provenance)
    return repo.write(f"skills/drafts/{name}/SKILL.md", text).parent


def replace_in(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def candidate_of(repo, name="ship-pots"):
    return CandidateStore(repo.workspace).by_id[cluster_of(name)]


def actions(repo):
    return [decision.action for decision in read_decisions(repo.workspace)]


def subjects(repo):
    return repo.git("log", "--format=%s").splitlines()


def snapshot(repo):
    """Everything that a failed decision must leave as it was."""
    paths = [path for path in repo.path.rglob("*") if ".git" not in path.relative_to(repo.path).parts]
    files = {
        path.relative_to(repo.path).as_posix(): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in paths
        if path.is_symlink() or path.is_file()
    }
    return files, repo.git("ls-files", "--stage"), repo.git("for-each-ref")


def git_hook(repo, script, name="pre-commit"):
    repo.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)


def clone(repo, path, *options, name="Teammate"):
    repo.git("clone", "-q", *options, repo.path.as_uri(), path)
    copy = Repo(path)
    copy.git("config", "user.name", name)
    return copy


def editor(folder, *replacements):
    """The environment for an editor that makes one replacement each time it is opened."""
    script = folder / "an editor.py"
    script.write_text(
        "import pathlib, sys\n"
        "opened = pathlib.Path(sys.argv[0] + '.opened')\n"
        "times = len(opened.read_text()) if opened.exists() else 0\n"
        "opened.write_text('x' * (times + 1))\n"
        "file = pathlib.Path(sys.argv[1])\n"
        f"file.write_text(file.read_text().replace(*{replacements!r}[times]))\n"
    )
    return {"GIT_EDITOR": f'"{sys.executable}" "{script}"'}
