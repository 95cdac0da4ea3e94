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
    assert (found.facts.parameters[0].example, found.facts.parameters[0].source) == ("pkg-27", "step 1")
    assert "Quimby" not in text_of(found) + "".join(member.payload_summary for member in found.members)


@pytest.mark.parametrize(
    ("command", "template"),
    [
        ("gh pr merge 7{n} --squash", "gh pr merge <number> --squash"),
        (
            "curl -X POST https://ci.example/jobs/{n}/retry",
            "curl -X POST https://ci.example/jobs/<jobs>/retry",
        ),
        ("MODE=fast RUN=a{n} zorp ship", "MODE=fast RUN=<run> zorp ship"),
        ("D=out/site && timeout 90 zorp ship $D", "zorp ship out/site"),
        ("source .venv/bin/activate && zorp ship", "source .venv/bin/activate && zorp ship"),
        ("zorp ship a/f{n}.go --zone=z{n}", "zorp ship a/<path> --zone=<zone>"),
        ("zorp dump --all > backups/db{n}.sql", "zorp dump --all > backups/<path>"),
        ("zorp dump | gzip > /tmp/x.gz", "zorp dump | gzip"),
        ('zorp ship -m "it\'s {n} (really)"', 'zorp ship -m "<message>"'),
    ],
)
def test_templates_pass_bash_once_filled_in(command, template):
    (found,) = candidates_of(running(3, "make bake", command), "routine")
    assert found.steps[1] == template
    for parameter in found.facts.parameters:
        template = template.replace(f"<{parameter.name}>", parameter.example)
    assert subprocess.run(["bash", "-n"], input=template, text=True).returncode == 0


def test_one_value_keeps_one_name_across_steps():
    (found,) = candidates_of(running(3, "zorp pack --tag r{n}", "zorp ship r{n} --zone z{n}"))
    assert found.steps == ["zorp pack --tag <tag>", "zorp ship <tag> --zone <zone>"]


def test_safety_names_each_step_that_publishes_deletes_or_forces():
    (found,) = candidates_of(
        running(3, "zorp pack", "zorp cache purge", "git push --force-with-lease", "zorp ship")
    )
    safety = text_of(found)
    assert "Steps 3 (`git push`) and 4 (`zorp ship`) publish" in safety
    assert "Step 2 (`zorp cache purge`) deletes" in safety
    assert "Step 3 (`git push`) cannot be undone" in safety


def test_denying_warnings_is_no_risk():
    (found,) = candidates_of(running(3, "make tidy", "make lint -- -D warnings"))
    assert "No step is known" in text_of(found)


def test_a_server_stays_in_the_background():
    (found,) = candidates_of(running(3, "nohup zorp serve > /tmp/log 2>&1 &", "zorp seed"))
    assert found.steps == ["zorp serve &", "zorp seed"]


def test_a_routine_names_a_task_as_it_was_run():
    (found,) = candidates_of(running(3, "zorp pack --all", "npm run ship:eu"), "routine")
    assert "`npm run ship:eu`" in text_of(found) and "`npm run ship`" not in text_of(found)
