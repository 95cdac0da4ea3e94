"""Mentions that are wrong whenever they were written, so that they need no git test."""

import posixpath
import re

from thrice.project.inventory import Inventory
from thrice.project.removals import Removal, likely_file, removed_task, removing_commits, renamed_file
from thrice.text.markdown import BLOCK
from thrice.upkeep.audit.against_repository.mentions import Mention
from thrice.upkeep.audit.against_repository.stale import as_written
from thrice.upkeep.audit.finding import BROKEN_LINK, MISSING_FILE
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
    """For a missing mention: a link, a task that a plain list lacks, or a path given in the wrong folder."""
    if is_broken_link(mention, now):
        path = mention.places[0]
        commit = removing_commits(now, [path]).get(path, "")
        hints = (renamed_file(now, path, commit), likely_file(now, path))
        return Removal(commit, *(as_written(mention, path, hint) for hint in hints))
    if _PLACEHOLDER.search(mention.text) or is_negated(mention.part):
        return None
    if call := mention.call:
        # A skill may have been written for any project.
        is_plain = (
            call.runner.is_plain and not mention.document.name and "--if-present" not in mention.part.text
        )
        if is_plain and (files := now.task_files(call)) and not now.defines(call):
            removal = removed_task(now, call, files)
            return removal if mention.part.kind == BLOCK or not removal.commit else None
    elif mention.kind == MISSING_FILE and mention.text.count("/") > 1 and not now.ending_with(mention.text):
        same = now.ending_with(posixpath.join(*mention.text.rstrip("/").split("/")[-2:]))
        is_file = len(same) == 1 and same[0] in now.files and same[0] not in mention.document.text
        if is_file and now.has(mention.text.partition("/")[0]) and not now.is_ignored(mention.text):
            return None if removing_commits(now, [mention.text]) else Removal(likely=same[0])
    return None
