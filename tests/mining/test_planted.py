"""Routines of made-up tools, planted in noise."""

import random
import re

import pytest

from tests.mined import candidates_of, sessions

LOOKING = ["ls", "git status", "git diff", "cat README.md", "grep -n thing notes.txt"]


def word(rng):
    return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3))


def noise_maker(rng, size):
    commands = [f"{word(rng)} {word(rng)}" for _ in range(size)]

    def make_noise(session, amount):
        for _ in range(amount):
            roll = rng.random()
            if roll < 0.15:
                session.edit(f"src/{word(rng)}.py")
            else:
                session.run(rng.choice(LOOKING if roll < 0.45 else commands))

    return make_noise


def invent_routine(rng):
    """Steps as (template with {} for what varies, a maker of values)."""
    tool = word(rng)
    makers = [lambda: str(rng.randrange(10, 9999)), lambda: word(rng), lambda: f"conf/{word(rng)}.yml"]
    endings = [
        "",
        f" --{word(rng)}",
        f" --{word(rng)} {word(rng)}",
        f" --{word(rng)} {{}}",
        f" --{word(rng)}={{}}",
        " {}",
    ]
    return [
        (f"{rng.choice([tool, word(rng)])} {word(rng)}{rng.choice(endings)}", rng.choice(makers))
        for _ in range(rng.randint(2, 5))
    ]


def recovered(seed):
    rng = random.Random(seed)
    make_noise = noise_maker(rng, rng.choice([15, 40, 150]))
    routines = [(invent_routine(rng), rng.sample(range(24), rng.randint(3, 9))) for _ in range(4)]

    def build(session, index):
        for steps, chosen in routines:
            session.say(" ".join(word(rng) for _ in range(5)))
            make_noise(session, rng.randint(1, 6))
            for template, value in steps if index in chosen else []:
                session.run(template.format(value()) + rng.choice(["", " 2>&1 | tail -5"]))
                make_noise(session, rng.choice([0, 0, 1, 2]))

    found = [
        [re.sub(r"(?:conf/)?<[\w-]+>", "{}", step) for step in c.steps]
        for c in candidates_of(sessions(24, build), "routine")
    ]
    return [[template for template, _ in steps] in found for steps, _ in routines]


@pytest.mark.slow
def test_nine_in_ten_planted_routines_are_recovered_with_their_parameters():
    results = [hit for seed in range(25) for hit in recovered(seed)]
    assert sum(results) >= 0.9 * len(results), f"{sum(results)} of {len(results)}"


@pytest.mark.parametrize("size", [6, 15, 40, 150])
@pytest.mark.parametrize("seed", range(5))
def test_noise_alone_gives_no_routine(seed, size):
    rng = random.Random(seed)
    make_noise = noise_maker(rng, size)
    assert candidates_of(sessions(30, lambda session, _: make_noise(session, rng.randint(5, 40)))) == []
