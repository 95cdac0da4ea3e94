from tests.mined import candidates_of, days, sessions, strong_of

OPENINGS = ["round the prices", "hide empty shelves", "sort by flavour", "cache the menu", "log every refund"]


def after_work(asks, answer=lambda session, index: session):
    def build(session, index):
        session.say(OPENINGS[index]).edit(f"src/part{index}.py")
        answer(session.say(asks[index]), index)

    return build


def test_what_is_asked_again_after_the_work_is_a_rule_that_quotes_it():
    asks = ["did you taste the marzipan?", "ok, did you taste the marzipan?", "have you tasted the marzipan"]
    (found,) = strong_of(days(3, after_work(asks)))
    assert found.kind == "expectation"
    assert found.plan.rule.startswith(
        "Before you hand back a change, do what the user otherwise has to ask for"
    )
    assert '"did you taste the marzipan?"' in found.plan.rule


def test_within_one_day_it_is_only_a_lead():
    (found,) = candidates_of(sessions(3, after_work(["did you taste the marzipan?"] * 3)))
    assert found.lead


def test_a_rider_is_stated_as_what_the_agent_then_did():
    asks = ["commit and update the ledger", "update ledger, then commit", "commit, and update the ledger too"]
    (found,) = strong_of(days(3, after_work(asks, lambda s, i: s.edit("LEDGER.md"))), "expectation")
    assert found.plan.rule.startswith("Before you commit, update `LEDGER.md` without being asked.")


def test_a_word_that_becomes_a_flag():
    asks = ["commit it, with a signoff", "commit with signoff", "ok commit this with signoff please"]
    (found,) = strong_of(days(3, after_work(asks, lambda s, i: s.run(f"git commit --signoff -m x{i}"))))
    assert found.plan.rule.startswith("When you run `git commit`, pass `--signoff`")


def test_asking_for_tests_is_one_and_asking_to_fix_them_is_not():
    def answer(session, index):
        session.edit(f"tests/test_part{index}.py")

    asks = ["do we have a test for this?", "add a test", "is there no test for that?"]
    (found,) = strong_of(days(3, after_work(asks, answer)))
    assert "add or update its tests" in found.plan.rule
    assert strong_of(days(3, after_work(["fix the tests"] * 3, answer))) == []


def test_a_sentence_is_quoted_whole_with_its_negation():
    rider = "Don't whisk the batter twice, it collapses."
    (found,) = strong_of(days(3, lambda s, i: s.say(f"{OPENINGS[i]}. {rider}").edit(f"src/part{i}.py")))
    assert f'"{rider}"' in found.plan.rule and found.plan.rule.startswith("When you take on a request")


def test_the_sentences_of_a_template_are_one_finding():
    template = "- consult the pastry almanac\n- weigh ingredients in grams\n- announce oven temperatures"
    (found,) = candidates_of(days(4, lambda s, i: s.say(f"{OPENINGS[i]}\n{template}").edit(f"src/p{i}.py")))
    assert len(found.plan.quotes) == 3


def test_an_agent_is_never_told_to_publish_unasked():
    asks = ["did you deploy the marzipan?"] * 3
    found = candidates_of(
        days(3, after_work(asks, lambda s, i: s.run("zorp deploy marzipan"))), "expectation"
    )
    assert [candidate.lead for candidate in found] == [True]


def test_one_wish_in_different_words_is_a_lead_that_quotes_them():
    asks = [
        "simplify the loop",
        "remove the duplication",
        "drop the redundant branch",
        "make that less complex",
    ]
    (found,) = candidates_of(days(4, after_work(asks)))
    said = " ".join([found.plan.rule, *found.plan.observations])
    assert (found.kind, found.lead) == ("expectation", True) and all(ask in said for ask in asks)


def test_an_agent_is_never_told_to_delete_unasked():
    def answer(session, _):
        session.run("git fetch --prune")

    assert strong_of(days(5, after_work(["sweep main and delete stale shelves"] * 5, answer))) == []


def test_a_lead_says_what_followed():
    (found,) = candidates_of(
        sessions(3, after_work(["did you taste it all?"] * 3, lambda s, _: s.run("zorp test"))), "expectation"
    )
    assert "What followed in 3 sessions: `zorp test`" in found.plan.observations


def test_a_wish_in_another_script_keeps_its_whole_sentence_and_gets_a_name():
    (found,) = strong_of(days(4, after_work(["整理一下，跟我討論烤箱溫度"] * 4)))
    assert found.plan.title == "整理一下，跟我討論烤箱溫度"
    assert found.suggested_skill_name == "before-you-hand-back-a-change"


def test_a_wish_that_is_said_by_itself_gets_no_occasion_that_the_history_does_not_show():
    def build(session, index):
        session.say(OPENINGS[index]).edit(f"src/part{index}.py").say("what do you make of it?")
        session.say("use the marzipan ledger")

    (found,) = strong_of(days(4, build), "expectation")
    assert found.plan.rule.startswith("Wherever it applies, ")


def test_a_rider_on_one_kind_of_request_names_that_request():
    openings = ["What next?", "what next?", "So what next?", "The cart is slow."]

    (found,) = strong_of(days(4, lambda s, index: s.say(f"{openings[index]} Ask the marzipan oracle")))
    assert found.plan.rule.startswith('When the user says something like "What next?", ')
