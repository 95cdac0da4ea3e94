"""Runs every check on a model's draft. A new check is one more line of `Checker.problems`."""

from collections.abc import Iterator
from functools import cached_property

from thrice.model.candidates import UPDATE, WATCH, WRITTEN_RULE, WRITTEN_SKILL
from thrice.project.told import Told
from thrice.reading.checks.evidence import Cited, citation_problems, repeat_problems
from thrice.reading.checks.form import form_problems, hidden_problems, line_problems, update_problems
from thrice.reading.checks.grounds import Grounds
from thrice.reading.checks.records import Records
from thrice.reading.checks.sources import source_problems
from thrice.reading.checks.watch import watch_problems
from thrice.reading.history import History
from thrice.reading.reply import Written, composed
from thrice.text import slug
from thrice.workspace.git import Git


class Checker:
    def __init__(self, history: History, also: str = "") -> None:
        """`also` is more text that counts as evidence."""
        self._history, self._also = history, also
        documents = [also, *(one.text for one in (*history.instructions, *history.skills))]
        documents += [f"/{one.name}" for one in history.skills]
        self.grounds = Grounds(history.workspace, history.work, documents)
        self.records = Records(history.work)

    def cited(self, written: Written) -> Cited:
        """Also gives an update the path of its file itself, where it names a link to that."""
        if written.kind in (UPDATE, WATCH):
            written.path = self._real_path(written.path)
        return Cited.by(written, self._history.by_id, self._history.work.reader.vocabulary)

    def problems(self, cited: Cited) -> list[str]:
        """Why it is refused, as sentences that the model can act on."""
        written, history = cited.written, self._history
        if unreadable := self.unreadable(written):
            return unreadable
        settled = [one for one in history.settled if (one.kind == WATCH) == (written.kind == WATCH)]
        if written.kind == WATCH:
            lines = self._tracked([*history.instructions, *history.guides])
            problems = [*line_problems(written, lines), *repeat_problems(cited, settled)]
            return problems or self.watch_problems(cited)
        return list(
            dict.fromkeys(
                [
                    *citation_problems(cited, was_asked_for=history.request.is_narrow),
                    *source_problems(written, cited.sources, history.workspace),
                    *repeat_problems(cited, settled),
                    *(
                        update_problems(written, self._targets)
                        if written.kind == UPDATE
                        else self._said(written)
                    ),
                    *self.grounds.problems([*written.prose, *written.triggers], written.commands),
                    *self.records.problems(written, cited.errors),
                ]
            )
        )

    def watch_problems(self, cited: Cited) -> list[str]:
        patterns = " ".join(cited.written.watch.as_metadata().values())
        if self._history.redact(patterns) != patterns or not patterns.isprintable():
            return ["It holds private text, or an invisible character."]
        return watch_problems(cited, self._history.work)

    def unreadable(self, written: Written) -> list[str]:
        """Problems that are given alone, since the other messages quote the draft."""
        text, before = f"{written.name}\n{written.text}", f"{written.old}\n{self._also}"
        return [*form_problems(written)] or [*hidden_problems(text, before, self._history.redact)]

    def _said(self, written: Written) -> Iterator[str]:
        rule = " ".join(written.rule.lower().split()).rstrip(".")
        for name, text, *_ in self._history.instructions if written.kind == WRITTEN_RULE else ():
            if rule in " ".join(composed(text).lower().split()):
                yield f"{name} already says this."
        if written.kind == WRITTEN_SKILL and any(
            one.name == slug(written.name) for one in self._history.skills
        ):
            yield f"A skill named `{slug(written.name)}` exists. Write an update to it."

    @cached_property
    def _targets(self) -> dict[str, Told]:
        return self._tracked([*self._history.instructions, *self._history.skills])

    def _tracked(self, told: list[Told]) -> dict[str, Told]:
        files = {one.path: one for one in told if one.path}
        tracked = Git(self._history.workspace.root).tracked(*(f":(literal){path}" for path in files))
        return {path: files[path] for path in tracked if path in files}

    def _real_path(self, path: str) -> str:
        root = self._history.workspace.root.resolve()
        real = (root / path).resolve() if path.isprintable() and len(path) < 1000 else root
        return real.relative_to(root).as_posix() if real != root and real.is_relative_to(root) else path
