"""Made-up instructions and skills, and what the audit says of them."""

SKILL = ".claude/skills/bake/SKILL.md"
WHEN = "Bakes the loaves. Use when the dough is ready."


def write_skill(repo, body="Bake.", *, name="bake", description=WHEN, more=""):
    text = f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}\n"
    return repo.write(f".claude/skills/{name}/SKILL.md", text)


def commit_at_the_start(repo):
    """Makes everything part of the first commit, so that every session counts against it."""
    repo.git("add", "-A")
    repo.git("commit", "-q", "--amend", "--no-edit")


def commit(repo, message="Change"):
    """Gives the commit's short hash."""
    repo.commit(message)
    return repo.git("rev-parse", "--short=7", "HEAD")


def history(repo, *versions):
    """Commits each of the mappings from path to text, where None deletes. Gives the last short hash."""
    for files in versions:
        for path, text in files.items():
            repo.write(path, text) if text is not None else (repo.path / path).unlink()
        latest = commit(repo)
    return latest


def findings(repo, *options):
    return repo.json("audit", *options)["findings"]


def places(repo, *options):
    return [(found["path"], found["line"], found["kind"]) for found in findings(repo, *options)]


def messages(repo):
    return [found["message"] for found in findings(repo)]
