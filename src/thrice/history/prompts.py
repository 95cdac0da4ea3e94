"""Tells the person's own words from what a client wrote in their name, and from what they pasted."""

import re

from thrice.mining.steps.errors import TROUBLE

# Text in the user's role that a program wrote from start to end.
_MACHINE_OPENINGS = (
    "[Request interrupted",
    "This session is being continued",
    "Caveat: The messages below",
    "Base directory for this skill",
    "Operation stopped by hook",
    "Stop hook feedback",
    "Continue from where you left off",
    "Tool loaded.",
    "Unknown skill:",
    "Unknown slash command:",
    "The user wants to clarify these questions",
    "Another Claude session sent a message",
    "# AGENTS.md instructions",
    "Review the code changes against the base branch",
    "Review the current code changes (staged",
    "Review the code changes introduced by commit",
    "Generate a file named AGENTS.md",
    "Another language model started to solve",
)
# After most blocks that a client puts first, the person's words follow. After these, more of the client's do.
_MACHINE_MESSAGE = re.compile(
    r"<(?:heartbeat|tick|automation|[\w-]*notification"
    r"|(?:teammate|agent|cross-session)[-_]message|channel)[ >]"
    r"|Automation: .*\nAutomation ID: "
)
_LEADING_BLOCK = re.compile(r"\s*<(?!pasted)([a-z]+(?:[-_][a-z]+)+)(?: [^<>]*)?>.*?(?:</\1>|\Z)", re.DOTALL)
_INSERTED = re.compile(
    r"<system-reminder>.*?(?:</system-reminder>|\Z)|\[Image(?: #\d+|: [^\]\n]*)\]|</?image\b[^<>]*>",
    re.DOTALL,
)

_MARKED_PASTE = re.compile(
    r"^[ \t]*```[^`\n]*\n(.*?)(?:```|\Z)|```(.+?)```|<pasted[\w-]*[^<>]*>(.*?)(?:</pasted[^<>]*>|\Z)"
    r'|^"""\n(.*?)"""',
    re.DOTALL | re.MULTILINE,
)
# In order: quoted; a log's tag or time; a diagnostic; code or data; indented or in columns.
_NOT_PROSE = re.compile(
    r"""(?x)
      ^\s*(?:>|[$❯➜⏺⎿│┃▎├└╭╰┌✓✔✗✘×]|PS\ \S+>|[+-]{3}\ |@@\ |===|at\ \S+.*:\d|File\ ".*",\ line)
    | ^\s*(?:\[[^\]]+\](?!\()|\d{4}[-/]\d\d[-/]\d\d[T\ ]\d|\d\d:\d\d:\d\d)(?:.*\S)
    | ^\s*\S+\.\w+[:(]\d+(?:[:,]\d+\)?)?:\ | ^\s*(?:warning|hint|remote|INFO|WARN|DEBUG)\b:?[ ]
    | ^\s*(?:[{}\])]|"[\w-]+":|</?\w+[^<>]*>\s*$) | (?:[{}]|\);)\s*$
    | ^(?:\t|\ {4})\s*(?![-*•]\ |\d+[.)]\ )\S | \S\ {3,}\S.*\S\ {3,}\S
    """
)
_INTRODUCTION = re.compile(r"(?:[\w',?.]+ ){3,}[\w']+: ")  # as in "this one still fails: {…}"


def typed_text(text: str) -> str:
    """What is left of a user-role message once everything that no person typed is gone."""
    while not _MACHINE_MESSAGE.match(text := text.lstrip()):
        block = _LEADING_BLOCK.match(text)
        if block is None:
            text = _INSERTED.sub("", text).strip()
            return "" if text.startswith(_MACHINE_OPENINGS) else text
        text = text[block.end() :]
    return ""


def split_pasted(text: str) -> tuple[str, str]:
    """The person's own words, and the logs, code and quotations among them."""
    if "\n" not in text and "```" not in text:  # one line is typed, whatever it quotes
        return text, ""
    own: list[str] = []
    pasted = ["".join(groups).strip("\n") for groups in _MARKED_PASTE.findall(text)]
    for paragraph in re.split(r"\n\s*\n", _MARKED_PASTE.sub("\n\n", text)):
        lines = paragraph.strip("\n").splitlines()
        marked = [place for place, line in enumerate(lines) if _is_pasted(line)]
        # A log has lines that read like prose, so all between its first and last sure line goes with it.
        start, end = (marked[0], marked[-1] + 1) if marked else (0, 0)
        if marked and (opening := _INTRODUCTION.match(lines[start])):
            lines[start : start + 1] = [opening[0], lines[start][opening.end() :]]
            start, end = start + 1, end + 1
        own.append("\n".join(lines[:start] + lines[end:]).strip())
        pasted.append("\n".join(lines[start:end]))
    return "\n\n".join(filter(None, own)), "\n".join(filter(None, pasted))


def _is_pasted(line: str) -> bool:
    return bool(_NOT_PROSE.search(line[:500]) or TROUBLE.search(line))
