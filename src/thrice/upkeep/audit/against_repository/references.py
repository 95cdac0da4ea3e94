"""Checks what documents mention against the repository, and says what could not be checked."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from thrice import __version__
from thrice.project.documents import Document
from thrice.project.inventory import Inventory
from thrice.project.names import is_prose
from thrice.project.removals import Removal
from thrice.text import count
from thrice.text.inert import code
from thrice.upkeep.audit.against_repository.certain import certain_fault, is_broken_link
from thrice.upkeep.audit.against_repository.mentions import Mention, mentions_in
from thrice.upkeep.audit.against_repository.origins import Origin, Phrase, trace
from thrice.upkeep.audit.against_repository.stale import Dated, is_missing, stale_among
from thrice.upkeep.audit.finding import (
    BROKEN_LINK,
    CACHE,
    IGNORE_MARK,
    MISSING_FILE,
    MISSING_NAME,
    MISSING_TASK,
    UNMATCHED_GLOB,
    Finding,
    Fix,
)
from thrice.workspace.diffs import UNCOMMITTED, diffs
from thrice.workspace.files import write_atomic
from thrice.workspace.git import GitError
from thrice.workspace.log.reading import is_read_only
from thrice.workspace.progress import working


class _Kept(msgspec.Struct):
    """Keys are digests, so that no document's text is stored."""

    head: str = ""
    origins: dict[str, Origin] = {}
    findings: dict[str, list[Finding]] = {}  # by document


def check_references(documents: list[Document], now: Inventory, unchecked: list[str]) -> list[Finding]:
    """Adds a sentence to `unchecked` for each thing that this checkout does not show."""
    has_all_code = all(map(is_prose, now.left_out))
    if now.left_out:
        unchecked.append(
            f"This sparse checkout leaves out {count(len(now.left_out), 'file')}. Instructions among them"
            f" were not read{'' if has_all_code else ', and no name in code was checked'}."
            " Run `git sparse-checkout disable` to check everything."
        )
    mentions = [m for d in documents for m in mentions_in(d) if has_all_code or m.kind != MISSING_NAME]
    kept = _load(now)
    with working("Asking git what has been removed"):
        missing = _dated([mention for mention in mentions if is_missing(mention, now)], now, kept, unchecked)
        faults = list(stale_among(missing, now))
        stale = {id(mention) for mention, _ in faults}
        others = [(mention, origin) for mention, origin in missing if id(mention) not in stale]
        faults += [(mention, fault) for mention, _ in others if (fault := certain_fault(mention, now))]
    older = {mention.text for mention, origin in others if origin.is_first}
    older -= {mention.text for mention, _ in faults}
    if older and _is_shallow(now):
        unchecked.append(
            f"This clone is shallow, so {count(len(older), 'name')} that it lacks could not be checked"
            " against history. Run `git fetch --unshallow`, or check out with `fetch-depth: 0`."
        )
    findings = list(_findings(faults))
    keys = {document.path: _digest(document.path, document.text) for document in documents}
    kept.findings = {}
    for finding in findings:
        kept.findings.setdefault(keys[finding.path], []).append(finding)
    if now.workspace.is_initialised and not is_read_only(now.workspace):
        write_atomic(now.workspace.state / CACHE, msgspec.json.encode(kept))
    return findings


def known_references(documents: list[Document], now: Inventory) -> list[Finding]:
    """Without reading code or history: broken links, and what the last audit found in unchanged documents."""
    links = [m for d in documents for m in mentions_in(d) if m.kind == BROKEN_LINK and is_missing(m, now)]
    kept = _load(now).findings
    earlier = [f for d in documents for f in kept.get(_digest(d.path, d.text), ()) if f.kind != BROKEN_LINK]
    return [*earlier, *_findings([(link, Removal()) for link in links if is_broken_link(link, now)])]


def _dated(mentions: list[Mention], now: Inventory, kept: _Kept, unchecked: list[str]) -> list[Dated]:
    """The past does not change, so history is read only for phrases that `kept` has not met."""
    head = now.git.attempt("rev-parse", "-q", "--verify", "HEAD")[1]
    if not head or not mentions:
        return [(mention, Origin("")) for mention in mentions]
    tracked, root = set(now.git.tracked()), now.workspace.root
    saved = {path: (root / path).stat().st_mtime for path in {m.document.path for m in mentions} - tracked}
    phrases = [Phrase.of(mention, saved.get(mention.document.path, 0)) for mention in mentions]
    is_same_line = kept.head and not now.git.attempt("merge-base", "--is-ancestor", kept.head, head)[0]
    known = {p: kept.origins.get(_digest(*p)) for p in phrases if is_same_line}
    origins = {phrase: origin for phrase, origin in known.items() if origin and _holds(origin, now)}
    is_whole = not _is_shallow(now)
    if wanted := {*phrases} - origins.keys():
        try:
            origins |= trace(now, wanted, diffs(now.git, with_lines=True))
        except GitError:
            is_whole = False
            unchecked.append(
                "Git lacks the contents of older files, as in a partial clone, so names, tasks and renames"
                " could not be checked against history. Clone without `--filter` to check everything."
            )
            origins |= dict.fromkeys(wanted, Origin(""))
            with suppress(GitError):
                origins |= trace(now, wanted, diffs(now.git, with_lines=False))
    kept.head, kept.origins = head, {_digest(*p): origin for p, origin in origins.items() if is_whole}
    return [(mention, origins[phrase]) for mention, phrase in zip(mentions, phrases, strict=True)]


def _holds(origin: Origin, now: Inventory) -> bool:
    commit, renamed_to, _ = origin.removal or Removal()
    return UNCOMMITTED not in (origin.commit, commit) and (not renamed_to or now.has_name(renamed_to))


def _is_shallow(now: Inventory) -> bool:
    return (now.workspace.common_dir / "shallow").exists()


def _load(now: Inventory) -> _Kept:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((now.workspace.state / CACHE).read_bytes(), type=_Kept)
    return _Kept()


def _digest(*values: object) -> str:
    return sha256(repr([__version__, values]).encode()).hexdigest()[:20]


def _findings(faults: list[tuple[Mention, Removal]]) -> Iterator[Finding]:
    """One for each thing in each document, at its first line."""
    lines: dict[tuple[str, str, str, Removal], list[int]] = defaultdict(list)
    for mention, removal in faults:
        if IGNORE_MARK not in mention.document.lines[mention.part.line - 1]:
            lines[mention.document.path, mention.kind, mention.text, removal].append(mention.part.line)
    for (path, kind, text, removal), numbers in lines.items():
        has_moved = "/" in text.rstrip("/") and Path(removal.likely).name == Path(text).name
        is_sure = (
            has_moved and kind in (BROKEN_LINK, MISSING_FILE) and re.fullmatch(r"[\w./-]+", removal.likely)
        )
        new = removal.renamed_to or (removal.likely if is_sure else "")
        fix = Fix(new, text, tuple(numbers)) if new else None
        yield Finding(path, min(numbers), kind, _message(kind, text, removal), fix)


def _message(kind: str, text: str, removal: Removal) -> str:
    subject = {BROKEN_LINK: "The link's target ", UNMATCHED_GLOB: "What matched "}.get(kind, "") + code(text)
    when = "a change that is not yet committed" if removal.commit == UNCOMMITTED else removal.commit[:7]
    if removal.renamed_to:
        return f"{subject} was renamed to {code(removal.renamed_to)} in {when}."
    never = {MISSING_TASK: "is not defined", UNMATCHED_GLOB: "is gone"}.get(kind, "does not exist")
    guess = f" It may now be {code(removal.likely)}." if removal.likely else ""
    return f"{subject} {f'was removed in {when}' if when else never}.{guess}"
