"""What the person is told when the disk is full."""

import shutil

import pytest

from thrice.cli import main
from thrice.workspace.git import Git, GitError


def test_git_running_out_of_space_is_not_taken_for_a_held_lock(repo, monkeypatch):
    printed = "fatal: sha1 file '.git/index.lock' write error. Out of diskspace"
    monkeypatch.setattr(Git, "attempt", lambda *_: (128, "", printed))
    with pytest.raises(GitError, match="Out of diskspace"):
        Git(repo.path).run("add", ".")


def test_a_failed_copy_of_a_folder_is_one_sentence(monkeypatch, capsys):
    def copy(*_, **__):
        raise shutil.Error([(name, "to", f"No space left on device: {name}") for name in "ab"])

    monkeypatch.setattr(main.cli, "main", copy)
    with pytest.raises(SystemExit):
        main.main([])
    assert capsys.readouterr().err.startswith("Error: No space left on device: a.\nFree some disk space")
