"""The git test: a mention is stale if the project had the thing when it was written, and has it no more.

Then and now are read in the same way, so what we misread is missing from both, and raises no alarm.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from thrice.project.inventory import Inventory
from thrice.project.removals import Removal, likely_file, removed_task, removing_commits, renamed_file
from thrice.project.tasks import ANY_TASK, Call
from thrice.upkeep.audit.against_repository.mentions import Mention
from thrice.upkeep.audit.against_repository.origins import Origin
from thrice.upkeep.audit.finding import BROKEN_LINK, MISSING_FILE, MISSING_NAME, UNMATCHED_GLOB
from thrice.workspace.diffs import UNCOMMITTED

Dated = tuple[Mention, Origin]


def is_missing(mention: Mention, now: Inventory) -> bool:
    if mention.call:
        return not mention.call.is_among([name for name in now.tasks_for(mention.call) if name != ANY_TASK])
    if mention.kind == MISSING_NAME:
        return not now.has_name(mention.text)
    if mention.kind == UNMATCHED_GLOB:
        return not any(map(now.matching, mention.places))
    places = mention.places
    return places[0] != "." and not places[0].startswith("../") and not any(map(now.has, places))


def stale_among(missing: list[Dated], now: Inventory) -> Iterator[tuple[Mention, Removal]]:
    by_commit: dict[str, list[Mention]] = defaultdict(list)
    for mention, origin in missing:
        if origin.removal:
            yield mention, origin.removal
        elif mention.kind != MISSING_NAME and origin.commit not in ("", UNCOMMITTED):
            by_commit[origin.commit].append(mention)
    files = []
    for commit, mentions in by_commit.items():
        then = Inventory(now.workspace, commit)
        for mention in mentions:
            if mention.call and _has_lost(mention.call, then, now):
                yield mention, removed_task(now, mention.call, then.task_files(mention.call))
            elif not mention.call and (path := _meant_then(mention, then, now)) and not now.is_ignored(path):
                files.append((mention, path))
    commits = removing_commits(now, {path for _, path in files})
    still_used = now.quoted_in_code(commits)
    for mention, path in files:
        commit = commits.get(path, "")
        renamed = renamed_file(now, path, commit)
        if path in still_used and not renamed:
            continue
        likely = "" if renamed or mention.kind == UNMATCHED_GLOB else likely_file(now, path)
        yield mention, Removal(commit, as_written(mention, path, renamed), as_written(mention, path, likely))


def as_written(mention: Mention, old: str, new: str) -> str:
    """The path `new`, from the folder that the mention gave `old` from."""
    if not new or mention.kind == BROKEN_LINK:
        return new and posixpath.relpath(f"/{new}", f"/{mention.document.folder}")
    text = _folder_of(mention.text) if mention.kind == UNMATCHED_GLOB else mention.text.rstrip("/")
    if not text or not old.endswith(text):
        return ""
    return new.removeprefix(old.removesuffix(text)) + mention.text.removeprefix(text)


def _meant_then(mention: Mention, then: Inventory, now: Inventory) -> str:
    """The file or folder that it named, unless it may name another by now."""
    if mention.kind == UNMATCHED_GLOB:
        for glob in mention.places:
            if matched := then.matching(glob):
                return folder if (folder := _folder_of(glob)) and not now.has(folder) else matched[0]
        return ""
    exact = [place for place in mention.places if then.has(place)]
    if mention.kind == MISSING_FILE and (others := now.ending_with(mention.text)):
        # A tree, or a `cd`, may have put it under a folder that the document names somewhere else.
        parents = {other.removesuffix(f"/{mention.text.rstrip('/')}").rpartition("/")[2] for other in others}
        if (
            not exact
            or "/" not in mention.text
            or parents & {*re.findall(r"[\w.-]*\w", mention.document.text)}
        ):
            return ""
    # A path from an unknown folder must have had just one meaning.
    loose = then.ending_with(mention.text) if mention.kind == MISSING_FILE else []
    return exact[0] if exact else loose[0] if len(loose) == 1 else ""


def _folder_of(glob: str) -> str:
    """The part before its first wildcard."""
    return re.sub(r"/?[^/]*[*?{\[].*", "", glob).rstrip("/")


def _has_lost(call: Call, then: Inventory, now: Inventory) -> bool:
    """Where tasks also come from files that are not followed, it must not have moved to one of those."""
    if call.task not in then.tasks_for(call):
        return False
    if not (unknown := now.tasks_for(call).count(ANY_TASK)):
        return True
    rule = rf"""^[[:space:]]*[@"']?{call.task}["']?([[:space:]][^:]*)?:|^\[.*{call.task}"""
    is_elsewhere = (
        now.left_out or now.git.attempt("grep", "--untracked", "-qIE", rule, "--", ":!*.md")[0] != 1
    )
    return unknown <= then.tasks_for(call).count(ANY_TASK) and not is_elsewhere
