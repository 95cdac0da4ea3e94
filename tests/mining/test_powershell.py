import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.history import test_codex as codex
from tests.history.support import stored, write_lines
from tests.support import Session
from thrice.mining.steps.reader import StepReader
from thrice.mining.steps.roles import Role
from thrice.text.shell import parse_commands


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        ('Get-Content a.txt | Select-String x; Test-Path b; $n = 3; "done $n"', []),
        (".\\tools\\x.exe --all 2>&1 | Select-Object -Last 4", ["tools/x"]),
        ('& "C:\\Program Files\\Zorp\\zorp.exe" --all', ["zorp"]),
        ("Set-Location D:\\app\\web; npm test && git push", ["npm test", "git push"]),
        ("$t = Measure-Command { go build ./... }; if ($?) { go test `\n  ./... }", ["go build", "go test"]),
        ("git commit -m @'\nfix; make clean\n'@ # make more", ["git commit"]),
    ],
)
def test_programs_are_steps_and_reads_are_not(tmp_path, command, keys):
    claude = Session("D:\\app").call("PowerShell", {"command": command}).save(tmp_path)
    call = codex.call("a", "shell", command=["powershell.exe", "-NoProfile", "-Command", command])
    for path in (claude, write_lines(tmp_path / "rollout.jsonl", [codex.meta(), call])):
        [event] = stored(path)
        assert event.payload["shell"] == "powershell"
        assert [step.key for step in StepReader([event]).steps if step.role is not Role.LOOKING] == keys


def test_folders_variables_and_redirects_go_with_the_command():
    [command] = parse_commands("cd web\\ui; $env:CI = '1'; $out = zorp up *> $null > log.txt", "powershell")
    assert (command.directory, command.line(), command.assigns) == ("web/ui", "CI='1' zorp up", "out")
    assert command.redirects == ["> log.txt"]


def test_powershell_that_bash_starts_is_read_too():
    commands = parse_commands("pwsh -NoProfile -Command 'zorp up; zorp down'")
    assert [command.line() for command in commands] == ["zorp up", "zorp down"]


@given(st.lists(st.sampled_from([*"(){}'\"`|&;>$=@# \n", "if", "x", "cd", "$a", "@'\n"])).map("".join))
def test_any_text_gives_commands_with_words(text):
    assert all(command.words for command in parse_commands(text, "powershell"))
