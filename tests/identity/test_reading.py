import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.sentences import score
from thrice.errors import UserError
from thrice.identity.language.mentions import read_mentions
from thrice.identity.language.phrases import CUE_WORDS, FRAMES
from thrice.identity.records import AVOIDS, Mention
from thrice.identity.vocabulary import Vocabulary, load_vocabulary, user_vocabulary_file
from thrice.workspace.files import write_atomic

SENTENCES = Path(__file__).with_name("sentences")


def read(text):
    return {"-" * (one.stance == AVOIDS) + one.name for one in read_mentions(text, load_vocabulary())}


def test_labelled_sentences_are_read_precisely():
    scores = [score(path) for path in SENTENCES.glob("*.txt")]
    right, wrong, missed = ([item for one in scores for item in one[place]] for place in range(3))
    assert len(right) > 1000
    assert len(right) / (len(right) + len(wrong)) >= 0.95, wrong
    assert len(right) / (len(right) + len(missed)) >= 0.85, missed


@pytest.mark.parametrize("example", FRAMES)
def test_each_frame_reads_its_example(example):
    expected = {"uses": {"Redux"}, "avoids": {"-Redux"}, "neither": set()}[FRAMES[example][0].rstrip("?")]
    assert read(example.replace("X", "Redux")) & {"Redux", "-Redux"} == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Never use Angular again", {"-Angular"}),
        ("let's go ahead", set()),
        ("React over Vue", {"React", "-Vue"}),
        ("FastAPI instead of Flask", {"FastAPI", "-Flask"}),
        ("We migrated from REST to GraphQL", {"-REST", "GraphQL"}),
        ("Jest -> Vitest", {"-Jest", "Vitest"}),
        ("Don’t use Redux", {"-Redux"}),
        ("Never drop TypeScript", set()),
        ("I loved Vue. Now I avoid Vue.", {"-Vue"}),
        ("Fix this:\n```\nimport Vue from 'vue'\n```", set()),
        ("Team prefers REST over GraphQL", {"REST", "-GraphQL"}),
        ("Our team prefers Svelte", {"Svelte"}),
        ("JWT tokens expire after 24h", {"JWT"}),
        ("Performance is critical here", {"Performance"}),
        ("Split user service into microservice", {"Microservices"}),
        ("Please keep Django out of this service", {"-Django"}),
        ("I prefer polars over pandas", {"polars", "-pandas"}),
        ("Dapper is the convention, so leave Entity Framework out of it", {"dapper", "-entity framework"}),
        ("Unity lost us with the runtime fee, so the studio is a Godot shop", {"-unity", "godot"}),
        ("InfluxDB couldn't keep up, hence our switch to TimescaleDB", {"-influxdb", "timescaledb"}),
        ("Schema changes always ship as Flyway migrations on this team", {"flyway"}),
        ("use pnpm here, npm mangles the workspace links", {"pnpm", "-npm"}),
        ("Google Analytics is off limits on any site of ours", {"-google analytics"}),
        ("Our backend is Django 5 sitting on top of PostgreSQL", {"Django", "PostgreSQL"}),
        ("Our policy forbids FTP for any transfer", {"-ftp"}),
        ("Conda? Not on my machine, thanks.", {"-Conda"}),
        ("ARGH", set()),
        ("AHHHHHHHHH yes that would be it", set()),
        ("commit please and push", set()),
        ("I'm working on ENT-98", set()),
        ("10:02 |TRCE| started", set()),
        ("DO NOT SHIP FOO YET", set()),
    ],
)
def test_stance(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Using React for the dashboard",
        "Built the API with React",
        "Working on the React dashboard",
        "Fixed a hydration bug in the React checkout",
        "React hooks are great",
        "Use React to stop the flicker errors",
        "Frontend: React",
        "Frontend is React",
    ],
)
def test_a_plain_statement_counts(text):
    assert read(text) == {"React"}


@pytest.mark.parametrize(
    "text",
    [
        "It crashes when using Redis",
        "The plugin doesn't work with Vite",
        "There is no Docker on this machine",
        "Everything passes except Playwright",
        "Stop Docker before running this",
        "Postgres must be running for these tests",
        "Since moving to Vite the order is off",
        "I think Airbnb dropped React Native",
        "That tool is built with Electron",
        "Back in 2015 we used Angular",
        "We almost picked Vue",
        "I'd love to use Rust",
        "I haven't used Kotlin",
        "Redis or Postgres",
        "I restarted nginx and Redis",
        "TODO: Docker",
        "Add Rust to my CV",
        "I like the Kotlin logo",
        "My brother-in-law swears by Laravel",
        "The Kaggle winner used CatBoost",
        "A modder on our forum prefers Squirrel",
        "Nginx reloads its configuration on SIGHUP",
        "Vite 5 requires Node 18 or newer",
    ],
)
def test_naming_a_term_shows_no_preference(text):
    assert read(text) == set()


@pytest.mark.parametrize("text", ["We use marguerite", "I never use holiday", "Stop using grandma"])
def test_a_plain_word_that_is_only_used_is_not_learned_as_a_name(text):
    assert read(text) == set()


def test_each_language_gets_its_own_purpose():
    for text in (
        "Python for backends, TypeScript for the UI",
        "Backend in Python and frontend in TypeScript",
    ):
        assert read_mentions(text, load_vocabulary()) == [
            Mention("Python", "uses", ("backends",)),
            Mention("TypeScript", "uses", ("front ends",)),
        ]


def test_every_name_in_the_vocabulary_can_be_recognised():
    vocabulary = load_vocabulary()
    for name, category, _ in vocabulary.terms.values():
        assert read(f"Our {name} product" if category == "terminology" else f"We prefer {name}.") == {name}


def test_a_person_can_add_replace_and_remove_terms():
    additions = """
Frameworks:
  front end:
    Qwik: [qwikjs, $qwik]
    React: ReactJS
terminology:
  domain:
    Brewing: wort, Maischegerät
names: Garden
remove: Vue, IPFS
"""
    write_atomic(user_vocabulary_file(), additions.replace("\n", "\r\n").encode("utf-16"))
    assert read("QwikJS over Angular") == {"Qwik", "-Angular"}
    assert read("Das Maischegerät läuft") == {"Brewing"}
    assert read("We use garden") == {"garden"}
    assert read("Vue pins to IPFS") == set()
    assert "*.tsx" in load_vocabulary().files and "React" not in load_vocabulary().files["*.tsx"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("colours: {a: {b: c}}", "unknown category"),
        ("frameworks: [Qwik]", "names and values"),
        ("frameworks: {a: [", "not valid YAML"),
        ("version: 2", "version 1"),
    ],
)
def test_a_broken_vocabulary_names_the_file_and_the_cause(text, cause):
    write_atomic(user_vocabulary_file(), text)
    with pytest.raises(UserError, match=f"vocabulary.yaml.*{cause}"):
        load_vocabulary()


PIECES = st.sampled_from([*sorted(CUE_WORDS), *",:./?-'İ\n"]) | st.sampled_from(
    ["Go", "React", "C++", "sessions", "JWT", "KYC", "Ruby on", "Rails", "Python", "for", "backends", "```"]
)


@given(st.lists(PIECES | st.text(max_size=5), max_size=30).map(" ".join))
def test_any_text_gives_each_known_term_at_most_once(text):
    names = [mention.name for mention in read_mentions(text, load_vocabulary())]
    assert len(names) == len(set(names))
    assert all(map(load_vocabulary().term, names))


KEYS = st.sampled_from(["frameworks", "purposes", "remove", "common", "ordinary", "~", "$", "/", "a b", "-"])


@given(
    st.recursive(
        KEYS | st.none() | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
    )
)
def test_any_vocabulary_file_is_usable_or_refused(value):
    try:
        vocabulary = Vocabulary({"mine": json.dumps({"frameworks": {"group": value}, "purposes": value})})
    except UserError as error:
        assert "mine" in error.message
    else:
        assert {one.name for one in read_mentions("a b - remove", vocabulary)} <= vocabulary.terms.keys()
