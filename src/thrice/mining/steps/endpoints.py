"""Tells calls to a web API apart by what they ask for, since they share a program."""

import re

from thrice.mining.knowledge import VALUE_FLAGS
from thrice.text.shell import unquote

_BODY_FLAGS = frozenset(("-F", "--field", "--raw-field", "-d", "--data", "--data-raw", "--json", "--input"))
_METHOD = re.compile(r"(?:-X ?|--method[ =]|--request )[\"']?([A-Za-z]+)")
_SEGMENT = re.compile(r"[A-Za-z][A-Za-z_-]*")
_MUTATION = re.compile(r"\bmutation\b[^{]*\{\s*(?:\w+\s*:\s*)?(\w+)")
_CONNECTION = re.compile(r"(\w+)\s*\(\s*(?:first|last)\s*:")
_FIELD = re.compile(r"\{\s*(\w+)")


def endpoint_of(arguments: list[str]) -> str:
    """Such as "GET comments", "POST replies" or "POST closeIssue"."""
    joined = " ".join(arguments)
    path = next(
        (
            unquote(word)
            for before, word in zip(["", *arguments], arguments, strict=False)
            if "://" in word
            or (word[0] != "-" and (before not in VALUE_FLAGS or before == "-f") and "/" in word)
        ),
        arguments[0] if arguments else "",
    )
    if "graphql" in path or arguments[:1] == ["graphql"]:
        if mutation := _MUTATION.search(joined):
            return f"POST {mutation[1]}"
        field = _CONNECTION.search(joined) or _FIELD.search(joined)
        return f"GET {field[1] if field else 'graphql'}"
    has_body = not _BODY_FLAGS.isdisjoint(arguments) or re.search(r"(?:^| )-f [\"']?\w+=", joined)
    method = chosen[1].upper() if (chosen := _METHOD.search(joined)) else "POST" if has_body else "GET"
    segments = [part for part in path.partition("?")[0].split("/") if _SEGMENT.fullmatch(part)]
    return f"{method} {segments[-1]}" if segments else method
