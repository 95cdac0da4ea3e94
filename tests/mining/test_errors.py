import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thrice.mining.steps import errors

ASCII = st.characters(max_codepoint=127)


@pytest.mark.parametrize("name", ["COMPLAINT", "FAILURE", "MISUSE", "MISSING", "BLIP"])
@settings(max_examples=100, deadline=None, derandomize=True)
@given(data=st.data())
def test_every_match_holds_a_cue(name, data):
    cued = getattr(errors, name)
    match = data.draw(st.from_regex(re.compile(cued.pattern), alphabet=ASCII))
    assert any(cue in match.lower() for cue in cued.cues)


def test_a_lifecycle_failure_needs_no_other_cue():
    assert errors.FAILURE.search(" ELIFECYCLE  Exit 1")


def test_each_matching_line_is_given_once_and_whole():
    output = "é fine\nerror: één failed\nan error that is not one\n\n3 failed"
    assert list(errors.FAILURE.lines_in(output)) == ["error: één failed", "3 failed"]
