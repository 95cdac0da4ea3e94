"""A project's own ignore file for Docker or Hatch."""

import pytest

COPIES_ALL = "FROM scratch\nCOPY . /app\n"
PRIVATE = {"memory/patterns/PATTERNS.jsonl", "memory/sync/outbound/patterns", "skills/drafts/*/*"}


def commit(repo, files):
    for path, text in files.items():
        repo.write(path, text)
    repo.commit("Ours")


@pytest.mark.parametrize(
    ("name", "text", "ignore_file", "ignored"),
    [
        ("Dockerfile", COPIES_ALL, ".dockerignore", "node_modules"),
        ("Dockerfile", COPIES_ALL, ".dockerignore", "*\n!**/*.md\n"),
        ("Dockerfile", COPIES_ALL, ".dockerignore", "*\n!/memory\n!./skills/\n"),
        ("Dockerfile", COPIES_ALL, "Dockerfile.dockerignore", ".git\n"),
        ("Dockerfile.prod", 'COPY --chown=1 [".", "/app"]\n', ".dockerignore", ".git\n"),
        ("Containerfile", "COPY go.mod ./ /app/\n", ".containerignore", ".git\n"),
        ("docker/web.Dockerfile", "ADD skills/ /skills\n", ".dockerignore", ".git\n"),
        ("pyproject.toml", 'build-backend = "hatchling.build"\n', ".hgignore", "\\.orig$\n"),
    ],
)
def test_a_first_scan_adds_the_private_files_and_says_so_once(repo, name, text, ignore_file, ignored):
    commit(repo, {name: text, ignore_file: ignored})
    assert f"{ignore_file} now lists them" in repo.thrice("scan").stderr
    completed = repo.read(ignore_file)
    assert completed.startswith(ignored) and set(completed.removeprefix(ignored).splitlines()) >= PRIVATE
    assert repo.git("status", "--porcelain").split() == ["M", ignore_file]
    again = repo.thrice("init")
    assert (again.stderr, "!" in again.stdout, repo.read(ignore_file)) == ("", False, completed)


@pytest.mark.parametrize(
    ("dockerfile", "ignored"),
    [
        (COPIES_ALL, "*\n!src\n!*.md\n!skills/ship\n"),
        (COPIES_ALL, ".git\nmemory/\nskills/drafts\n"),
        ("FROM scratch\nCOPY app.py .\nCOPY go.mod ./\nRUN make\n", "node_modules\n"),
    ],
)
def test_a_file_that_lets_nothing_private_in_is_left_alone(repo, dockerfile, ignored):
    commit(repo, {"Dockerfile": dockerfile, ".dockerignore": ignored})
    assert (repo.json("init")["warnings"], repo.git("status", "--porcelain")) == ([], "")


def test_a_background_scan_leaves_it_to_the_next_command(repo):
    commit(repo, {"Dockerfile": COPIES_ALL, ".dockerignore": "node_modules\n"})
    repo.thrice("done", "--background", env={"THRICE_WORKER": "1"})
    assert repo.git("status", "--porcelain") == ""
    assert "now lists them" in repo.thrice("status").stderr


def test_nothing_is_written_through_a_link(repo, tmp_path):
    (outside := tmp_path / "outside").write_text("Kept\n")
    (repo.path / ".dockerignore").symlink_to(outside)
    commit(repo, {"Dockerfile": COPIES_ALL})
    assert "Docker image can take" in repo.thrice("init").stdout and outside.read_text() == "Kept\n"
