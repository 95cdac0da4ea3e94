"""History text is data. These keep it from becoming structure, or something that a client runs on load."""

import re

from thrice.text import one_line

# Clients run a bang before a backtick, substitute arguments and variables, and attach mentioned files.
_LIVE = re.compile(r"!`|```!|\$ARGUMENTS|\$\d|\$\{CLAUDE_|(?<![\w`])@[\w./~\"]")
_SPAN_OR_MENTION = re.compile(r"`[^`]+`|(?<![\w`])@[\w./~-]*\w")
# An escape or a code span is text already. The rest could open HTML, a span, an image or a link's definition.
_MARKUP = re.compile(
    r"(?P<text>\\.|(`++).*?(?<!`)\2(?!`))|(?P<placeholder>(?<![`!])<[a-z0-9-]+>(?![`!<]))"
    r"|`+|<(?=[A-Za-z/!?])|(?<=!)\[|^\[(?=[^\]]*\]:)"
)


def is_live(text: str) -> bool:
    return _LIVE.search(text) is not None


def inert(text: str) -> str:
    """Prose on one line that no client acts on. Commands are never changed: they go to a side file."""
    text = one_line(text, 4000)
    text = re.sub(r"\$(\d|ARGUMENTS)", r"${\1}", text).replace("${CLAUDE_", "${ CLAUDE_")
    text = _SPAN_OR_MENTION.sub(_after_a_backtick, text).replace("!`", "! `").replace("`!", "` !")
    text = _MARKUP.sub(_as_text, text)
    return re.sub(r"(?<![\w`])@(?=[\w./~\"])", "@ ", text)


def _as_text(found: re.Match[str]) -> str:
    if found["placeholder"]:
        return f"`{found[0]}`"
    return found["text"] or "".join(f"\\{character}" for character in found[0])


def _after_a_backtick(found: re.Match[str]) -> str:
    """There, a mention attaches nothing."""
    return found[0].replace(" @", "` `@") if found[0].startswith("`") else f"`{found[0]}`"


def code(text: str) -> str:
    return "`" + one_line(text, 300).replace("`", "'") + "`"


def quoted(text: str) -> str:
    return '"' + one_line(text, 400).replace('"', "'") + '"'


def fence_for(text: str) -> str:
    return "`" * max(3, *(len(run) + 1 for run in re.findall("`+", text + " `")))
