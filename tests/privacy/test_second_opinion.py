import base64
import random
import string

import pytest

from thrice.privacy.names import name_pattern, names_among, own_names
from thrice.privacy.second_opinion import suspects_in


def suspects(text):
    return [text[start:end] for start, end in suspects_in(text)]


@pytest.mark.parametrize("signs", ["", "+/", "-_"])
@pytest.mark.parametrize("before", ["zorp ship ", "first\\n", "to%3D", "https://host/in/"])
def test_nine_in_ten_random_values_are_found_with_no_telling_name(signs, before):
    chance = random.Random(1)
    values = ["".join(chance.choices(string.ascii_letters + string.digits + signs, k=40)) for _ in range(200)]
    assert sum(bool(suspects(f"{before}{value} now")) for value in values) >= (160 if "/" in signs else 180)


@pytest.mark.parametrize(
    "value",
    ["3f9c1a7e52d08b46" * 2, "Tr0ub4dor!x", base64.b64encode(b"deploy:marlinfin2").decode().rstrip("=")],
)
def test_a_telling_word_makes_less_enough(value):
    assert suspects(f"use the key {value} for it") == [value]


@pytest.mark.parametrize(
    "text",
    [
        "git show 3f9c1a7e52d08b463f9c1a7e52d08b463f9c1a7e # 123e4567-e89b-12d3-a456-426614174000",
        "- `sha256:03784cfc6efeb6c4c27fde9a421b591e` id `0dd1fcacba4d5138` at 2026-05-19 `gh auth`",
        "cargo build --target x86_64-unknown-linux-gnu; rg GitHubRepoAPIBaseURL TestOAuth2TokenRefreshV3",
        "cat /var/folders/zq/8k2m4n6p1r3t5v7x9z0b2d4f0000gn/T/out src/components/UserProfileV2/Index",
        "--deployment-id Ab3dE6gH9jK2mN5pQ8sT1vW4 toolu_01Ab3dE6gH9jK2mN5pQ8sT1v",
        "sha512-Ab3dE6gH9jK2mN5pQ8sT1vW4",
        "gh api graphql -F thread=IC_kwDOAb3dE6gH9jK2mN5pQ8",
        "git switch fix/auth-token-refresh-2 && npm i @scope/login@1.2.3",
    ],
)
def test_hashes_ids_paths_and_identifiers_are_no_suspects(text):
    assert suspects(text) == []


def test_names_are_found_as_words_and_impersonal_accounts_are_not_names(monkeypatch):
    monkeypatch.setenv("USER", "mkowal")
    pattern = name_pattern(own_names(["Marta Kowal", "root", "dev@corp.example"]))
    text = r"Marta's /srv/mkowal/x deployMarta smartables root dev\nmarta"
    assert pattern.findall(text) == ["Marta's", "mkowal", "Marta", "marta"]
    assert names_among(["Priya Nair", "dependabot[bot]", "GitHub Actions", "Claude"]) == {
        "Priya",
        "Priya Nair",
    }
