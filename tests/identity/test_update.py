import sqlite3
from contextlib import closing

from tests.identity.helpers import findings, store
from thrice.identity import preferences as identity
from thrice.identity.profiles import profile_file


def test_an_update_finds_what_remembering_found():
    store("Vue over React", 7, days=40, tags="preference")
    store("Python for backends", 5)
    before = {name: (one.label, one.pattern.evidence) for name, one in findings().items()}
    with closing(sqlite3.connect(profile_file("default"))) as db:
        db.executescript("DELETE FROM mentions; DELETE FROM daily_totals; DELETE FROM detail_totals")
    identity.update_identity("default")
    assert {name: (one.label, one.pattern.evidence) for name, one in findings().items()} == before
    assert before == {"Vue": ("Vue", 10.5), "-React": ("React", 10.5), "Python": ("Python for backends", 5)}
