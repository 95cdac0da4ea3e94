"""Says whether the history or the repository holds the commands and paths that a draft names."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from thrice.mining.steps.roles import Role, role_of
from thrice.mining.work import Work
from thrice.model.events import OK, SKILL
from thrice.project.inventory import Inventory
from thrice.project.names import is_prose
from thrice.project.tasks import Call, calls_in
from thrice.reading.checks.claims import (
    ANY,
    FLAG,
    NAME,
    PATH,
    SLASHED,
    Mention,
    code_in,
    commands_in,
    is_command_line,
    is_path,
    mentions_in,
    prose_in,
    with_wildcards,
)
from thrice.reading.reply import composed
from thrice.text import one_line
from thrice.text.shell import Command, program_path
from thrice.workspace.files import read_optional
from thrice.workspace.git import Git
from thrice.workspace.paths import DRAFTS, Workspace

_SEPARATOR = re.compile(r"&&|\|\||[;|`\n]|\$\(")
_QUOTED = re.compile(r"(?<=[= ])(?:'[^'…]{1,2000}'|\"[^\"…]{1,2000}\")(?!\S)")  # flags may follow one
_TOKEN = re.compile(r"[\w./\\:@+~-]+")
_BARE_WORD = re.compile(r"[A-Za-z][\w:.@-]*")
_OPTION = re.compile(r"--?[A-Za-z][\w-]*")
_QUERY_FLAGS = ("--jq", "-q", "jq", "yq", "-r")
_WORDS = ("text", "pasted", "error", "explanation", "description", "failure", "fix", "added", "path", "input")


class Grounds:
    def __init__(self, workspace: Workspace, work: Work, documents: Iterable[str]) -> None:
        """`documents` are other texts that count as evidence, such as the instruction files."""
        self._workspace, self._work, self._documents = workspace, work, list(documents)
        self._inventory = Inventory(workspace)
        self._uses_of: dict[str, list[set[str]]] = {}

    def problems(self, prose: Iterable[str], scripts: Iterable[str] = ()) -> list[str]:
        """A sentence for each thing that nothing bears out."""
        lacking: list[Mention] = []
        broken = []
        for script in scripts:
            commands = commands_in(script)
            broken += [f"`{one_line(script, 120)}` is not valid shell."] * (commands is None)
            lacking += (part for command in commands or () for part in self._lacking_in(command))
        for text in prose:
            lacking += (part for code in code_in(text) for part in self._lacking_in_code(code))
            lacking += (mention for mention in mentions_in(prose_in(text)) if not self._has(mention))
        return broken + [
            f"Neither the history nor the repository holds the {kind.replace(SLASHED, PATH)}"
            f" `{one_line(text, 120)}`."
            for kind, text in dict.fromkeys(lacking)
        ]

    def _lacking_in_code(self, code: str) -> Iterator[Mention]:
        if not is_command_line(code) or (commands := commands_in(code)) is None:
            yield from (mention for mention in mentions_in(code, is_code=True) if not self._has(mention))
        elif not self._has_phrase(code):  # it may be a quotation, such as an error
            yield from (part for command in commands for part in self._lacking_in(command))

    def _lacking_in(self, command: Command) -> Iterator[Mention]:
        words, reading = command.words, self._work.reader.vocabulary.read(command)
        program = (
            with_wildcards(program_path(words[reading.start])).removeprefix("./").removeprefix(f"{ANY}/")
        )
        is_stock = bool(reading.key) and role_of(reading.key) is Role.LOOKING and not is_path(program)
        head = [words[place] for place in reading.key_places[1:]]
        if not is_stock and not self._has_command(command, program, head):
            yield Mention("command", " ".join([words[reading.start], *head]))
            return
        runners = (call.text.split()[:-1] for call in calls_in(command.line()))
        known = {words[reading.start], *(word for runner in runners for word in runner)}
        names = [Mention(NAME, variable.partition("=")[0]) for variable in command.environment]
        names += [Mention(PATH, with_wildcards(command.directory))] * is_path(command.directory)
        names += [found for text in (*command.redirects, command.setup) for found in mentions_in(text)]
        for place, word in enumerate(words):
            value = with_wildcards(word.partition("=")[2] or word)
            if place > reading.start and not is_stock and (option := _OPTION.match(word)):
                if not self._has_flag(program, head, option[0]):
                    yield Mention(FLAG, " ".join([words[reading.start], *head, option[0]]))
            elif not is_stock and _BARE_WORD.fullmatch(word) and not is_path(word) and word not in known:
                names.append(Mention(NAME, word))
            is_query = words[place - 1] in _QUERY_FLAGS  # its value only looks like a file's name
            if place not in reading.key_places and not is_query and (is_path(value) or "://" in value):
                names += mentions_in(value, is_code=True)
        yield from (name for name in names if not self._has(name))

    def _has_command(self, command: Command, program: str, head: list[str]) -> bool:
        if is_path(program):
            return self._has_path(program) and all(self._has_word(word) for word in head)
        tasks = [call for call in calls_in(command.line()) if call.task in command.words]
        if program == ANY or any(self._defines(call) for call in tasks):
            return True
        if any(use.issuperset(head) for use in self._uses(program)):
            return True
        own_files = [] if tasks else self._files_of(program)  # the others' files are read exactly
        return any(set(re.findall(r"[\w-]+(?::[\w-]+)*", text)).issuperset(head) for text in own_files)

    def _files_of(self, program: str) -> list[str]:
        """The texts in which a task runner would find its tasks, such as a Rakefile or `[tool.poe]`."""
        named = re.compile(rf"(?i)(?:^|/)(?:\.?{re.escape(program)}(?:file)?(?:\.\w+)?|pyproject\.toml)$")
        paths = [path for path in filter(named.search, self._inventory.files) if not is_prose(path)]
        texts = ((path, self._inventory.read(path) or "") for path in paths)
        return [text for path, text in texts if "pyproject" not in path or f"[tool.{program}" in text]

    def _defines(self, call: Call) -> bool:
        """A file that may define any task vouches for none."""
        return self._inventory.defines(call) and self._has_word(call.task)

    def _has_flag(self, program: str, head: list[str], flag: str) -> bool:
        """Given to this command, named by its script, or named by itself, as an error or a person does."""
        if program == ANY:
            return self._has_word(flag)
        head = head[:1] if head[:1] == ["api"] else head  # an endpoint is no subcommand
        given = (word for use in self._uses(program) if use.issuperset(head) for word in use)
        if flag in (word.partition(":")[0] for word in given):  # such as `-m:1`
            return True
        script = read_optional(self._workspace.shared(program)) if program in self._inventory.files else ""
        return flag in _tokens(script) or (flag.startswith("--") and flag in self._spoken_words)

    def _uses(self, program: str) -> list[set[str]]:
        """The words that follow the program, wherever the evidence or a tracked file names it."""
        if program not in self._uses_of:
            name = program.rpartition("/")[2]
            named = re.compile(rf"(?i)(?<![\w-]){re.escape(name)}(?:\.exe|\.cmd)?(?![\w-])")
            parts = [part for part in self._parts if name.lower() in part.lower()] + _parts_of(
                self._grep(name)
            )
            found = ((part, named.search(part)) for part in parts)
            self._uses_of[program] = [_tokens(part[match.end() :]) for part, match in found if match]
        return self._uses_of[program]

    def _has(self, mention: Mention) -> bool:
        if mention.kind in (FLAG, NAME):
            return self._has_word(mention.text)
        if mention.kind == SLASHED:  # unlike "and/or", a path starts with one of the repository's folders
            folder = mention.text.partition("/")[0]
            return not (folder and self._workspace.shared(folder).is_dir()) or self._has_path(mention.text)
        return self._has_path(mention.text)

    def _has_path(self, path: str) -> bool:
        path = re.sub(
            rf"(?:/{ANY})+",
            f"/{ANY}",
            path.replace("\\", "/").removeprefix("./").removesuffix("/...").rstrip("/"),
        )
        pieces = [piece.strip("/") if ANY in path else piece for piece in path.split(ANY)]
        # A leading wildcard adds nothing to a search, and would make it slow.
        pattern = r"[^\s\"']{0,200}?".join(re.escape(piece) for piece in pieces if piece)
        is_ending = re.fullmatch(r"[._][\w.]+|/[\w./-]+", path)  # `.mdx`, `_test.go`, the end of a URL
        pattern += r"(?![\w-]|\.\w)" * bool(pieces[-1])
        if not pieces[0] or is_ending:
            return any(
                re.search(pattern, text) for text in (self._paths_text, self._grep(max(pieces, key=len)))
            )
        return self._finds(pattern, max(pieces, key=len), r"[\w.-]")

    def _has_word(self, word: str) -> bool:
        return self._finds(re.escape(word) + r"(?![\w-])" * word[-1:].isalnum(), word, r"[\w-]")

    def _finds(self, pattern: str, literal: str, not_after: str) -> bool:
        """A pattern that starts with a literal is searched far faster, so its left edge is tested apart."""

        def is_in(text: str) -> bool:
            starts = (found.start() for found in re.finditer(pattern, text))
            return any(not re.match(not_after, text[max(start - 1, 0) : start]) for start in starts)

        return is_in(self._paths_text) or is_in(self._grep(literal))

    def _has_phrase(self, phrase: str) -> bool:
        parts = (re.escape(part).replace(r"\ ", r"\s+") for part in phrase.strip(f"{ANY} ").split(ANY))
        pattern = re.compile(r"\S{0,200}?".join(parts) + r"(?![\w-])")
        return any(map(pattern.search, (self._text, self._printed)))

    def _grep(self, text: str) -> str:
        """The lines of tracked files that hold the text."""
        if not text or not text.isprintable():
            return ""
        arguments = ("grep", "-I", "-h", "-F", "--no-color", "-e", text, "--", f":!{DRAFTS}")
        return composed(Git(self._workspace.root).attempt(*arguments)[1])

    @cached_property
    def _spoken(self) -> str:
        """All the evidence that is not a command: what was typed, printed by a failure, or written down."""
        texts = list(self._documents)
        for event in (*self._work.events, *self._work.stated_traps):
            payload = event.payload
            name = f"/{event.target}" if event.event == SKILL else event.target
            texts += [name, *(str(payload[key]) for key in _WORDS if key in payload)]
            texts += [str(payload.get("output", ""))] * (payload.get("outcome") != OK)
        return composed("\n".join(texts))

    @cached_property
    def _printed(self) -> str:
        """A call that passed may still have printed a warning, which a draft may quote."""
        return composed("\n".join(str(event.payload.get("output", "")) for event in self._work.events))

    @cached_property
    def _spoken_words(self) -> set[str]:
        return set(re.findall(r"--[A-Za-z][\w-]*", self._spoken))

    @cached_property
    def _commands(self) -> list[str]:
        calls = (str(event.payload["command"]) for event in self._work.events if "command" in event.payload)
        return list(map(composed, dict.fromkeys(calls)))

    @cached_property
    def _text(self) -> str:
        return "\n".join([self._spoken, *self._commands])

    @cached_property
    def _parts(self) -> list[str]:
        return [part for text in (*self._commands, *self._spoken.split("\n")) for part in _parts_of(text)]

    @cached_property
    def _paths_text(self) -> str:
        folders = {step.path for step in self._work.steps}
        return "\n".join([self._text.replace("\\", "/"), *folders, *map(composed, self._inventory.files)])


def _parts_of(text: str) -> list[str]:
    """Splits text into what may each be one command, and keeps a quoted value with its command."""
    whole = _QUOTED.sub(lambda value: _SEPARATOR.sub(" ", value[0]), text.replace("\\\n", " "))
    return _SEPARATOR.split(whole)


def _tokens(text: str) -> set[str]:
    return {token.rstrip(".:") for token in _TOKEN.findall(text)}
