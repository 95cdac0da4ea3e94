"""memory/DECISIONS.md: one self-contained line per decision, so that branches merge by union."""

import re
from datetime import timedelta
from typing import NamedTuple

from thrice.text import one_line
from thrice.times import stamp, to_stamp
from thrice.workspace import clock
from thrice.workspace.files import read_optional
from thrice.workspace.paths import DECISIONS, Workspace
from thrice.workspace.settings import Settings

DECISION_VERSION = 1
_LINE = re.compile(r"[-*] +(.+?) \*\*(\w+)\*\* `([^`]*)` by (.*?)(?:: (.*?))? <!-- thrice/\d+ (.*?) ?-->\s*")


class Decision(NamedTuple):
    ts: str
    action: str  # approved, rejected, submitted, reopened, updated, retired or undone
    name: str
    who: str
    reason: str = ""
    cluster_id: str = ""
    signature: tuple[str, ...] = ()  # hashed steps
    provenance: str = ""  # the digest of the provenance file that this decision added
    kind: str = ""
    undoes: str = ""  # the `ts` of the decision that this one reverses
    merged: tuple[str, ...] = ()  # other candidates that the draft stood for
    words: tuple[str, ...] = ()  # of a rejected draft, hashed, so that its idea is known under another name
    events: tuple[str, ...] = ()  # likewise, the starts of the hashes of some events that it cited

    def line(self) -> str:
        facts = {
            "cluster": self.cluster_id,
            "kind": self.kind,
            "signature": ",".join(self.signature),
            "provenance": self.provenance,
            "undoes": self.undoes,
            "merged": ",".join(self.merged),
            "words": ",".join(self.words),
            "events": ",".join(self.events),
        }
        reason = f": {_inert(self.reason, len(self.reason))}" if self.reason.strip() else ""
        hidden = " ".join(
            f"{key}={''.join(_inert(value, 4000).split())}" for key, value in facts.items() if value
        )
        who = _inert(self.who, 100).replace(":", " ")
        return (
            f"- {self.ts} **{self.action}** `{self.name}` by {who}{reason}"
            f" <!-- thrice/{DECISION_VERSION} {hidden} -->"
        )


def parse_decisions(text: str) -> list[Decision]:
    """Decisions in order of time, which a union merge does not keep. Other text is passed over."""
    found = []
    for line in text.splitlines():
        match = _LINE.fullmatch(line) if "<!-- thrice/" in line else None
        ts = to_stamp(match[1]) if match else None
        if match is None or ts is None:
            continue
        facts = dict(fact.partition("=")[::2] for fact in match[6].split())
        decision = Decision(
            ts=ts,
            action=match[2].lower(),
            name=match[3],
            who=match[4],
            reason=match[5] or "",
            cluster_id=facts.get("cluster", ""),
            signature=_listed(facts.get("signature", "")),
            provenance=facts.get("provenance", ""),
            kind=facts.get("kind", ""),
            undoes=facts.get("undoes", ""),
            merged=_listed(facts.get("merged", "")),
            words=_listed(facts.get("words", "")),
            events=_listed(facts.get("events", "")),
        )
        found.append(decision)
    return sorted(found, key=lambda decision: decision.ts)


def read_decisions(workspace: Workspace) -> list[Decision]:
    return parse_decisions(read_optional(workspace.shared(DECISIONS)))


def standing(decisions: list[Decision]) -> list[Decision]:
    """The decisions that still hold: each `undone` line is dropped, with the one it reverses."""
    kept: list[Decision] = []
    for decision in decisions:
        if decision.action != "undone":
            kept.append(decision)
            continue
        for index in reversed(range(len(kept))):
            if (kept[index].ts, kept[index].cluster_id) == (decision.undoes, decision.cluster_id):
                del kept[index]
                break
    return kept


def rejection_expiry(settings: Settings) -> str:
    """Rejections made before this time no longer hold."""
    return stamp(clock.now() - timedelta(days=settings.rejection_days))


def _listed(text: str) -> tuple[str, ...]:
    return tuple(filter(None, text.split(",")))


def _inert(text: str, limit: int) -> str:
    return one_line(text, limit).replace("<!--", "<!-").replace("-->", "->")
