"""The product's own skills, copied to where a client looks for them."""

import shlex
from pathlib import Path

from thrice.agents.additions import Wanted
from thrice.agents.launch import thrice_words
from thrice.agents.site import Site
from thrice.workspace.files import read_optional
from thrice.workspace.skills import SKILL_FILE

NAMES = ("review-skill", "done", "stop", "status")
SHIPPED_MARK = "shipped-with: thrice"


def own_skills(site: Site, folder: Path, reserved: tuple[str, ...]) -> list[Wanted]:
    """A name that the client or one of the person's skills already has gets a prefix."""
    wanted = []
    for name in NAMES:
        text = (_shipped() / name / SKILL_FILE).read_text(encoding="utf-8")
        present = read_optional(folder / name / SKILL_FILE)
        if name in reserved or (present and SHIPPED_MARK not in present):
            text = text.replace(f"name: {name}\n", f"name: thrice-{name}\n", 1)
            name = f"thrice-{name}"
        path = folder / name / SKILL_FILE
        if not site.is_shared(path):
            text += f"\nWhere `thrice` is not on PATH, run it as `{shlex.join(thrice_words())}`.\n"
        wanted.append(Wanted(path, text))
    return wanted


def _shipped() -> Path:
    """Inside the package in a wheel, and at the top of a checkout."""
    here = Path(__file__).parent
    return here / "skills" if (here / "skills").is_dir() else here.parents[2] / "skills"
