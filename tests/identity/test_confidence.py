from math import log2

import pytest

from tests.identity.helpers import findings, pad_to, store
from thrice.identity.confidence import level
from thrice.identity.preferences import identity_text, read_identity, stated_memories


def test_ten_react_mentions_today_among_500_memories_give_55_percent():
    store("I prefer React", 10)
    pad_to(500)
    assert findings()["React"].confidence == pytest.approx(0.55, abs=0.001)
    assert "React (55%)" in identity_text(None)


def test_frequency_scoring_gives_react_90_percent_and_leaves_vue_out():
    store("Built it in React", 15, days=2)
    store("Built it in Vue", 3, days=2)
    store("Built it in Angular", 2, days=2)
    [reported] = read_identity("default", "frequency").confident(0)
    assert (reported.label, reported.confidence) == ("React", pytest.approx(0.9))
    assert read_identity("default", "frequency").confident(0.9) == [reported]
    assert findings("frequency")["Angular"].confidence == pytest.approx(0.1 * 1.2 * 0.5)


@pytest.mark.parametrize(
    ("name", "alpha", "beta"), [("Vue", 2, 3), ("TDD", 1, 4), ("Fintech", 2, 3), ("pytest", 1, 5)]
)
def test_priors(name, alpha, beta):
    store(f"We like {name}", 8, days=40)
    assert findings()[name].confidence == pytest.approx((alpha + 8) / (alpha + beta + 8 + log2(8)))


@pytest.mark.parametrize(
    ("days", "expected"), [(-3, 0.675), (7, 0.675), (18.5, 0.65), (30, 0.625), (180, 0.625), (181, 0.3125)]
)
def test_recency_fades_and_old_patterns_halve(days, expected):
    store("Vue", 8, days=days)
    assert findings()["Vue"].confidence == pytest.approx(expected)


def test_consistency_adds_at_most_three_points():
    for week in range(8):
        store("Vue", days=40 + 7 * week)
    assert findings()["Vue"].confidence == pytest.approx(0.625 + 0.03)


def test_confidence_is_capped():
    store("Vue", 400)
    assert findings()["Vue"].confidence == 0.95


def test_a_preference_or_team_standard_weighs_more():
    store("Vue")
    store("Svelte", tags="Preference")
    store("Django", tags=["ops", "Team Standard"])
    assert [findings()[name].pattern.evidence for name in ("Vue", "Svelte", "Django")] == [1, 1.5, 1.5]


def test_levels():
    levels = [level(confidence) for confidence in (0.81, 0.8, 0.6, 0.4, 0.3, 0.29)]
    assert levels == ["very strong", "strong", "strong", "moderate", "weak", "filtered"]


@pytest.mark.parametrize("latest", [0, 12, 25])
def test_monthly_shares_read_as_a_shift_while_react_still_leads(latest):
    for months, (react, vue) in enumerate([(55, 45), (75, 25), (85, 15), (90, 0)]):
        store("React work", react, days=latest + 30 * months)
        store("Vue work", vue, days=latest + 30 * months)
    text = identity_text(None)
    assert "shifting from React to Vue" in text
    assert "Frameworks: React (" in text


@pytest.mark.parametrize("weeks_since", [1, 2, 5, 9])
def test_one_week_of_javascript_does_not_displace_python(weeks_since):
    for week in range(4):
        store("Python work", 9, days=7 * (weeks_since + 1 + week))
        store("JavaScript work", 1, days=7 * (weeks_since + 1 + week))
    store("JavaScript work", 10, days=7 * weeks_since)
    for week in range(weeks_since):
        store("Python work", 9, days=7 * week)
    text = identity_text(None)
    assert "Languages: Python (" in text
    assert "shifting" not in text and "JavaScript" not in text
    assert findings()["JavaScript"].trend == "temporary"
    assert {one.text for one in stated_memories(None, everything=True)} == {"Python work"}


def test_a_language_that_is_new_or_stays_in_use_is_not_temporary():
    for week in range(2, 6):
        store("Python work", 9, days=7 * week)
    store("Rust work", 10, days=8)
    assert findings()["Rust"].trend == ""
    store("Python work", 5)
    store("Rust work", 5)
    assert findings()["Rust"].trend == ""


def test_the_later_word_decides_between_two_stances():
    store("Always npm, never pnpm", 3, days=2)
    store("Always pnpm, never npm")
    assert {name for name, one in findings().items() if not one.overruled} == {"pnpm", "-npm"}


def test_recent_evidence_weighs_more_among_rivals():
    store("React", 12, days=45)
    store("Svelte", 10, days=15)
    store("Vue", 9, days=1)
    assert list(findings()) == ["Vue", "Svelte", "React"]
    assert findings()["Vue"].share == pytest.approx(10.8 / (10.8 + 10 + 9.6))


def test_giving_something_up_overrules_earlier_use():
    store("Angular work", 30, days=3)
    assert "Angular" in identity_text(None)
    store("Never use Angular again")
    assert identity_text(None) == ""
    store("Avoid Angular", 7)
    assert "- Avoids: Angular (" in identity_text(None)
    assert "Frameworks" not in identity_text(None)


def test_labels_carry_purposes_and_domain_words():
    store("Python for backends", 3)
    store("KYC first", 3)
    store("KYC and AML", 2)
    store("AML needs reconciliation")
    assert findings()["Python"].label == "Python for backends"
    assert findings()["Fintech"].label == "Fintech (KYC, AML, reconciliation)"


def test_an_unknown_acronym_must_recur():
    store("Check the MRN first", 2)
    assert findings() == {}
    store("The MRN is unique")
    assert findings()["MRN"].pattern.category == "terminology"
