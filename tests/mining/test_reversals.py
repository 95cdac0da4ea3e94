import pytest

from thrice.identity.technologies import rivalry
from thrice.mining.reversals import Instructions


def standing(*texts):
    instructions = Instructions(texts, rivalry)
    return [instructions.what_stands(text) for text in texts]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Always npm, never pnpm", "Always pnpm, never npm"),
        ("Always use npm", "From now on use pnpm"),
        ("Never squash commits", "Always squash commits"),
        ("Use tabs not spaces", "Use spaces instead of tabs"),
        ("Team prefers REST over GraphQL", "We migrated from REST to GraphQL"),
        ("Use Redis for the queue", "Stop using Redis"),
        ("总是使用 npm，不要用 pnpm", "总是使用 pnpm，不要用 npm"),
    ],
)
def test_a_later_instruction_replaces_one_that_it_reverses(earlier, later):
    assert standing(earlier, later) == ["", later]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("Always run the tests before you push", "Never push to main"),
        ("Use Postgres for orders", "Never use Postgres for queues"),
        ("Always use npm", "Always use pytest"),
        ("I like Python", "I like Rust"),
        ("Always cache pages", "The cache is not warm"),
        ("Always use npm", "Should we never use npm?"),
        ("总是使用 npm", "不要用 npm 吗？"),
    ],
)
def test_other_instructions_stand_together(earlier, later):
    assert standing(earlier, later) == [earlier, later]


def test_only_the_reversed_sentence_goes_and_saying_it_again_brings_it_back():
    assert standing("Use npm. Write tests first.", "Never use npm")[0] == "Write tests first."
    assert standing("Use npm", "Never use npm", "Use npm") == ["Use npm", "", "Use npm"]
