import subprocess

import pytest

from tests.mined import PROJECT, candidates_of, running, sessions, text_of


def release(session, index):
    asks = ["cut a release please", "ok, cut a release", "cut a release for the Quimby launch"]
    session.say(asks[index]).run("ls")
    session.run(
        f"cd {PROJECT}/api && zorp pack --profile prod 2>&1 | tail", f"built pkg-{index}7", "Pack the API"
    )
    if index:
        session.fail(f"zorp publish pkg-{index}7 --to main", "unknown flag: --to")
    session.run(f'zorp publish pkg-{index}7 --notes "Fix `bug` {index}"', "", "Publish the package")
    session.run(f"rm -rf {PROJECT}/api/dist && ./bin/announce v1.{index}.0 {PROJECT}/docs/news.md")


def test_a_whole_draft(snapshot):
    text = text_of(candidates_of(sessions(3, release), "routine")[0])
    assert [line for line in text.splitlines() if "provenance_sha256" not in line] == snapshot


def test_what_varied_is_a_parameter_with_an_example_and_its_source():
    found = candidates_of(sessions(3, release), "routine")[0]
    assert found.steps[0] == "(cd api && zorp pack --profile prod)"
    assert found.steps[-1] == "./bin/announce <version> docs/news.md"
    assert (found.plan.parameters[0].example, found.plan.parameters[0].source) == ("pkg-27", "step 1")
    assert "Quimby" not in text_of(found) + "".join(member.payload_summary for member in found.members)


@pytest.mark.parametrize(
    ("command", "template"),
    [
        ("gh pr merge 7{n} --squash", "gh pr merge <pr> --squash"),
        ("gh pr merge 77 --squash", "gh pr merge <pr> --squash"),
        (
            "curl -X POST https://ci.example/jobs/{n}/retry",
            "curl -X POST https://ci.example/jobs/<job-id>/retry",
        ),
        ("MODE=fast RUN=a{n} zorp ship", "MODE=fast RUN=<run> zorp ship"),
        ("D=out/site && timeout 90 zorp ship $D", "zorp ship out/site"),
        ("source .venv/bin/activate && zorp ship", "source .venv/bin/activate && zorp ship"),
        ("zorp ship a/f{n}.go b/g{n}.go", "zorp ship <files>"),
        ("zorp dump --all > backups/db{n}.sql", "zorp dump --all > <file>"),
        ("zorp dump | gzip > /tmp/x.gz", "zorp dump | gzip"),
        (r'zorp post -d "{\"to\":\"u{n}\"}"', r'zorp post -d "{\"to\":\"<to>\"}"'),
        ("psql app <<'SQL'\nvacuum;\nSQL", "psql app <<'EOF'\nvacuum;\nEOF"),
        ('zorp ship -m "it\'s {n} (really)"', 'zorp ship -m "<message>"'),
    ],
)
def test_templates_pass_bash_once_filled_in(command, template):
    (found,) = candidates_of(running(3, "make bake", command), "routine")
    assert found.steps[1] == template
    for parameter in found.plan.parameters:
        template = template.replace(f"<{parameter.name}>", parameter.example)
    assert subprocess.run(["bash", "-n"], input=template, text=True).returncode == 0


def test_one_value_keeps_one_name_across_steps():
    (found,) = candidates_of(running(3, "zorp pack --tag r{n}", "zorp ship r{n} --zone z{n}"))
    assert found.steps == ["zorp pack --tag <tag>", "zorp ship <tag> --zone <zone>"]


def test_a_fixer_that_mends_a_check_goes_under_watch_out():
    def build(session, _):
        session.run("npm run build").fail("npm run lint", "3 problems").run("npm run lint:fix").run(
            "npm run lint"
        )

    (found,) = candidates_of(sessions(3, build))
    assert found.steps == ["npm run build", "npm run lint"]
    assert found.plan.warnings == ["If step 2 fails, run `npm run lint:fix` and try again."]


def test_safety_names_each_step_that_publishes_deletes_or_forces():
    (found,) = candidates_of(
        running(3, "zorp pack", "zorp cache purge", "git push --force-with-lease", "zorp ship")
    )
    safety = " ".join(found.plan.safety)
    assert "Steps 3 (`git push`) and 4 (`zorp ship`) publish" in safety
    assert "Step 2 (`zorp cache purge`) deletes" in safety
    assert "Step 3 (`git push`) cannot be undone" in safety


def test_denying_warnings_is_no_risk():
    (found,) = candidates_of(running(3, "cargo fmt", "cargo clippy -- -D warnings"))
    assert found.plan.safety == []


def test_a_parameter_is_recognised_inside_other_text():
    commands = ["git tag -a v1.{n}.0 -m 'Release v1.{n}.0'", "gh release create v1.{n}.0"]
    (found,) = candidates_of(running(3, *commands))
    assert found.steps == [command.replace("v1.{n}.0", "<version>") for command in commands]
    assert found.suggested_skill_name == "publish-release"


def test_a_server_stays_in_the_background():
    (found,) = candidates_of(running(3, "nohup zorp serve > /tmp/log 2>&1 &", "zorp seed"))
    assert found.steps == ["zorp serve &", "zorp seed"]


def test_with_no_descriptions_the_persons_verb_names_the_skill():
    def build(session, index):
        session.say(f"Deploy {['auth', 'cart', 'mail'][index]}").run("zorp wibble").run("zorp wobble")

    assert candidates_of(sessions(3, build))[0].suggested_skill_name == "deploy-with-zorp"
