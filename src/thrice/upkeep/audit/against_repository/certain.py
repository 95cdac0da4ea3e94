"""Mentions that are wrong whenever they were written, so that they need no git test."""

import re

from thrice.project.inventory import Inventory
from thrice.project.removals import Removal, likely_file, removed_task, removing_commits, renamed_file
from thrice.text.markdown import BLOCK
from thrice.upkeep.audit.against_repository.mentions import Mention
from thrice.upkeep.audit.against_repository.stale import as_written
from thrice.upkeep.audit.finding import BROKEN_LINK
from thrice.upkeep.audit.negation import is_negated

_PLACEHOLDER = re.compile(
    r"(?i:(?<![a-z])(?:foo|bar|baz|my|your|some|example|sample|path/to|name|x+|file\d?|url|link)(?![a-z]))"
    r"|(?:My|Your|Foo)[A-Z]|NN|YYYY|[<>{}$*…]"
)


def is_broken_link(mention: Mention, now: Inventory) -> bool:
    """Of a missing mention. It takes no history to tell."""
    is_link = mention.kind == BROKEN_LINK and not _PLACEHOLDER.search(mention.text)
    return is_link and not now.is_ignored(mention.places[0])


def certain_fault(mention: Mention, now: Inventory) -> Removal | None:
    """For a missing mention: a link, or a task that a plain list lacks."""
    if is_broken_link(mention, now):
        path = mention.places[0]
        commit = removing_commits(now, [path]).get(path, "")
        hints = (renamed_file(now, path, commit), likely_file(now, path))
        return Removal(commit, *(as_written(mention, path, hint) for hint in hints))
    call = mention.call
    if not call or not call.runner.is_plain or now.defines(call) or not _is_meant_to_run_here(mention, now):
        return None
    if not (files := now.task_files(call)):
        return None
    removal = removed_task(now, call, files)
    # A sentence that was written after the removal may be telling of it.
    return removal if mention.part.kind == BLOCK or not removal.commit else None


def _is_meant_to_run_here(mention: Mention, now: Inventory) -> bool:
    """A skill may have been written for any project, and an imported page for this one's users."""
    document, part = mention.document, mention.part
    if document.name or document.is_imported or now.submodules:
        return False
    folders = re.findall(r"\bcd ([^\s`;]+)", "\n".join(document.lines[: part.line]))
    if folders and not (now.has(folders[-1]) or now.ending_with(folders[-1])):
        return False
    return not (_PLACEHOLDER.search(mention.text) or is_negated(part) or "--if-present" in part.text)
