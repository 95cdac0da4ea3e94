from tests.mined import PROJECT, candidates_of, days, strong_of


def among_others(build, total=9):
    """Every other session does `build`; all of them also change something else."""

    def each(session, index):
        session.edit(f"lib/part{index}.c")
        if index % 2:
            build(session, index)

    return days(total, each)


def rules(build, total=9):
    return [found.plan.rule for found in strong_of(among_others(build, total), "companion")]


def test_a_file_with_its_generator_and_what_that_writes():
    def build(session, _):
        session.edit("menu.toml").run("zorp run gen:menu").run("git add menu.toml out/menu.json")

    assert rules(build) == [
        "After changing `menu.toml`, run `zorp run gen:menu`, and commit `out/menu.json` with it."
    ]


def test_a_generator_that_is_run_anyway_is_none():
    def build(session, index):
        (session.edit("menu.toml") if index % 3 == 0 else session.edit(f"d{index}/a.c")).run(
            "zorp run gen:menu"
        )

    assert strong_of(days(10, build), "companion") == []


def test_a_new_file_calls_for_a_generator():
    def build(session, index):
        path = f"{PROJECT}/pies/pie{index}.crust"
        session.call("Write", {"file_path": path, "content": "x"}, f"File created successfully at: {path}")
        session.run("traygen")

    (rule,) = rules(build)
    assert "`pies/`" in rule and rule.endswith("run `traygen`.")


def test_twins_are_one_rule():
    (rule,) = rules(lambda s, _: s.edit("words/en/menu.po").edit("words/fi/menu.po"))
    assert "words/en/menu.po" in rule and "words/fi/menu.po" in rule


def test_a_folder_with_a_changelog():
    made = days(5, lambda s, i: s.edit(f"src/part{i}.c").edit("CHANGES.md"))
    assert [found.plan.rule for found in strong_of(made, "companion")] == [
        "After changing code under `src/`, add an entry to `CHANGES.md`, in the same change."
    ]


def test_each_part_has_its_own_document():
    (rule,) = rules(lambda s, i: s.edit(f"rooms/r{i}/main.c").edit(f"rooms/r{i}/TERMS.md"))
    assert rule.startswith("After changing code under `rooms/`, update the `TERMS.md` of the part")


def test_two_source_files_are_a_lead_and_a_test_is_nothing():
    (found,) = candidates_of(among_others(lambda s, _: s.edit("a/oven.c").edit("b/timer.c"), 15), "companion")
    assert found.lead
    assert candidates_of(among_others(lambda s, _: s.edit("a/oven.c").edit("a/oven_test.c"), 15)) == []


def test_a_file_that_is_restored_though_never_edited():
    (rule,) = rules(lambda s, _: s.run("git checkout -- pantry.lock"))
    assert "run `git restore pantry.lock` before you commit" in rule
    assert rules(lambda s, _: s.edit("pantry.lock").run("git checkout -- pantry.lock")) == []


def test_a_source_file_that_was_often_changed_too_is_not_the_generators_input():
    assert rules(lambda session, _: session.edit("lib/oven.c").run("zorp run gen:menu")) == []
    assert len(rules(lambda session, _: session.edit("lib/schema.c").run("zorp run gen:menu"))) == 1


def test_a_lead_names_the_other_files_that_change_with_it():
    made = among_others(lambda session, _: session.edit("a/oven.c").edit("a/tray.c").edit("a/rack.c"), 14)
    found = candidates_of(made, "companion")[0]
    assert found.lead and all(
        name in found.plan.rule + found.plan.observations[0] for name in ("oven", "tray", "rack")
    )


def test_two_texts_that_change_together_are_only_a_lead():
    made = among_others(lambda session, _: session.edit("docs/OVEN.md").edit("docs/MENU.md"), 14)
    assert [found.lead for found in candidates_of(made, "companion")] == [True]


def test_a_changelog_follows_a_change_and_is_never_its_cause():
    (rule,) = rules(lambda session, _: session.edit("CHANGELOG.md").edit("oven.toml"), 14)
    assert rule == "After changing `oven.toml`, add an entry to `CHANGELOG.md`, in the same change."
