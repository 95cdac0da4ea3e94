"""What a model is asked: the brief, and the lines that open and close each kind of call."""

import json
import re
from pathlib import Path

import msgspec

from thrice.reading.digest.layout import CARRIED, MAX_CHARACTERS
from thrice.reading.history import History
from thrice.reading.reply import MAX_DRAFTS, Refusal, Reply
from thrice.text import one_line, shorten

ANSWER = "# End of the digest\n\nAnswer now, with the JSON object alone."
_ASKED_FOR = """\
The person asked for this, so one session is evidence enough. Keep what worked in the end, and leave out
detours. Write one draft, or more only where the work is several separate things. If nothing here fits,
write none, and say so in `note`."""
_MORE_TO_COME = """\
# End of part {number} of {parts}

The history is read in {parts} calls, and only your answer goes on to the next. So give, in the usual form,
the findings so far and this part's, merged: up to {most}, in under {room:,} characters. Include what has
come up only once or twice and may recur, with all of its evidence. Answer now, with the JSON object alone."""
_WATCH_REFUSED = (
    "The draft is kept. Give it again, unchanged but for a mended watch, or leave it out. The watch:"
)
_REPAIR = """\
# Your task

You read this person's history and wrote drafts. thrice refused those below, for the reasons given. Repair
each that the evidence bears out, in the same form, and drop the others. Drop any that repeats a rejected
idea or rests on too few sessions. Write no new draft.{kept}"""


def brief_for(history: History, task: str = "") -> str:
    request = history.request
    if request.session:
        task = f"The digest holds one session. Draft the job that was done in it. {_ASKED_FOR}"
    elif request.about:
        scope = "the sessions that hold one of its words" if history.sessions else "the whole history"
        topic = json.dumps(one_line(history.redact(request.about), 500), ensure_ascii=False)
        task = f"Draft only what concerns this topic: {topic}. The digest holds {scope}. {_ASKED_FOR}"
    return f"{_brief()}\n# Your task\n\n{task or f'Write at most {MAX_DRAFTS} drafts.'}"


def closing(number: int, parts: int, so_far: Reply | None) -> str:
    """The end of one of several calls, with the findings of those before it."""
    ending = ANSWER
    if number < parts:
        ending = _MORE_TO_COME.format(number=number, parts=parts, most=2 * MAX_DRAFTS, room=CARRIED * 3 // 4)
    if so_far is None:
        return ending
    findings = [msgspec.json.encode(draft).decode() for draft in so_far.drafts]
    share = (CARRIED - 500) // max(len(findings), 1)
    if sum(map(len, findings)) > CARRIED - 500:  # the evidence comes before the wording, so it survives a cut
        findings = [shorten(finding, share) for finding in findings]
    heading = "# Your findings from the earlier parts\n\nTheir ids still count as evidence."
    return "\n\n".join([heading, "\n".join(findings) or "None.", ending])


def repair_prompt(history: History, refusals: list[Refusal], kept: list[str]) -> str:
    task = _REPAIR.format(kept=f" These were kept, so do not repeat them: {', '.join(kept)}." * bool(kept))
    room = (MAX_CHARACTERS - len(_brief()) - len(task) - len(ANSWER)) // len(refusals) - 10
    refused = [shorten(refusal_text(history, refusal), room) for refusal in refusals]
    return "\n\n".join([_brief(), task, *refused, ANSWER]) + "\n"


def refusal_text(history: History, refusal: Refusal) -> str:
    """The draft, why it was refused, the entries that it cites, and the records of the commands at issue."""
    given, detail = refusal.draft.get("evidence"), history.levels[3]
    cited = [
        history.by_id[key] for key in (given if isinstance(given, list) else ()) if str(key) in history.by_id
    ]
    programs = set(re.findall(r"`([^` ]+)", " ".join(refusal.problems)))
    cited += [one for one in history.catalogue.commands if one.id and one.key.split()[0] in programs][:12]
    lines = [f"## {refusal.name}", history.redact(json.dumps(refusal.draft, ensure_ascii=False))]
    lines += [_WATCH_REFUSED if refusal.is_of_watch else "Refused because:"]
    lines += [*(f"- {history.redact(problem)}" for problem in refusal.problems)]
    lines += ["Evidence:", *(entry.shown(detail) for entry in dict.fromkeys(cited))]
    path = refusal.draft.get("path")
    for one in (one for one in (*history.instructions, *history.skills) if path and one.path == path):
        lines += [f"===== {one.path} =====", history.redact(one.text)]
    return "\n".join(lines)


def _brief() -> str:
    return Path(__file__).with_name("brief.md").read_text(encoding="utf-8")
