from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.mined import candidates_of, running
from thrice.mining.detectors.repeats import Signature, cluster_signatures, signature_of


def brute_force(signatures):
    groups = [{place} for place in range(len(signatures))]
    for (i, one), (j, other) in combinations(enumerate(signatures), 2):
        shared, union = one.qualifiers & other.qualifiers, one.qualifiers | other.qualifiers
        if one[:2] == other[:2] and 5 * len(shared) >= 4 * len(union):
            joined = groups[i] | groups[j]
            for place in joined:
                groups[place] = joined
    return sorted(map(list, {tuple(sorted(group)) for group in groups if len(group) >= 3}))


LETTERS = frozenset("abcdefghij")
QUALIFIERS = st.frozensets(st.sampled_from(sorted(LETTERS)), max_size=4).map(LETTERS.difference)
SMALL = st.frozensets(st.sampled_from("abcdef"), min_size=1)


@given(
    st.lists(
        st.builds(Signature, st.sampled_from("uv"), st.just("s"), QUALIFIERS | SMALL), min_size=8, max_size=50
    )
)
def test_clusters_are_those_of_brute_force(signatures):
    assert cluster_signatures(signatures) == brute_force(signatures)


def test_case_inflection_stop_words_and_literals_do_not_matter():
    one = signature_of("Deploying", "the Services", ['push build 12 to "eu west" with retries'])
    other = signature_of("deployed", "service", ["PUSH build 345 'us' retries"])
    assert one == other
    assert "push build <n>" in one.qualifiers


def test_short_text_gets_one_qualifier():
    assert signature_of("run", "x", ["lint"]).qualifiers == {"lint"}
    assert len(signature_of("run", "x", []).qualifiers) == 1


@pytest.mark.parametrize("is_refused", [False, True])
def test_a_command_that_the_person_last_refused_is_not_drafted(is_refused):
    made = running(3, "zorp install . --global --yes")
    if is_refused:
        refusal = "The user doesn't want to proceed with this tool use."
        made[-1].run("zorp install . --global --yes", refusal, failed=True)
    assert len(candidates_of(made, "repeat")) == (not is_refused)
