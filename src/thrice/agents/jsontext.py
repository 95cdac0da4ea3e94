"""Edits JSON as text, so that the layout, order and comments of a person's settings survive."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = r"//[^\r\n]*|/\*[\s\S]*?\*/"
_COMMENTS = re.compile(f"({_STRING})|{_COMMENT}")
_TOKEN = re.compile(rf"{_STRING}|[{{}}\[\]]|[^\s,:{{}}\[\]\"]+")


class _Span(NamedTuple):
    key: str | None
    start: int  # of the key, if there is one
    opening: int
    end: int


class JsonText:
    """Raises ValueError for text that is not a JSON object, or a path through some other value."""

    def __init__(self, text: str, *, allow_comments: bool = False) -> None:
        self._allow_comments = allow_comments
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
        self._step = indented[0] if indented else "  "
        self._load(text)

    def get(self, path: Sequence[str]) -> Any:
        value: Any = self.values
        for depth, key in enumerate(path):
            if not isinstance(value, dict):
                raise ValueError(f"`{'.'.join(path[:depth])}` is not an object")
            if key not in value:
                return None
            if (value := value[key]) is None:
                raise ValueError(f"`{'.'.join(path[: depth + 1])}` is null")
        return value

    def add(self, path: Sequence[str], key: str | None, value: Any) -> None:
        """Adds a last member to the object at `path`, or with no key a last item to the list there."""
        container = self._find(path)
        members = self._members(container)
        margin = self._newline + self._step * (len(path) + 1)
        written = json.dumps(value, indent=self._step).replace("\n", margin)
        written = margin + (written if key is None else f"{json.dumps(key)}: {written}")
        if members:
            self._replace(members[-1].end, members[-1].end, "," + written)
        else:
            inside = container.opening + 1
            self._replace(inside, inside, written + self._newline + self._step * len(path))

    def remove(self, path: Sequence[str], which: str | int) -> None:
        """The reverse of `add`, for a member by its key or an item by its position."""
        members = self._members(self._find(path))
        keys = [member.key for member in members]
        index = which if isinstance(which, int) else len(keys) - 1 - keys[::-1].index(which)
        start, end = len(self.text[: members[index].start].rstrip()), members[index].end
        if self.text[start - 1] != self._plain[start - 1]:  # the line break that ends a comment must stay
            start = members[index].start
        if len(members) == 1:
            closing = self._newline + self._step * len(path)
            self._replace(start, end + len(closing) * self.text.startswith(closing, end), "")
        elif index:
            comma = self._plain.index(",", members[index - 1].end)
            self._replace(comma, end, self.text[comma + 1 : start])
        else:
            comma = self._plain.index(",", end)
            self._replace(start, comma + 1, self.text[end:comma])

    def _load(self, text: str) -> None:
        self.text = text
        # The same text, of the same length, with blanks for what a JSON parser would refuse.
        self._plain = re.sub("^\ufeff", " ", text)
        if self._allow_comments:
            self._plain = _COMMENTS.sub(lambda found: found[1] or re.sub(".", " ", found[0]), self._plain)
        try:
            self.values = json.loads(self._plain)
        except RecursionError:
            raise ValueError("it nests too deeply") from None
        if not isinstance(self.values, dict):
            raise ValueError("it does not hold a JSON object")

    def _replace(self, start: int, end: int, new: str) -> None:
        self._load(self.text[:start] + new + self.text[end:])

    def _find(self, path: Sequence[str]) -> _Span:
        opening = self._plain.index("{")
        span = _Span(None, opening, opening, len(self._plain))
        for key in path:
            span = {member.key: member for member in self._members(span)}[key]
        return span

    def _members(self, container: _Span) -> list[_Span]:
        is_object = self._plain[container.opening] == "{"
        members: list[_Span] = []
        position = container.opening + 1
        while (token := _TOKEN.search(self._plain, position)) and token[0] not in ("}", "]"):
            value = (_TOKEN.search(self._plain, token.end()) if is_object else None) or token
            position = json.JSONDecoder().raw_decode(self._plain, value.start())[1]
            members.append(
                _Span(json.loads(token[0]) if is_object else None, token.start(), value.start(), position)
            )
        return members
