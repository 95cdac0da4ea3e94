"""What a draft is about, hashed so that it can be committed. A rejection thus outlives a name."""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from thrice.review.checks.content import rule_text
from thrice.review.queue.drafts import newest_provenance, target_of
from thrice.text.words import content_stems, jaccard
from thrice.workspace.decisions import Decision
from thrice.workspace.files import read_text
from thrice.workspace.paths import Workspace
from thrice.workspace.provenance import HASH_PREFIX
from thrice.workspace.skills import Skill

_SAME_WORDS = 0.6
_SAME_EVENTS = 0.6
_COMMITTED = 40  # of each: enough to compare, on a line that a person can still read past
_WORD_DIGITS, _EVENT_DIGITS = 4, 6


class Idea(NamedTuple):
    words: frozenset[str]
    events: frozenset[str]

    @classmethod
    def of(cls, text: str, event_hashes: Iterable[str]) -> "Idea":
        stems = (stem for stem, _ in Counter(content_stems(text)).most_common(_COMMITTED))
        return cls(
            frozenset(sha256(stem.encode()).hexdigest()[:_WORD_DIGITS] for stem in stems),
            frozenset(found.removeprefix(HASH_PREFIX)[:_EVENT_DIGITS] for found in event_hashes),
        )

    def marked_on(self, decision: Decision) -> Decision:
        """The decision with this idea. Hashes fall evenly, so the lowest are a fair sample of the events."""
        events = sorted(filter(str.isalnum, self.events))[:_COMMITTED]
        return decision._replace(words=tuple(sorted(self.words)), events=tuple(events))

    def is_worded_like(self, other: "Idea") -> bool:
        return jaccard(self.words, other.words) >= _SAME_WORDS

    def rests_on(self, other: "Idea") -> bool:
        """Whether most of its events are among the other's. That of a decision may hold only a sample."""
        bound = max(other.events) if len(other.events) == _COMMITTED else "~"
        ours = {event for event in self.events if event <= bound}
        shared = len(ours & other.events)
        return shared > 1 and shared >= _SAME_EVENTS * min(len(ours), len(other.events))

    def is_another_clause(self, other: "Idea", prompts: list[str]) -> bool:
        """Whether most of the prompts ask for both: each idea has words there, and they share none."""
        said = [Idea.of(prompt, ()).words for prompt in prompts]
        parts = [(words & self.words, words & other.words) for words in said]
        apart = sum(len(ours) > 1 and len(theirs) > 1 and ours.isdisjoint(theirs) for ours, theirs in parts)
        return apart > len(prompts) / 2


def idea_of(workspace: Workspace, draft: Skill) -> Idea:
    cited = (citation.event_hash for citation in newest_provenance(draft).citations)
    return Idea.of(gist_of(workspace, draft), cited)


def gist_of(workspace: Workspace, draft: Skill) -> str:
    """A rule's text, the lines that an update adds, or a skill's description."""
    if target := target_of(workspace, draft):
        present = set(read_text(target).splitlines())
        return " ".join(line for line in draft.body.splitlines() if line not in present)
    return rule_text(draft) or draft.field("description")
