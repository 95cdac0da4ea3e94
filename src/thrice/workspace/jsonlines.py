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
        size = len(line)
        if size < MAX_LINE_BYTES or line.endswith(b"\n"):
            yield line, size
            continue
        while line and not line.endswith(b"\n"):
            line = file.readline(2**20)
            size += len(line)
        yield None, size


def line_blocks(file: IO[bytes], block_bytes: int) -> Iterator[tuple[bytes | None, int, int]]:
    """Like `split_lines`, but gives stretches of whole lines as data, start and end, to save copying them."""
    held: list[bytes] = []  # the start of a line
    size = 0
    while block := file.read(block_bytes):
        first, last = block.find(b"\n") + 1, block.rfind(b"\n") + 1
        if first:
            size += first
            yield b"".join([*held, block[:first]]) if size <= MAX_LINE_BYTES else None, 0, size
            yield block, first, last
            held, size = [], 0
        size += len(block) - last
        if size <= MAX_LINE_BYTES:
            held.append(block[last:])
    if size:
        yield b"".join(held) if size <= MAX_LINE_BYTES else None, 0, size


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
