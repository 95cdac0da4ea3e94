"""The commands that /review-skill gives an agent do what it says."""

import re
import shlex

from tests.polishing.work import skill_text
from tests.support import ROOT

SKILL = (ROOT / "skills/review-skill/SKILL.md").read_text(encoding="utf-8")


def test_this_drafts_from_the_running_session_and_the_agent_can_rewrite_it(repo):
    repo.session(5).say("tidy the parser").run("./tools/tidy --all").save()
    session = repo.session(0.2).say("ship it to staging").run("./tools/bundle --target staging")
    session.run("./tools/verify --strict").run("shipctl deploy --env staging")
    command = re.search(r'(?m)^ *\| "this".*?`(thrice [^`]+)`', SKILL)[1]
    session.say("/review-skill this").run(command).save()

    (draft,) = repo.json(*shlex.split(command)[1:])["drafts"]
    text = repo.read(draft["file"])
    assert "./tools/verify --strict" in text and "tidy" not in text and command not in text
    assert "shipctl deploy --env staging" in repo.thrice("evidence", draft["name"]).stdout
    repo.thrice("polish", draft["name"], "--from", repo.write("../new.md", skill_text()))
    repo.thrice("approve", "ship-to-staging")
    assert "written_by: agent" in repo.read("skills/ship-to-staging/SKILL.md")
