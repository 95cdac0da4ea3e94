import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.history.support import assert_well_formed, one_line_commands, opt_in, read, reader_of
from thrice.history.readers import READERS
from thrice.history.source import Source

START = 1_780_650_000


def zsh_entry(time, command):
    data = command.encode().replace(b"\n", b"\\\n")
    escaped = b"".join(bytes([0x83, byte ^ 0x20] if 0x83 <= byte <= 0xA2 else [byte]) for byte in data)
    return b": %d:0;%s\n" % (time, escaped)


def fish_entry(time, command):
    escaped = command.replace("\\", "\\\\").replace("\n", "\\n")
    return f"- cmd: {escaped}\n  when: {time}\n  paths:\n    - a\n".encode()


WRITERS = {
    "zsh": zsh_entry,
    "fish": fish_entry,
    "bash": lambda time, command: f"#{time}\n{command}\n".encode(),
}


def saved(folder, content, name="history"):
    (folder / name).write_bytes(content)
    return folder / name


def commands(events):
    return [event.payload["command"] for event in events]


def test_zsh_history_joins_continued_lines_and_restores_escaped_bytes(tmp_path):
    typed = ["for f in a b\ndo make $f\ndone", "say 日本語 →"]
    content = b"".join(zsh_entry(START, command) for command in typed)
    assert b"\x83" in content
    assert commands(read(saved(tmp_path, content))) == typed


def test_fish_history_is_parsed_by_line_and_an_entry_is_one_run(tmp_path):
    typed = ["git commit -m 'fix: a # b'", "echo a\nb \\n"]
    assert commands(read(saved(tmp_path, b"".join(fish_entry(START, command) for command in typed)))) == typed


def test_bash_history_with_some_times_keeps_its_order(tmp_path):
    content = f"first\n#{START}\nsecond\nthird \\\n  more\n#{START + 60}\nfourth\r\n".encode()
    events = read(saved(tmp_path, content, ".bash_history"))
    assert commands(sorted(events, key=lambda event: event.ts)) == [
        "first",
        "second",
        "third \\\n  more",
        "fourth",
    ]
    assert len({event.session for event in events}) == 1
    assert all(event.payload["by_person"] and not event.cwd for event in events)


@pytest.mark.parametrize("name", ["notes.txt", "history", "build.sh", "bash_history.md", "crash_history"])
def test_other_text_is_not_taken_for_bash_history(tmp_path, name):
    assert reader_of(saved(tmp_path, b"make\nmake test\n", name)) is None


def test_shell_histories_are_read_only_after_opting_in(home):
    shells = [READERS[name] for name in ("bash", "zsh", "fish", "atuin")]
    assert not any(shell.default_places() for shell in shells)
    opt_in(home)
    assert all(shell.default_places() for shell in shells)


@pytest.mark.parametrize("shell", WRITERS)
def test_a_pause_starts_a_session_and_trimming_changes_no_id(tmp_path, shell):
    entries = [WRITERS[shell](START + offset, "make") for offset in (0, 5, 9000, 9005, 9005, 9010)]
    whole = read(saved(tmp_path, b"".join(entries)))
    assert [event.session == whole[0].session for event in whole] == [True] * 2 + [False] * 4
    assert len({event.id for event in whole}) == 6
    assert read(saved(tmp_path, b"".join(entries[1:])))[1:] == whole[2:]

    source = Source(saved(tmp_path, b"".join(entries[:5])))
    read(source)
    saved(tmp_path, b"".join(entries[3:]))
    assert read(source) == whole[5:]


def test_trimmed_history_without_times_gives_only_its_new_commands(tmp_path):
    lines = [b"make %d\n" % number for number in range(30)]
    source = Source(saved(tmp_path, b"".join(lines[:28]), ".bash_history"))
    assert len(read(source)) == 28
    saved(tmp_path, b"".join(lines[10:]), ".bash_history")
    assert commands(read(source)) == ["make 28", "make 29"]


@given(st.sampled_from(list(WRITERS)), st.lists(one_line_commands.map("{};".format), min_size=1))
def test_commands_come_back_as_typed(tmp_path, shell, typed):
    path = saved(tmp_path, b"".join(WRITERS[shell](START, command) for command in typed))
    assert (reader_of(path), commands(read(path))) == (shell, typed)


PIECES = [b"\n", b"\\", b"\x83", b"#", b": ", b":0;", b"- cmd: ", b"  when: ", b"99999999999", b"-1"]


@given(st.sampled_from(list(WRITERS)), st.lists(st.sampled_from(PIECES) | st.binary(max_size=4)))
def test_any_bytes_give_well_formed_events(tmp_path, shell, pieces):
    assert_well_formed(read(saved(tmp_path, b"".join(pieces)), shell))
