"""Which of a person's preferences bear on one project and task."""

from pathlib import Path

from thrice.identity.records import LANGUAGES, TERMINOLOGY, Pattern
from thrice.identity.technologies import languages_among, listing
from thrice.identity.vocabulary import load_vocabulary
from thrice.identity.weighing import WeighedPattern

_WEB = """React, Vue, Angular, Svelte, SolidJS, Preact, Ember, Next.js, Nuxt, Remix, Astro, Gatsby, Redux,
    Zustand, MobX, Pinia, Tailwind CSS, styled-components, Express, NestJS, Fastify, Hono, Prisma, Drizzle,
    TypeORM, Jest, Vitest, Mocha, Jasmine, Playwright, Cypress, Testing Library, Node.js, Bun, Deno, npm,
    pnpm, Yarn, Vite, webpack, ESLint, Biome, Prettier"""
_CHOICES_BY_LANGUAGE = {
    "JavaScript": _WEB,
    "TypeScript": _WEB,
    "Python": """FastAPI, Django, Flask, SQLAlchemy, Pydantic, Celery, pandas, NumPy, PyTorch, TensorFlow,
        pytest, unittest, uv, pip, Poetry, Conda, Ruff, Flake8, mypy""",
    "Go": "Gin, golangci-lint",
    "Rust": "Axum, Actix, Tokio",
    "Ruby": "Rails, RSpec, Minitest",
    "PHP": "Laravel, Symfony, PHPUnit",
    "Java": "Spring Boot, Hibernate, JUnit, Gradle, Maven",
    "Kotlin": "Spring Boot, Ktor, Jetpack Compose, JUnit, Gradle, Maven",
    "Swift": "SwiftUI, UIKit, XCTest",
    "C#": "ASP.NET, xUnit, NUnit",
    "Elixir": "Phoenix",
}
_NOT_CODE = ("", ".md", ".txt")
_OUR_FOLDERS = ("memory", "skills", "config", "_shared")


def bearing_on(
    findings: list[WeighedPattern], root: Path | None, stack: set[str], named: set[str]
) -> list[WeighedPattern]:
    """`stack` is what the project at `root` uses, and `named` what the task names."""
    terms = load_vocabulary().terms
    languages = languages_among(stack | named)
    choices = {name.strip() for one in languages for name in _CHOICES_BY_LANGUAGE.get(one, "").split(",")}
    settled = {terms[name].group for name in stack if name in terms}
    is_undecided = not languages and (root is None or _has_no_code(root))

    def bears(pattern: Pattern, is_shifting: bool) -> bool:
        if pattern.name in stack:  # the project's own files show it, so only a change of heart is news
            return pattern.is_avoided or is_shifting
        if pattern.name in named or pattern.category == "style":
            return True
        if pattern.category == TERMINOLOGY:  # it tells what another project is about
            return False
        is_open = pattern.name in choices and (pattern.is_avoided or pattern.group not in settled)
        return is_undecided or (is_open and pattern.category != LANGUAGES)

    return [finding for finding in findings if bears(finding.pattern, bool(finding.trend))]


def _has_no_code(root: Path) -> bool:
    own = (path for path in listing(root) if not path.name.startswith(".") and path.name not in _OUR_FOLDERS)
    return all(path.is_file() and path.suffix in _NOT_CODE for path in own)
