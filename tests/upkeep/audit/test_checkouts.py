"""What a checkout does not show is said, and never reported as missing."""

import pytest

from tests.review.drafts import clone
from tests.upkeep.audit.auditing import history, messages, places

SCRIPT = "#!/bin/sh\necho kneading the dough\n"


@pytest.fixture
def origin(repo):
    files = {
        "scripts/knead.sh": SCRIPT,
        "src/oven.py": "class OldOven: ...\n",
        "src/tin.py": "TIN_SIZE = 2\n",
    }
    files |= {"package.json": "{}", "web/package.json": '{"scripts": {"serve": "true"}}'}
    guide = (
        "Run `scripts/knead.sh`.\nUse `OldOven`.\nMind `TIN_SIZE` in `src/tin.py`.\nRun `npm run serve`.\n"
    )
    renamed = {"scripts/knead.sh": None, "scripts/mix.sh": SCRIPT + "echo more\n", "src/oven.py": None}
    history(repo, files | {"AGENTS.md": guide}, renamed, {"later.txt": "Later.\n"})
    repo.git("config", "uploadpack.allowFilter", "true")
    assert repo.json("audit")["unchecked"] == []
    return repo


def test_a_shallow_clone_is_checked_as_far_as_it_goes(origin, tmp_path):
    copy = clone(origin, tmp_path / "copy", "--depth=1")
    assert places(copy) == []
    assert "shallow, so 2 names" in copy.thrice("audit", "--strict").stdout
    copy.git("fetch", "-q", "--deepen=2")
    assert messages(copy) == messages(origin) and len(messages(copy)) == 2
    assert copy.json("audit")["unchecked"] == [] and copy.git("status", "--porcelain") == ""


@pytest.mark.parametrize("options", [[], ["--filter=blob:none"]], ids=["whole", "partial"])
def test_a_sparse_checkout(origin, tmp_path, options):
    copy = clone(origin, tmp_path / "copy", "--sparse", *options)
    assert places(copy) == [("AGENTS.md", 1, "missing-file")]
    assert "no name in code was checked" in copy.json("audit")["unchecked"][0]


@pytest.mark.parametrize("is_in_reach", [True, False])
def test_a_partial_clone_loses_the_hint_and_fetches_nothing(origin, tmp_path, is_in_reach):
    copy = clone(origin, tmp_path / "copy", "--filter=blob:none")
    if not is_in_reach:
        copy.git("remote", "set-url", "origin", (tmp_path / "nowhere").as_uri())
    objects = copy.git("count-objects", "-v")
    (message,) = messages(copy)
    assert message.startswith("`scripts/knead.sh` was removed in ")
    assert "partial clone" in copy.thrice("audit").stdout
    assert "1 finding" in copy.thrice("status").stdout
    copy.thrice("draft")
    assert copy.git("count-objects", "-v") == objects


def test_a_clone_without_old_trees(origin, tmp_path):
    copy = clone(origin, tmp_path / "copy", "--filter=tree:0")
    assert places(copy) == [] and "partial clone" in copy.json("audit")["unchecked"][0]
