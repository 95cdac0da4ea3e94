"""Turns a scanned session into evidence: at most one memory for each term, however often it came up."""

import re
from functools import lru_cache
from hashlib import sha256

from thrice.identity.language.mentions import quoted_mentions
from thrice.identity.language.sentences import word_set
from thrice.identity.records import AVOIDS, PROMPT, TOOL, USES, Memory, Mention
from thrice.identity.vocabulary import Vocabulary
from thrice.model.activity import Activity
from thrice.text import one_line

_PROMPT_CHARACTERS = 600  # what follows is nearly always pasted
_COMMAND_CHARACTERS = 300
_QUOTE_CHARACTERS = 200
# Only the program is wanted, so quoted text and heredocs are dropped unparsed. That can miss a tool, which
# costs little, where parsing every command again would slow each scan.
_NOT_RUN = re.compile(r"""<<.*|"[^"]*"?|'[^']*'?|\#.*""", re.DOTALL)
_RUNNERS = word_set(
    """sudo env time timeout nice xargs do then npx bunx uvx npm pnpm yarn bun uv poetry pipenv bundle python
    python3 php run exec dlx"""
)


def observe(activity: Activity, vocabulary: Vocabulary) -> list[tuple[Memory, Mention]]:
    """Use outranks talk, but speaking against a tool outranks an agent's use of it."""
    found: dict[str, tuple[str, str, str, Mention]] = {}
    openings = [prompt[:_PROMPT_CHARACTERS] for _, prompt in activity.prompts]
    for (ts, _), quoted in zip(activity.prompts, quoted_mentions(openings, vocabulary), strict=True):
        for sentence, mention in quoted:
            found[mention.name] = (PROMPT, ts, sentence, mention)
    for name, proof in _used(activity, vocabulary).items():
        mention = found[name][3] if name in found else Mention(name, USES)
        if mention.stance != AVOIDS:
            found[name] = (TOOL, activity.ts, proof, mention)
    return [
        (Memory(one_line(quote, _QUOTE_CHARACTERS), ts, (), source, _key(activity.session, name)), mention)
        for name, (source, ts, quote, mention) in found.items()
    ]


def _key(session: str, name: str) -> str:
    return sha256(f"session\n{session}\n{name}".encode(errors="replace")).hexdigest()[:32]


def _used(activity: Activity, vocabulary: Vocabulary) -> dict[str, str]:
    """The first command or file that shows each term in use."""
    proofs: dict[str, str] = {}
    for command in activity.commands:
        for part in _simple_commands(command[:_COMMAND_CHARACTERS]):
            for name in _terms_run(part, vocabulary):
                if name not in proofs:
                    proofs[name] = f"Ran {command}"
    for path in activity.edited:
        for pattern in _file_patterns(path):
            for name in vocabulary.files.get(pattern, ()):
                proofs.setdefault(name, f"Edited {path}")
    return proofs


def _simple_commands(command: str) -> list[str]:
    if '"' in command or "'" in command or "<<" in command or "#" in command:
        command = _NOT_RUN.sub("", command)
    return command.replace("&", "\n").replace("|", "\n").replace(";", "\n").replace("(", "\n").split("\n")


@lru_cache(maxsize=4096)
def _terms_run(command: str, vocabulary: Vocabulary) -> list[str]:
    """Looks through runners: `uv run pytest` shows both uv and pytest."""
    names: list[str] = []
    words = command.split()
    for place, word in enumerate(words):
        if "=" in word or word[0] in "-@0123456789":
            continue
        program = word.rpartition("/")[2]
        names += vocabulary.commands.get(program, ())
        if place + 1 < len(words):
            names += vocabulary.commands.get(f"{program} {words[place + 1]}", ())
        if program not in _RUNNERS:
            break
    return names


@lru_cache(maxsize=4096)
def _file_patterns(path: str) -> tuple[str, ...]:
    path = path.replace("\\", "/")
    if path.startswith(("/", "~", "..")) or path[1:2] == ":":
        return ()  # a scratch file says nothing about the project
    name = path.rpartition("/")[2]
    stem, dot, extension = name.rpartition(".")
    if not dot or stem.endswith(".config") or name.startswith("."):
        return (name,)  # eslint.config.js does not make a JavaScript project
    endings = (f"*{mark}{stem.rpartition(mark)[2]}.{extension}" for mark in "._" if mark in stem)
    return (name, f"*.{extension}", *endings)
