import os

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from thrice.workspace.files import decode_text, write_atomic


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r")))
@example("│\x1b[0m")
@example("日本語" * 2000)
def test_unicode_text_is_read_exactly(encoding, text):
    assert decode_text(f"a:{text}\r\n".encode(encoding)) == f"a:{text}\n"


@pytest.mark.parametrize("text", ["", "é", "café", "über", "é©€ é", "“5 €” – ¿qué?", "x" * 9000 + "é"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_short_western_text_is_read_exactly(encoding, text):
    assert decode_text(text.encode(encoding)) == text


@given(st.binary())
@example(b"\x81\xff")
@example(b"\xef\xbb\xbf\xe9")
def test_any_bytes_give_text(data):
    assert decode_text(data + b"\n" * 8).endswith(("\n", "\u0a0a"))


def test_a_failed_write_keeps_the_old_text_and_leaves_no_scratch(tmp_path, monkeypatch):
    def fail(_):
        raise OSError("No space left on device")

    kept = tmp_path / "kept"
    kept.write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError):
        write_atomic(kept, "new")
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(kept, "old")]
