"""A draft's watch: derived from a mined trap, stored in its metadata, and put in plain words."""

import re

from thrice.drafting.shared_form import GAP
from thrice.model.candidates import GUARD, WATCH, Candidate, Facts
from thrice.model.watches import Watch
from thrice.text import join_words, one_line
from thrice.text.inert import code

_WORD_START, _WORD_END = r"(?<![\w-])", r"(?![\w-])"
_COMMAND_START = r"^(?:\w+=\S* )*"
_MISSING = "command not found"
_SHELLS_NAME = re.compile(r"^(?:[\w/]*sh|\(eval\)):(?: line)? ?(?:\d+:)? ?")
_SPECIAL = re.compile(r"[\\.^$*+?{}\[\]|()]")
# What a reader of the queue need not see of a pattern, and what stands for it.
_PLAINER = (
    (r"\(\?<?[!=](?:\\.|[^()\\])*\)|\\b|\(\?:\^\|(?:\\s| )\)|\(\?:(?:\\s| )\|\$\)|\(\?i\)|^\^|\$$", ""),
    (r"\\s[+*]?", " "),
    (r"(?<!\\)(?:\.|\\[Sw]|\[\^?(?:\\.|[^\]\\])+\])(?:[*+]|\{[\d,]+\})\??", "…"),
    (r"\(\?:", "("),
    (r"\\(\W)", r"\1"),
)


def trap_watch(facts: Facts) -> Watch:
    """The words that the failing commands share, less those that have the fix, and their error."""
    fields = facts.fields
    error = max(fields["error"].split(GAP), key=len).strip()[:100]
    error = _MISSING if _MISSING in error else _SHELLS_NAME.sub("", error)  # shells differ in the rest
    blamed = dict.fromkeys([*fields.get("tool", "").split(), *fields.get("old", "").split()])
    wrong = fields.get("wrong") or " ".join(blamed)
    words = sorted((word for word in blamed if word in wrong), key=wrong.find)
    if not words:
        return Watch()
    if words == wrong.split()[:1] != fields.get("right", wrong).split()[:1]:
        # The program is at fault. As another's argument, such as `uv run pytest`, it is fine.
        return Watch(command=f"{_COMMAND_START}{_literal(words[0])}{_WORD_END}", error=_literal(error))
    unless = {"folder": f"^cd {_literal(fields.get('folder', ''))} ", "root": "^(?!cd )"}.get(facts.shape)
    unless = unless or _in_order(fields.get("new", "").split())
    return Watch(command=_in_order(words), unless=unless, error=_literal(error))


def watch_metadata(candidate: Candidate) -> dict[str, str]:
    """The watch is committed with its draft, so that a teammate's thrice counts by it too."""
    about = {
        WATCH: {"line_in": candidate.subject, "line_written": candidate.facts.fields.get("written", "")},
        GUARD: {"guards": candidate.subject},
    }
    return about.get(candidate.kind, {}) | (candidate.watch.as_metadata() if candidate.watch else {})


def in_words(watch: Watch) -> str:
    if watch.prompt:
        return f"You type something like {_plain(watch.prompt)}."
    if watch.command:
        excuse = f", but not like {_plain(watch.unless)}" * bool(watch.unless)
        failure = f", and fails with {_plain(watch.error)}" * bool(watch.error)
        verb = "starts with" if watch.command.startswith(_COMMAND_START) else "is run like"
        return f"A command {verb} {_plain(watch.command.removeprefix(_COMMAND_START))}{excuse}{failure}."
    undone = [f"changing {_files(watch.then.edit)}"] * bool(watch.then.edit)
    undone += [f"running {_plain(watch.then.command)}"] * bool(watch.then.command)
    without = f", and hands back without {' or '.join(undone)}" * bool(undone)
    return f"An agent {'creates' if watch.new else 'changes'} {_files(watch.edit)}{without}."


def _in_order(words: list[str]) -> str:
    return ".*".join(f"{_WORD_START}{_literal(word)}{_WORD_END * word[-1].isalnum()}" for word in words)


def _literal(text: str) -> str:
    """Unlike `re.escape`, it leaves spaces and hyphens readable."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def _plain(pattern: str) -> str:
    for detail, plain in _PLAINER:
        pattern = re.sub(detail, plain, pattern)
    return code(one_line(pattern.replace("…", " … "), 160))


def _files(globs: list[str]) -> str:
    return join_words([code(one_line(glob, 80)) for glob in globs], "or")
