"""JSON and JSON Lines as they turn up: cut off, glued together, in other encodings, or enormous."""

import json
from collections.abc import Iterator
from typing import IO, Any

import msgspec

from thrice.text import printable
from thrice.workspace.files import decode_text

MAX_LINE_BYTES = 16 * 2**20
MAX_NESTING = 100


def parse_json(data: bytes) -> Any:
    """One JSON value. Raises ValueError, with the cause, for anything else."""
    try:
        if data.count(b"[") + data.count(b"{") <= MAX_NESTING:
            return msgspec.json.decode(data)
        value = msgspec.json.decode(data)
        _check_nesting(value)
    except (ValueError, RecursionError):
        values = salvage(data)
        if len(values) != 1:
            raise ValueError("it does not hold exactly one JSON value") from None
        return values[0]
    return value


def salvage(data: bytes) -> list[Any]:
    """The values on a line that the fast decoder refused: it allows no byte order mark, lone
    surrogate, other encoding or second value."""
    text = decode_text(data).lstrip("\ufeff\0").strip()
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    values = []
    try:
        while text:
            value, end = decoder.raw_decode(text)
            _check_nesting(value)
            values.append(_repaired(value))
            text = text[end:].lstrip()
    except RecursionError:
        raise ValueError(f"it nests more than {MAX_NESTING} deep") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON ({error.msg}, line {error.lineno})") from None
    return values


def split_lines(file: IO[bytes]) -> Iterator[tuple[bytes | None, int]]:
    """Each line with its length in bytes. A line over the limit is given as None, and never held whole."""
    while line := file.readline(MAX_LINE_BYTES):
        excess = skip_excess(line, file)
        yield (line, len(line)) if excess is None else (None, len(line) + excess)


def skip_excess(line: bytes, file: IO[bytes]) -> int | None:
    """Passes over the rest of a line that was cut at the limit, and counts it. None if it was not cut."""
    if len(line) < MAX_LINE_BYTES or line.endswith(b"\n"):
        return None
    excess = 0
    while line and not line.endswith(b"\n"):
        line = file.readline(2**20)
        excess += len(line)
    return excess


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        inner = (
            item.values() if isinstance(item, dict) else item for item in level if type(item) in (dict, list)
        )
        level = [child for children in inner for child in children if type(child) in (dict, list)]
        if not level:
            return
    raise ValueError(f"it nests more than {MAX_NESTING} deep")


def _repaired(value: Any) -> Any:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, list):
        return [_repaired(item) for item in value]
    if isinstance(value, dict):
        return {printable(key): _repaired(item) for key, item in value.items()}
    return value
