"""Splits a shell call into the commands that it runs."""

import posixpath
import re

import msgspec
import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from thrice.text.looking import LOOKING
from thrice.text.powershell import POWERSHELL, statements_in

_PARSER = Parser(Language(tree_sitter_bash.language()))
_CONNECTORS = frozenset(("&&", "||", "|", "|&", ";", "&"))
_SKIPPED = frozenset(("comment", "function_definition", "test_command", "string", "raw_string", "word"))
_DISCARDED_OUTPUT = re.compile(r"\d?>&\d|&?\d?>>? ?(?:/dev/|/tmp/|/private/tmp/|\$TMPDIR)|< ?/dev/null")
_VARIABLE = re.compile(r"\$(?:\{(\w+)\}|(\w+))")
_LINE_END = re.compile(rb"(?<![\\\r])\r?\n")
_NESTED_SHELL = re.compile(
    r"(?:\S*/)?(?:ba|z)?sh -l?c"
    r"|(?P<powershell>(?i:(?:\S*/)?(?:powershell|pwsh)(?:\.exe)?(?: \S+)*? -c(?:ommand)?))"
)
_WINDOWS_SUFFIX = re.compile(r"(?i)\.(?:exe|cmd|bat)$")
_CMDLET = re.compile(r"[A-Z][a-zA-Z]+-[A-Z][a-zA-Z]+")
_MAX_DEPTH = 200
# The parser's scanner crashes on some high code points. It sees a letter for each such byte, and the
# words are then cut from the original.
_TO_ASCII = bytes(range(128)) + b"x" * 128


class Command(msgspec.Struct, eq=False, gc=False):
    """One command, with its words as they were written, quotes and all."""

    words: list[str]
    environment: list[str] = []  # NAME=value
    setup: str = ""  # such as `source .venv/bin/activate`
    directory: str = ""  # where an earlier `cd` went
    fed_by: str = ""  # the pipeline before it
    feeds: str = ""  # the pipeline after it, unless that only trims the output
    redirects: list[str] = []  # those that matter
    heredoc: str = ""
    assigns: str = ""  # the variable that takes its output
    in_background: bool = False
    hides_status: bool = False  # a pipe, `;` or `||` keeps its exit status from the agent

    def line(self) -> str:
        return " ".join(self.environment + self.words)


def unquote(word: str) -> str:
    return word[1:-1] if len(word) > 1 and word[0] in "\"'" and word[-1] == word[0] else word


def program_path(word: str) -> str:
    """A program's path as on POSIX: `".\\tools\\x.exe"` is `./tools/x`, and cmdlets are lower case."""
    path = _WINDOWS_SUFFIX.sub("", unquote(word).replace("\\", "/"))
    if path[1:2] == ":":  # installed on some drive
        return path.rpartition("/")[2]
    return path.lower() if _CMDLET.fullmatch(path) else path


def parse_commands(text: str, shell: str = "") -> list[Command]:
    """The commands in the order in which they run. Plumbing is folded into the command that it serves."""
    if shell == POWERSHELL:
        return _parse_powershell(text)
    source = text.encode(errors="replace")
    walk = _Walk(source)
    walk.visit(_PARSER.parse(source.translate(_TO_ASCII)).root_node, 0)
    return walk.chain.finish()


def is_well_formed(text: str) -> bool:
    return not _PARSER.parse(text.encode(errors="replace").translate(_TO_ASCII)).root_node.has_error


def _parse_powershell(text: str) -> list[Command]:
    chain = _Chain()
    for statement in statements_in(text):
        chain.connector = statement.connector
        chain.add(statement.words, statement.environment)
        if statement.words and chain.pipeline:
            chain.pipeline[-1].redirects += statement.redirects
            chain.pipeline[-1].assigns = statement.assigns
    return chain.finish()


class _Chain:
    """Takes commands, connectors and redirects as they are written, and keeps what they pass on."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.pipeline: list[Command] = []
        self.connector = ""
        self.directory = ""
        self._setup = ""

    def add(self, words: list[str], environment: list[str]) -> None:
        if self.connector not in ("|", "|&"):
            self.end_pipeline()
            if self.connector != "&&":
                for earlier in self.commands[-20:]:
                    earlier.hides_status = True
        self.connector = ""
        if words and not self._changes_state(words):
            self.pipeline.append(Command(words, environment, self._setup, self.directory))

    def redirect(self, text: str) -> None:
        if self.pipeline and not _DISCARDED_OUTPUT.match(text):
            self.pipeline[-1].redirects.append(text)

    def finish(self) -> list[Command]:
        self.end_pipeline()
        return self.commands

    def _changes_state(self, words: list[str]) -> bool:
        if words[0] in ("cd", "pushd"):
            target = unquote(words[1]) if len(words) > 1 else "~"
            start = "" if target.startswith("~") or target[1:2] == ":" else self.directory
            self.directory = "" if target == "-" else posixpath.normpath(posixpath.join(start, target))
        elif words[0] in ("source", ".", "eval") or words[:2] in (["nvm", "use"], ["conda", "activate"]):
            self._setup = " ".join(words)
        elif len(words) > 2 and (nested := _NESTED_SHELL.fullmatch(" ".join(words[:-1]))):
            for inner in parse_commands(unquote(words[-1]), POWERSHELL if nested["powershell"] else ""):
                inner.directory = inner.directory or self.directory
                self.commands.append(inner)
        else:
            return False
        return True

    def end_pipeline(self) -> None:
        pipeline, self.pipeline = self.pipeline, []
        if len(pipeline) < 2:
            self.commands += pipeline
            return
        place = next(
            (place for place, stage in enumerate(pipeline) if stage.words[0].lower() not in LOOKING), 0
        )
        main, after = pipeline[place], pipeline[place + 1 :]
        main.fed_by = " | ".join(stage.line() for stage in pipeline[:place])
        main.hides_status = bool(after)
        while after and after[-1].words[0].lower() in LOOKING and after[-1].words[0] not in ("jq", "yq"):
            if after[-1].redirects:
                break
            after.pop()
        main.feeds = " | ".join(" ".join([stage.line(), *stage.redirects]) for stage in after)
        self.commands.append(main)


class _Walk:
    """Flattens the syntax tree, whose nesting of lists, pipes and redirects differs from the shell's."""

    def __init__(self, source: bytes) -> None:
        self.chain = _Chain()
        self._source = source
        self._exported: list[str] = []
        self._values: dict[str, str] = {}

    def visit(self, node: Node, depth: int) -> None:
        kind, chain = node.type, self.chain
        if kind == "command":
            self._command(node)
        elif kind in _CONNECTORS:
            chain.connector = kind
            if kind == "&" and chain.pipeline:
                chain.pipeline[0].in_background = True
        elif kind == "file_redirect" or kind == "herestring_redirect":
            chain.redirect(self._text(node))
        elif kind == "heredoc_body":
            if chain.pipeline:
                chain.pipeline[0].heredoc = self._text(node)
        elif kind == "variable_assignment":
            self._assignment(node, depth)
        elif kind not in _SKIPPED and depth < _MAX_DEPTH:
            directory = chain.directory
            for child in node.children:
                self.visit(child, depth + 1)
            if kind == "subshell":
                chain.directory = directory

    def _text(self, node: Node) -> str:
        return self._source[node.start_byte : node.end_byte].decode(errors="replace")

    def _assignment(self, node: Node, depth: int) -> None:
        text = self._text(node)
        name, _, value = text.partition("=")
        if node.parent and self._text(node.parent).startswith("export "):
            self._exported.append(text)
        elif unquote(value).startswith("$(") and (inner := node.child_by_field_name("value")):
            self.chain.end_pipeline()
            before = len(self.chain.commands)
            for child in inner.children:
                self.visit(child, depth + 1)
            self.chain.end_pipeline()
            for command in self.chain.commands[before:]:
                command.assigns = name
        elif re.fullmatch(r"[\w./~@:+-]+", unquote(value)):
            self._values[name] = unquote(value)

    def _command(self, node: Node) -> None:
        words: list[str] = []
        environment = [*self._exported]
        end = node.start_byte
        for child in node.children:
            # After a long pipeline with a redirect, the grammar reads the next lines as more arguments.
            if _LINE_END.search(self._source, end, child.start_byte):
                self.chain.add(words, environment)
                words, environment = [], [*self._exported]
            text, end = self._text(child), child.end_byte
            if self._values and "$" in text and text[0] != "'":
                text = _VARIABLE.sub(lambda use: self._values.get(use[1] or use[2], use[0]), text)
            if not words and child.type == "variable_assignment":
                environment.append(text)
            elif text and not child.type.endswith("_redirect"):
                words.append(text)
        self.chain.add(words, environment)
