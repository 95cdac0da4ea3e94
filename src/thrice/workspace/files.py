"""Reads files as people save them, and writes so that a crash leaves the old content or the new."""

import json
import os
from pathlib import Path

import charset_normalizer

from thrice.errors import UserError

MAX_TEXT_BYTES = 64 * 2**20


def decode_exactly(data: bytes) -> tuple[str, str]:
    """Decodes what a person saved as UTF-8, UTF-16, UTF-32 or Windows-1252.

    Gives the text, with any byte order mark, and the encoding that turns it back into the same bytes.
    """
    # With no sample to score, the library takes the first encoding that fits. Its scores misread short files.
    encodings = [json.detect_encoding(data).removesuffix("-sig"), "cp1252", "latin_1"]
    found = charset_normalizer.from_bytes(
        data, steps=1, chunk_size=1, cp_isolation=encodings, preemptive_behaviour=False, threshold=99
    ).best()
    assert found is not None  # Latin-1 fits any bytes
    encoding = found.encoding
    if encoding in ("utf_16", "utf_32"):  # named with its order, a codec keeps that order
        encoding += "_le" if data.startswith(b"\xff") else "_be"
    return "\ufeff" * found.bom + str(found), encoding


def decode_text(data: bytes) -> str:
    """What a person saved, with LF line ends. Not for thrice's own stores: those are strict UTF-8."""
    return decode_exactly(data)[0].removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    """Reads a whole file that a person may have saved."""
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise UserError(f"{path} is over {MAX_TEXT_BYTES >> 20} MB.", hint="Split it, or move it away.")
    return decode_text(path.read_bytes())


def read_part(path: Path, start: int, size: int) -> bytes:
    with open(path, "rb", buffering=0) as file:
        file.seek(start)
        return file.read(size)


def read_optional(path: Path) -> str:
    """Like `read_text`, but a missing file is empty."""
    try:
        return read_text(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""


def read_if_possible(path: Path) -> str:
    """For a file that is only consulted, and so must not stop a command: one that cannot be read is empty."""
    try:
        return read_text(path)
    except (OSError, UserError):
        return ""


def write_atomic(path: Path, content: str | bytes) -> bool:
    """Replaces the file in one step, and says whether that changed it. Links and modes are kept."""
    data = content.encode() if isinstance(content, str) else content
    path = Path(os.path.realpath(path))
    if path.exists() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(scratch, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            scratch.chmod(path.stat().st_mode)
        os.replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
    return True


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
        except OSError:
            file.truncate(size)
            raise
