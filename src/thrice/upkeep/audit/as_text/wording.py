"""Checks documents as text: for what should not be shared, and for what keeps an agent from using them."""

import re
from collections.abc import Iterator
from pathlib import Path

from thrice.mining.clustering import cluster_sets
from thrice.privacy.leaks import leaks_in
from thrice.privacy.redact import HOME, Redactor
from thrice.project.documents import Document
from thrice.text.inert import code
from thrice.text.words import content_stems, jaccard, words_of
from thrice.upkeep.audit.finding import HOME_PATH, NO_TRIGGER, SAME_JOB, SECRET, Finding

_NOBODY = re.compile(
    r"(?i)(?:your|my)?[_-]?(?:user)?[_-]?(?:name)?|you|me|foo|x+|\.+|shared|public|runner\w*"
)
_SAYS_WHEN = re.compile(
    r"(?i)\b(?:when(?:ever)?|before|after|during|while|once|if|unless|every time|any time|asks?|asked"
    r"|trigger\w*|use[ds]?|useful|invoked?|appl(?:y|ies)|activates?|auto\w*|proactively"
    r"|for (?:any|all|every))\b"
)
_ENGLISH = {"the", "and", "with", "for", "of", "to", "this", "that", "from", "by", "on", "your"}
_SAME_JOB = 0.7
_ENOUGH_WORDS = 4


def check_private_text(document: Document) -> Iterator[Finding]:
    """Secrets and home folders. Neither is quoted, since the findings may go to a CI log."""
    text = document.text
    for leak in leaks_in(text):
        message = f"This looks like a secret ({leak.kind}). Revoke it, and name a variable in its place."
        yield Finding(document.path, document.line_at(leak.start), SECRET, message)
    homes = [find for find in Redactor().finds_in(text) if find.replacement == HOME]
    for line in dict.fromkeys(
        document.line_at(f.start) for f in homes if _is_a_persons(text[f.start : f.end])
    ):
        message = (
            "This path is in one person's home folder. Write it from the repository's root, or from `~`."
        )
        yield Finding(document.path, line, HOME_PATH, message)


def check_description(document: Document) -> Iterator[Finding]:
    """Only an English description is judged."""
    description = document.description
    is_english = not _ENGLISH.isdisjoint(words_of(description))
    if document.loads_by_itself and description and is_english and not _SAYS_WHEN.search(description):
        message = 'Its description never says when to use it, and agents choose by that. Add "Use when …".'
        yield Finding(document.path, document.description_line, NO_TRIGGER, message)


def check_overlap(documents: list[Document]) -> Iterator[Finding]:
    """Copies of one skill for several agents share a name, and are no overlap."""
    skills = list({d.name: d for d in reversed(documents) if d.is_skill}.values())
    jobs = [frozenset(content_stems(skill.description)) for skill in skills]
    names = [frozenset(content_stems(skill.name)) for skill in skills]

    def is_same_job(one: int, other: int) -> bool:
        ours, theirs = jobs[one], jobs[other]
        # Of siblings, such as one for staging and one for production, a name holds what sets them apart.
        are_siblings = ours - theirs and theirs - ours and (names[one] | names[other]) & (ours ^ theirs)
        return not are_siblings and len(ours) >= _ENOUGH_WORDS and jaccard(ours, theirs) >= _SAME_JOB

    for group in cluster_sets(jobs, _SAME_JOB):
        for place, one in enumerate(group, 1):
            if twin := next((skills[other] for other in group[place:] if is_same_job(one, other)), None):
                message = (
                    f"It describes the same job as {code(twin.path)}. Merge them, or say how they differ."
                )
                yield Finding(skills[one].path, skills[one].description_line, SAME_JOB, message)


def _is_a_persons(home: str) -> bool:
    """Under /home, any but the reader's own may be a container's or a server's."""
    is_desktop = "users" in home.lower() and not _NOBODY.fullmatch(re.split(r"[/\\-]", home)[-1])
    return is_desktop or (home == str(Path.home()) and home != "/root")
