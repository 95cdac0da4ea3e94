"""A new provenance file proves, and does not tell."""

import re

import pytest

from thrice.drafting.render import Renderer
from thrice.model.candidates import Candidate, Member, Plan
from thrice.workspace.provenance import read_provenance
from thrice.workspace.settings import Settings


def written(tmp_path, kind, summary, events=2):
    members = [
        Member(f"sha256:{n:012x}{0:020}", "2026-06-01T23:41:07.000Z", summary, f"id{n}", "one")
        for n in range(events)
    ]
    candidate = Candidate(cluster_id="c1", kind=kind, verb="grep", members=members, plan=Plan("Search"))
    candidate.first_seen = candidate.last_seen = members[0].ts
    path = tmp_path / "PROVENANCE.md"
    path.write_text(Renderer(tmp_path, Settings()).provenance(candidate))
    return path


@pytest.mark.parametrize("events", [2, 400])
def test_every_event_is_cited_with_no_quote_and_no_time_of_day(tmp_path, events):
    path = written(tmp_path, "expectation", "my sister is visiting", events)
    assert not re.search("sister|23:41", path.read_text())
    provenance = read_provenance(path)
    assert len({cited.event_hash for cited in provenance.citations}) == events
    assert provenance.facts["first_seen"] < "2026-06-01T23:41:07.000Z" < provenance.facts["last_seen"]


@pytest.mark.parametrize("kind", ["repeat", "update"])
def test_paths_and_arguments_that_only_the_summaries_hold_are_kept(tmp_path, kind):
    text = written(tmp_path, kind, "grep --count docs/glaze.md").read_text()
    assert "Paths: `docs/glaze.md`" in text and "`--count`" in text
