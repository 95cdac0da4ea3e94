"""Finds the entries that a rewind left behind, in clients that keep a session as a tree."""

from collections import defaultdict

ROOT = ""  # the parent of an entry that has none


class Tree:
    """A file's entries in the order written. A parent always comes before its children."""

    def __init__(self) -> None:
        self.parents: dict[str, str] = {}
        self.last = ROOT
        self._turns: dict[str, str] = {}  # an entry that the person sent -> the entry that it answers

    def add(self, entry: str, parent: str) -> None:
        if entry not in self.parents:  # resuming can write an entry again
            self.parents[entry], self.last = parent, entry

    def mark_turn(self, entry: str, after: str) -> None:
        self._turns.setdefault(entry, after)

    def off_the_last_path(self) -> set[str]:
        """Every entry that does not lead to the last one."""
        left, entry = dict(self.parents), self.last
        while entry in left:
            entry = left.pop(entry)
        return set(left) if self._is_linked() else set()

    def in_replaced_turns(self) -> set[str]:
        """Each turn in whose place another was sent, with all that came of it.

        A branch in which the person went on afterwards was not replaced: the session was open twice.
        """
        siblings = defaultdict(list)
        for turn, after in self._turns.items():
            siblings[after].append(turn)
        forks = [turns for turns in siblings.values() if len(turns) > 1]
        if not forks or not self._is_linked():
            return set()
        order = {turn: place for place, turn in enumerate(self._turns)}
        replaced: set[str] = set()
        for *earlier, latest in forks:
            for branch in map(self._branch_from, earlier):
                if all(order.get(entry, 0) < order[latest] for entry in branch):
                    replaced |= branch
        return replaced

    def _branch_from(self, start: str) -> set[str]:
        branch = {start}
        for entry, parent in self.parents.items():
            if parent in branch:
                branch.add(entry)
        return branch

    def _is_linked(self) -> bool:
        """False for a file whose writer fills in no real parents, where all entries look like siblings."""
        return any(parent in self.parents for parent in self.parents.values())
