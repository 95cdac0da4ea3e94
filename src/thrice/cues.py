"""Finds many fixed strings in one pass, so that slow patterns run only on text that could match them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

Found = Iterator[tuple[int, bytes]]  # the place of a cue's last byte, and the cue


def cue_finder(cues: Iterable[bytes]) -> Callable[[bytes], Found]:
    """A function that finds every occurrence of each cue, overlapping ones too, from left to right."""
    try:
        from ahocorasick import Automaton  # type: ignore[import-not-found]
    except ImportError:  # it is installed only where it has a wheel
        return _pattern_finder(set(cues))
    automaton = Automaton()
    for cue in cues:
        automaton.add_word(cue.decode("latin-1"), cue)  # it takes text, and this keeps each byte's place
    automaton.make_automaton()
    return lambda data: automaton.iter(data.decode("latin-1"))


def _pattern_finder(cues: set[bytes]) -> Callable[[bytes], Found]:
    """The same in plain Python, and several times slower."""
    longest_here = re.compile(b"(?=(%s))" % _as_tree(cues))

    def find(data: bytes) -> Found:
        for match in longest_here.finditer(data):
            for size in range(1, len(match[1]) + 1):
                if match[1][:size] in cues:
                    yield match.start() + size - 1, match[1][:size]

    return find


def _as_tree(cues: set[bytes]) -> bytes:
    """A pattern in which cues share their beginnings, since `re` tries alternatives one by one."""
    endings = defaultdict(set)
    for cue in cues - {b""}:
        endings[cue[:1]].add(cue[1:])
    branches = b"|".join(re.escape(first) + _as_tree(rest) for first, rest in sorted(endings.items()))
    return branches and b"(?:%s)%s" % (branches, b"?" * (b"" in cues))
