def strikes(repo, failure, fix, *options):
    return repo.json("trap", failure, "--fix", fix, *options)["strikes"]


def test_one_error_and_fix_in_other_words_is_a_second_strike(repo):
    fix = "set PYTHONPATH=src"
    assert strikes(repo, "ran the tests and got ModuleNotFoundError: No module named 'cart'", fix) == 1
    assert strikes(repo, "the docs build cannot find its theme", fix) == 1
    assert (
        strikes(repo, "ModuleNotFoundError: No module named 'cart' during tonight's deploy", fix + ".") == 2
    )


def test_a_class_is_needed_on_neither_call_but_keeps_traps_apart(repo):
    trap = ("端口被占用", "先停止容器")
    assert [strikes(repo, *trap, "--class", "port"), strikes(repo, *trap, "--class", "other")] == [1, 1]
    assert strikes(repo, *trap) == 2
