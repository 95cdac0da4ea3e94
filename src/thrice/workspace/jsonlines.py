"""Reads JSON and JSON Lines, which may be cut off, glued together, damaged or enormous."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import msgspec

from thrice.text import printable
from thrice.workspace.files import decode_text, read_part

MAX_LINE_BYTES = 16 * 2**20
MAX_NESTING = 100
_HEAD_BYTES = 4096
_ANY = msgspec.json.Decoder()


class Line(msgspec.Struct, gc=False):
    number: int
    start: int  # byte offsets in the file
    end: int
    data: bytes  # as in the file, with its line end; empty for a line over the limit
    values: list[Any]  # usually one; none if the line is blank or damaged; more if lines were glued together
    problem: str = ""  # why it is damaged

    @property
    def is_unfinished(self) -> bool:
        """Whether this is half a last line, which its writer may yet complete."""
        return bool(self.problem and self.data) and not self.data.endswith(b"\n")


def open_as_utf8(path: Path) -> IO[bytes]:
    """Opens a file that a person or another program may have written, for `read_lines`."""
    if needs_recoding(path):
        return io.BytesIO(decode_text(path.read_bytes()).encode())
    return open(path, "rb", buffering=2**18)


def needs_recoding(path: Path) -> bool:
    """Whether a file's lines end in something other than the byte for LF: it is UTF-16 or 32, or uses CR."""
    head = read_part(path, 0, _HEAD_BYTES)
    return not json.detect_encoding(head).startswith("utf-8") or (b"}\r{" in head and b"\n" not in head)


def read_lines(
    file: IO[bytes], shape: Any = Any, *, offset: int = 0, number: int = 0, foreign: bool = False
) -> Iterator[Line]:
    """Streams every line, damaged or not, with its values as `shape`: any type that msgspec decodes.

    To resume, pass the `end` and `number` of the last line read. Lines must be UTF-8, unless the file is
    `foreign`: written by a person or another program.
    """
    decoder = msgspec.json.Decoder(shape)
    if offset:
        file.seek(offset)
    for data, size in split_lines(file):
        values, problem = [], ""
        try:
            values = _values_on(data, decoder, foreign)
        except UnicodeDecodeError:
            problem = "it is not UTF-8"
        except ValueError as error:
            problem = str(error)
        number, offset = number + 1, offset + size
        yield Line(number, offset - size, offset, data or b"", values, problem)


def _values_on(data: bytes | None, decoder: "msgspec.json.Decoder[Any]", foreign: bool) -> list[Any]:
    if data is None:
        raise ValueError(f"it is over {MAX_LINE_BYTES >> 20} MB")
    try:
        value = decoder.decode(data)
    except (ValueError, RecursionError):
        values = parse_values(decode_text(data) if foreign else data.decode())
        return [decoder.decode(msgspec.json.encode(value)) for value in values]
    if type(value) in (dict, list) and data.count(b"[") + data.count(b"{") > MAX_NESTING:
        _check_nesting(value)
    return [value]


def parse_json(data: bytes) -> Any:
    """One JSON value. Raises ValueError, with the cause, for anything else."""
    values = _values_on(data, _ANY, foreign=True)
    if len(values) != 1:
        raise ValueError("it does not hold exactly one JSON value")
    return values[0]


def parse_values(text: str) -> list[Any]:
    """Every JSON value in a text, allowing what msgspec refuses: a byte order mark, a lone surrogate, NaN."""
    text = text.lstrip("\ufeff\0").strip()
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
