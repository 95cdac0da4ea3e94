"""The library and its stand-in find the same cues."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from thrice.cues import cue_finder

_BYTES = st.sampled_from([b"a", b"b", b"\n", b"(", b"\0", b"\xed"])


@pytest.mark.parametrize("has_library", [True, False])
@given(st.sets(st.lists(_BYTES, min_size=1, max_size=3).map(b"".join), min_size=1), st.lists(_BYTES))
def test_every_occurrence_is_found(monkeypatch, has_library, cues, pieces):
    if not has_library:
        monkeypatch.setitem(sys.modules, "ahocorasick", None)
    data = b"".join(pieces)
    expected = [(end, cue) for end in range(len(data)) for cue in cues if data[: end + 1].endswith(cue)]
    assert sorted(cue_finder(cues)(data)) == sorted(expected)
