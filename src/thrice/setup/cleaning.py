"""`doctor --redact`: applies today's rules to what is already stored, and reports on commits."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from thrice.briefing.session_start import refresh_briefing
from thrice.errors import UserError
from thrice.lessons.recent_work import RecentWork
from thrice.lessons.sharing import project_of
from thrice.privacy.redact import Redactor
from thrice.privacy.second_opinion import suspects_in
from thrice.review.checks.private_text import doubts_about
from thrice.review.decisions.repository import Repository, as_utf8
from thrice.review.decisions.transaction import deciding
from thrice.review.queue.drafts import files_in
from thrice.setup.store_cleaning import clean_store
from thrice.workspace import paths
from thrice.workspace.files import read_text, write_atomic
from thrice.workspace.log.rewriting import redact_logs
from thrice.workspace.paths import Workspace
from thrice.workspace.provenance import provenance_files, provenance_frontmatter
from thrice.workspace.settings import load_settings
from thrice.workspace.skills import SKILL_FILES, digest, drafted_skills
from thrice.workspace.yamltext import join_frontmatter, split_frontmatter

_SHORTEST_VALUE = 3


class Committed(NamedTuple):
    commit: str
    path: str
    kind: str


class Cleaning(NamedTuple):
    cleaned: list[str]  # files
    committed: list[Committed]


def clean_workspace(workspace: Workspace, also: Sequence[str] = ()) -> Cleaning:
    """`also` holds further values to remove, as text or by the id under which a draft's check named them.

    It makes no backup, which would keep the very text that is to go.
    """
    with deciding(workspace):
        values = _patterns_for(workspace, also)
        redact = Redactor([*load_settings(workspace).redact, *values])
        cleaned = list(redact_logs(workspace, redact))
        files = _private_files(workspace)
        for folder in dict.fromkeys(path.parent for path in files):
            cleaned += _clean_files([path for path in files if path.parent == folder], redact)
        # One repository's setting must not rewrite what other projects taught.
        cleaned += clean_store(Redactor(values), project_of(workspace), redact)
        refresh_briefing(workspace)
        return Cleaning([workspace.display(path) for path in cleaned], _in_commits(workspace, redact))


def _patterns_for(workspace: Workspace, also: Sequence[str]) -> list[str]:
    drafts = drafted_skills(workspace) if also else []
    by_id = {doubt.id: doubt.value for draft in drafts for doubt in doubts_about(workspace, draft)}
    values = [by_id.get(given, given).strip() for given in also]
    if any(len(value) < _SHORTEST_VALUE for value in values):
        raise UserError("That value is too short to redact safely.", hint="Give a longer piece of it.")
    return [rf"(?<![A-Za-z0-9]){re.escape(value)}(?![a-z0-9])" for value in values]


def _private_files(workspace: Workspace) -> list[Path]:
    """Candidates, notes, drafts, their copies and what a model read or wrote, without what git tracks."""
    folders = [workspace.state / name for name in ("backups", "edits", paths.REPLIES)]
    folders.append(workspace.private(paths.CANDIDATES))
    files = [workspace.private(paths.NOTES), workspace.private(paths.LOCAL_NOTES), RecentWork(workspace).path]
    files.append(workspace.state / paths.DIGEST)
    files += [path for folder in folders for path in files_in(folder) if path.suffix != ".jsonl"]
    tracked: set[Path] = set()
    for root in {workspace.root, workspace.private_root} - {workspace.state / "workspace"}:
        tracked |= {root / name for name in Repository(workspace._replace(root=root)).git.tracked()}
    for draft in drafted_skills(workspace):
        files += [] if draft.file.resolve() in tracked else files_in(draft.folder)
    return [
        path for path in files if path.is_file() and not path.is_symlink() and path.resolve() not in tracked
    ]


def _clean_files(files: list[Path], redact: Redactor) -> list[Path]:
    """The files are of one folder. A skill file there is kept tied to its provenance."""
    before = {path: text for path in files if "\0" not in (text := read_text(path))}
    after = {path: _cleaned(path, text, redact) for path, text in before.items()}
    skills = [path for path in after if path.name in SKILL_FILES]
    for evidence in set(provenance_files(files[0].parent)) & set(after):
        for skill in skills:
            old, new = digest(evidence.read_bytes()), digest(after[evidence].encode())
            after[skill] = (
                after[skill].replace(old, new) if after[evidence] != before[evidence] else after[skill]
            )
    # With the skill file first, a run that was cut short can be finished by the next.
    changed = sorted((path for path in after if after[path] != before[path]), key=lambda p: p not in skills)
    for path in changed:
        write_atomic(path, after[path])
    return changed


def _cleaned(path: Path, text: str, redact: Redactor) -> str:
    """JSON and frontmatter are redacted value by value, so that they stay readable."""
    try:
        if path.suffix.lower() == ".json":
            stored = json.loads(text)
            cleaned = redact.value(stored)
            return text if cleaned == stored else json.dumps(cleaned, indent=1, ensure_ascii=False) + "\n"
        facts, body = split_frontmatter(text, path.name)
    except (ValueError, UserError):
        return redact(text)
    if facts is None or redact.value(facts) == facts:
        return redact(text.removesuffix(body)) + redact(body)
    if path.name in SKILL_FILES:
        return join_frontmatter(redact.value(facts), redact(body))
    return provenance_frontmatter(redact.value(facts)) + redact(body)


def _in_commits(workspace: Workspace, redact: Redactor) -> list[Committed]:
    """What every commit, on any branch, added to the files that thrice writes."""
    repository = Repository(workspace)
    places = [workspace.shared(name).resolve() for name in (paths.SKILLS, "memory", paths.RULES, "AGENTS.md")]
    names = [name for name in map(repository.name_of, places) if name]
    options = ("-p", "-U0", "-M", "--no-prefix", "--no-color", "--no-ext-diff", "--no-show-signature")
    log = as_utf8(
        repository.git.run("log", "--all", *options, "--format=%x00%h", "--", *names) if names else ""
    )
    found = []
    for entry in log.split("\0")[1:]:
        commit, *patches = entry.split("\ndiff --git ")
        for patch in patches:
            path, *lines = patch.partition("\n+++ ")[2].split("\n")
            added = "\n".join(line[1:] for line in lines if line.startswith("+"))
            kinds = [find.kind for find in redact.finds_in(added)]
            kinds += ["random text"] * any(suspects_in(redact(added)))
            found += [Committed(commit.strip(), path.strip(), kind) for kind in dict.fromkeys(kinds)]
    return found
