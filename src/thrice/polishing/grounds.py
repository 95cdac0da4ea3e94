"""Says whether the evidence or the repository holds what a text claims."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from wordfreq import zipf_frequency

from thrice.mining import knowledge
from thrice.mining.steps.roles import risk_of
from thrice.mining.steps.shell import program_path, unquote
from thrice.polishing import claims as kinds
from thrice.polishing.claims import ANY, Claim, commands_in, is_path, mentions_in, urls_in, with_wildcards
from thrice.text import stem
from thrice.workspace.files import read_optional
from thrice.workspace.git import Git
from thrice.workspace.paths import Workspace

_BUILT_INS = frozenset(
    ("cd", "echo", "printf", "true", "false", "test", "exit", "set", "sleep", "wait", "read")
)
# Inline code that starts with one of these is a program's source, and no command.
_KEYWORDS = re.compile(
    r"if|else|switch|case|return|throw|try|catch|defer|await|async|import|from|const|let|var|func|fn|def"
    r"|class|struct|interface|enum|pub|new|nil|null|undefined|any"
)
_PACKAGE = ("package.json",)
# Where each task runner defines its tasks.
_TASK_FILES = {
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile"),
    "task": ("Taskfile.yml", "Taskfile.yaml"),
    "mise": ("mise.toml", ".mise.toml"),
    "npm": _PACKAGE,
    "pnpm": _PACKAGE,
    "yarn": _PACKAGE,
    "bun": _PACKAGE,
}
_TOOLS = knowledge.ONE_SUBCOMMAND | knowledge.SERVICES | knowledge.OPTIONAL_RUN | _TASK_FILES.keys()
_ORDINARY_ZIPF = 2.5  # a word this common is taken for English
_COMMON_ZIPF = 4.0  # and one this common is, even in backticks
_EVERYDAY_ZIPF = 4.5  # a program with so common a name, such as `go`, needs other signs in prose
_PROSE_ENDING = re.compile(r"(?:ing|ed|ly|[^s]s|typecheck)$")  # "run linting", "run subagents"
_SEPARATOR = re.compile(r"&&|\|\||[;|`\n]|\$\(")
_QUOTED_VALUE = re.compile(r"='[^'…]{1,2000}'(?!\S)")  # it may span lines, and flags may follow it
_TOKEN = re.compile(r"[\w./\\:@+~-]+")
_BARE_WORD = re.compile(r"[A-Za-z][\w:.@-]*")
_OPTION = re.compile(r"--?[A-Za-z][\w-]*")


class Grounds:
    def __init__(self, workspace: Workspace, evidence: Iterable[str]) -> None:
        self._root, self._git = workspace.root, Git(workspace.root)
        self._text = "\n".join(evidence)
        self._uses_of: dict[str, list[set[str]]] = {}

    def invented(self, claim: Claim) -> Iterator[Claim]:
        """The claim, or those parts of it, that nothing bears out."""
        match claim.kind:
            case kinds.COMMAND:
                yield from self._invented_in_command(claim.words)
            case kinds.CODE if not self._has_phrase(claim.text):
                commands = commands_in(claim.text) or []
                is_source = bool(commands and _KEYWORDS.fullmatch(commands[0].words[0]))
                for part in commands[is_source:] or mentions_in(claim.text):
                    yield from self.invented(part)
            case kinds.SPOKEN if self._is_invented_order(claim):
                yield claim._replace(kind=kinds.COMMAND)
            case kinds.SLASHED if self._reads_as_path(claim.text) and not self._has_path(claim.text):
                yield claim._replace(kind=kinds.PATH)
            case kinds.PATH | kinds.URL if not self._has_path(claim.text):
                yield claim
            case kinds.FLAG if not self._has_word(claim.text):
                yield claim
            case kinds.NAME if not _is_plain_word(claim.text) and not self._has_word(claim.text):
                yield claim
            case kinds.BROKEN:
                yield claim

    def _invented_in_command(self, words: tuple[str, ...]) -> Iterator[Claim]:
        program, arguments = program_path(words[0]).removeprefix("./"), words[1:]
        if program == ANY and arguments and _BARE_WORD.fullmatch(arguments[0]):
            # In `<binary> print --all`, it is the subcommand that tells which uses count.
            program, arguments, words = arguments[0], arguments[1:], (f"{ANY} {arguments[0]}", *arguments[1:])
        program = program.removeprefix(f"{ANY}/")
        head = _subcommands(program, arguments)
        if program not in _BUILT_INS and not self._has_command(program, head):
            yield Claim(kinds.COMMAND, (words[0], *head))
            return
        for place, argument in enumerate(arguments[len(head) :], len(head)):
            value = with_wildcards(argument.partition("=")[2] or argument)
            if option := _OPTION.match(argument):
                if program not in _BUILT_INS and not self._has_flag(program, head, option[0]):
                    yield Claim(kinds.FLAG, (words[0], *head, option[0]))
                if option[0] == "-c" and program.endswith("sh"):
                    yield from self.invented(
                        Claim(kinds.CODE, (unquote("".join(arguments[place + 1 : place + 2])),))
                    )
                    continue
            if value.startswith(".") and "/" not in value and words[place] in ("jq", "--jq", "-q", "-r"):
                continue  # a filter, such as `.number`
            if urls := list(urls_in(value)):
                yield from (url for url in urls if not self._has_path(url.text))
            elif is_path(value):
                yield from self.invented(Claim(kinds.PATH, (value,)))
            elif _BARE_WORD.fullmatch(argument) and not self._has_argument(program, argument):
                yield Claim(kinds.COMMAND, (words[0], *head, argument))

    def _has_command(self, program: str, head: list[str]) -> bool:
        if "/" in program or is_path(program):
            return self._has_path(program) and all(self._has_argument(program, word) for word in head)
        if program == ANY or any(use.issuperset(head) for use in self._uses(program)):
            return True
        # A task that the repository defines, though nobody has run it yet.
        task = re.escape(" ".join(word for word in head if word != "run"))
        defined = re.compile(rf"(?m)^\s*(?:\[tasks\.)?[\"']?{task}[\"']?\s*[:\]=]")
        return any(defined.search(read_optional(self._root / name)) for name in _TASK_FILES.get(program, ()))

    def _has_flag(self, program: str, head: list[str], flag: str) -> bool:
        """Given to this command, or named where no other program's use explains it, as by an error."""
        if program == ANY:
            return self._has_word(flag)
        head = head[:1] if head[:1] == ["api"] else head  # an endpoint is no subcommand
        given = (word for use in self._uses(program) if use.issuperset(head) for word in use)
        if flag in (word.partition(":")[0] for word in given):  # such as `-m:1`
            return True
        return flag in self._loose_flags or self._is_in_script(program, flag)

    def _has_argument(self, program: str, word: str) -> bool:
        if program in _BUILT_INS or any(word in use for use in self._uses(program)):
            return True
        is_wrapper = program in knowledge.WRAPPERS
        return self._is_in_script(program, word) or (not is_wrapper and word in self._evidence_words)

    def _is_in_script(self, program: str, word: str) -> bool:
        return program in self._files and word in _tokens(read_optional(self._root / program))

    def _uses(self, program: str) -> list[set[str]]:
        """The words that follow the program, wherever the evidence or a tracked file names it."""
        if program not in self._uses_of:
            text = f"{self._text}\n{self._grep(program)}".replace("\\\n", " ")
            text = _QUOTED_VALUE.sub(lambda value: _SEPARATOR.sub(" ", value[0]), text)
            named = re.compile(rf"(?i)(?<![\w-]){re.escape(program)}(?:\.exe|\.cmd)?(?![\w-])")
            self._uses_of[program] = [
                _tokens(part[found.end() :])
                for part in _SEPARATOR.split(text)
                if (found := named.search(part))
            ]
        return self._uses_of[program]

    def _has_path(self, path: str) -> bool:
        path = path.replace("\\", "/").removeprefix("./").rstrip("/")
        parts = list(map(re.escape, path.split(ANY)))
        # A leading wildcard adds nothing to a search, and would make it slow.
        pattern = r"[^\s\"']*?".join(parts) if parts[0] else r"[^\s\"']*?".join(parts[1:])
        is_ending = re.fullmatch(r"[._][\w.]+", path)  # `.mdx`, `_test.go`
        start = r"(?<![\w.-])" if parts[0] and not is_ending else ""
        named = re.compile(rf"{start}{pattern}(?![\w-]|\.\w)" if parts[-1] else start + pattern)
        if named.search(self._paths_text):
            return True
        return named.search(self._grep(max(path.split(ANY), key=len))) is not None

    def _has_word(self, word: str) -> bool:
        named = re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])")
        return bool(named.search(self._paths_text) or named.search(self._grep(word)))

    def _has_phrase(self, phrase: str) -> bool:
        pattern = r"\S*?".join(re.escape(part).replace(r"\ ", r"\s+") for part in phrase.split(ANY))
        return re.search(rf"(?<![\w-]){pattern}(?![\w-])", self._text) is not None

    def _reads_as_path(self, text: str) -> bool:
        """Unlike "and/or" or "test/lint", a path starts with a known folder and goes on with a new word."""
        folder, *rest = text.split("/")
        is_folder = re.search(rf"(?m)(?<![\w/-]){re.escape(folder)}/[\w/-]*\.\w", self._paths_text)
        return bool(folder and is_folder) and not self._evidence_stems.issuperset(
            stem(word.lower()) for word in rest
        )

    def _is_invented_order(self, claim: Claim) -> bool:
        """Whether plain words name a command that nothing holds: "run frobctl", "then npm publish"."""
        program, subcommand = claim.words
        is_verb = subcommand in knowledge.VERBS and not subcommand.endswith("s")
        if program in _TOOLS and is_verb:
            is_plain = zipf_frequency(program, "en") < _EVERYDAY_ZIPF and risk_of(claim.text)
            return bool(claim.is_ordered or is_plain) and not self._has_command(program, [subcommand])
        if not claim.is_ordered or is_path(program) or stem(program) in self._evidence_stems:
            return False
        is_english = all(zipf_frequency(part, "en") >= _ORDINARY_ZIPF for part in program.split("-"))
        is_program = program in knowledge.NO_SUBCOMMANDS or not (is_english or _PROSE_ENDING.search(program))
        return is_program and not self._has_word(program)

    def _grep(self, text: str) -> str:
        """The lines of tracked files that hold the text."""
        if not text or "\n" in text:
            return ""
        found = self._git.attempt("grep", "-I", "-h", "-F", "--no-color", "-e", text, "--", ":!skills/drafts")
        return found[1]

    @cached_property
    def _files(self) -> set[str]:
        return set(self._git.tracked())

    @cached_property
    def _paths_text(self) -> str:
        return "\n".join([self._text.replace("\\", "/"), *self._files])

    @cached_property
    def _evidence_words(self) -> set[str]:
        return _tokens(self._text)

    @cached_property
    def _evidence_stems(self) -> set[str]:
        return set(map(stem, set(re.findall(r"[a-z0-9]+", self._text.lower()))))

    @cached_property
    def _loose_flags(self) -> set[str]:
        """Flags that stand in a sentence, after a word such as "use", or alone in backticks."""
        return set(
            re.findall(r"(?:\b(?:[Uu]se|[Pp]ass|[Tt]ry|with|add) ['\"]?|`)(--[a-z][\w-]+)", self._text)
        )


def _subcommands(program: str, arguments: tuple[str, ...]) -> list[str]:
    words = list(takewhile(_BARE_WORD.fullmatch, arguments))
    if program in knowledge.NO_SUBCOMMANDS | knowledge.LOOKING | _BUILT_INS:
        return []
    is_short = (
        program in knowledge.ONE_SUBCOMMAND
        and " ".join([program, *words[:1]]) not in knowledge.TWO_SUBCOMMANDS
    )
    return list(takewhile(lambda word: not is_path(word), words[: 1 if is_short else 2]))


def _is_plain_word(word: str) -> bool:
    """Whether a word alone in backticks is a value or a keyword, such as `pending`, and no known tool."""
    is_tool = word in _TOOLS or word in knowledge.NO_SUBCOMMANDS
    is_common = word.isalpha() and zipf_frequency(word, "en") >= _COMMON_ZIPF
    return bool(_KEYWORDS.fullmatch(word)) or (is_common and not is_tool)


def _tokens(text: str) -> set[str]:
    return {token.rstrip(".:") for token in _TOKEN.findall(text)}
