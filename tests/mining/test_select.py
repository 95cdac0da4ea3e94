from tests.mined import candidates_of, days, running, sessions, strong_of


def value_of(made):
    return candidates_of(made)[0].value


def bake(session, _):
    session.run("make knead").run("make bake")


def test_evidence_over_days_counts_for_more_and_one_day_still_surfaces():
    assert value_of(days(4, bake)) > value_of(sessions(4, bake))
    assert len(strong_of(sessions(3, bake))) == 1


def test_a_habit_since_dropped_sinks():
    def build(session, index):
        session.run("make old").run("make older") if index < 5 else session.edit(f"p{index}.c")
        if index >= 25:
            bake(session, index)

    assert [found.steps[0] for found in candidates_of(days(30, build))] == ["make knead", "make old"]


def test_a_request_and_its_routine_are_one_finding():
    (found,) = candidates_of(days(4, lambda s, i: bake(s.say("prepare the sourdough"), i)))
    assert (found.suggested_skill_name, found.steps) == ("prepare-sourdough", ["make knead", "make bake"])


def test_a_trap_inside_a_routine_is_both_a_rule_and_a_warning():
    def build(session, _):
        session.run("make knead").fail("zorp bake --hot", "unknown flag: --hot").run("zorp bake")

    found = {candidate.kind: candidate for candidate in strong_of(days(3, build))}
    assert found["routine"].plan.warnings == [found["trap"].plan.rule]


def test_stock_checks_are_a_lead_and_the_projects_own_leave_them_out():
    assert strong_of(running(5, "go build ./...", "go test ./...")) == []
    (found,) = strong_of(running(5, "go build ./...", "go test ./...", "zorp run lint", "zorp run test"))
    assert found.steps == ["zorp run lint", "zorp run test"]


def test_a_lead_takes_no_place_but_is_listed_and_can_be_drafted(repo):
    for day in range(3):
        repo.session(24 * day + 1).fail("zorp ship --fast", "unknown flag: --fast").save()
    assert repo.json("scan")["candidates"] == []
    (lead,) = repo.json("candidates", "--all")["candidates"]
    assert lead["lead"] is True
    assert repo.json("draft")["drafts"] == []
    (draft,) = repo.json("draft", lead["cluster_id"])["drafts"]
    assert "unknown flag: --fast" in repo.read(f"{draft['path']}/SKILL.md")
