"""Reads files as people save them, and writes so that a crash leaves the old content or the new."""

import codecs
import os
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path

from thrice.errors import UserError

MAX_TEXT_BYTES = 64 * 2**20
_OPEN_AT_ONCE = 50
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def declared_encoding(head: bytes) -> str | None:
    """The encoding that a byte order mark, or the zero bytes of UTF-16, give away."""
    for mark, encoding in _BOMS:
        if head.startswith(mark):
            return encoding
    if len(head) >= 4 and head[0:4].count(0) == 2 and head[0:4:2].count(0) != 1:
        return "utf-16-be" if head[0] == 0 else "utf-16-le"
    return None


def decode_text(data: bytes) -> str:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, with any line ends, as text with LF."""
    encoding = declared_encoding(data)
    try:
        text = data.decode(encoding or "utf-8")
    except UnicodeDecodeError:
        text = data.decode(encoding or "cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise UserError(f"{path} is over {MAX_TEXT_BYTES >> 20} MB.", hint="Split it, or move it away.")
    return decode_text(path.read_bytes())


def read_part(path: Path, start: int, size: int) -> bytes:
    with open(path, "rb", buffering=0) as file:
        file.seek(start)
        return file.read(size)


def read_optional(path: Path) -> str:
    try:
        return read_text(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""


def write_atomic(path: Path, content: str | bytes) -> bool:
    """Replaces the file in one step, and says whether that changed it. Links and modes are kept."""
    return _replace_together([(path, content)])


def write_all(contents: Mapping[Path, str | bytes]) -> None:
    """`write_atomic` for each file, but they share their wait for the disk."""
    remaining = iter(contents.items())
    while group := list(islice(remaining, _OPEN_AT_ONCE)):
        _replace_together(group)


def _replace_together(contents: list[tuple[Path, str | bytes]]) -> bool:
    targets: dict[Path, Path] = {}
    try:
        with ExitStack() as stack:
            files = []
            for given, content in contents:
                data = content.encode() if isinstance(content, str) else content
                path = Path(os.path.realpath(given))
                if path.exists() and path.stat().st_size == len(data) and path.read_bytes() == data:
                    continue
                path.parent.mkdir(parents=True, exist_ok=True)
                scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
                targets[scratch] = path
                files.append(file := stack.enter_context(open(scratch, "wb")))
                file.write(data)
                file.flush()
                _start_writing(file.fileno(), 0)
            for file in files:
                os.fsync(file.fileno())
        for scratch, path in targets.items():
            if path.exists():
                scratch.chmod(path.stat().st_mode)
            os.replace(scratch, path)
    finally:
        for scratch in targets:
            scratch.unlink(missing_ok=True)
    return bool(targets)


def _start_writing(descriptor: int, start: int) -> None:
    """Linux takes this advice as a reason to write now, which leaves a later fsync little to wait for."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.posix_fadvise(descriptor, start, 0, os.POSIX_FADV_DONTNEED)


def append_lines(path: Path, lines: bytes, *, sync: bool = True) -> None:
    """Appends whole lines, or nothing. The caller holds the lock that guards the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "a+b", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        if size:
            file.seek(size - 1)
            if file.read(1) != b"\n":
                lines = b"\n" + lines
        try:
            remaining = memoryview(lines)
            while remaining:
                remaining = remaining[file.write(remaining) :]
            if sync:
                os.fsync(file.fileno())
            else:
                _start_writing(file.fileno(), size)
        except OSError:
            file.truncate(size)
            raise
