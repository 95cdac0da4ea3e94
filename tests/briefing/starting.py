import json
import subprocess

from thrice.agents.launch import hook_words


def start_session(repo):
    """What the real hook prints."""
    payload = json.dumps({"cwd": str(repo.path)})
    printed = subprocess.run([*hook_words(), "start"], input=payload, capture_output=True, text=True).stdout
    return json.loads(printed) if printed else None


def briefing_of(repo):
    output = start_session(repo)
    return output["hookSpecificOutput"]["additionalContext"] if output else ""
