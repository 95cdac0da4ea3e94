import pytest

from thrice.workspace.files import write_all


def test_more_files_than_are_open_at_once_are_all_written(tmp_path):
    contents = {tmp_path / "new" / f"{number}.md": f"text {number}" for number in range(120)}
    write_all(contents)
    assert {path: path.read_text() for path in (tmp_path / "new").iterdir()} == contents


def test_a_failure_among_files_keeps_the_old_text_and_leaves_no_scratch(tmp_path):
    kept = tmp_path / "kept"
    kept.write_text("old")
    with pytest.raises(OSError):
        write_all({kept: "new", kept / "below-a-file": "text"})
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(kept, "old")]
