"""The technologies that a project uses, and those that a lesson names."""

import os
import re
from pathlib import Path

from thrice.lessons.topics import words_of

LANGUAGES = frozenset(
    words_of("python javascript typescript go rust java kotlin ruby php csharp swift elixir dart c++")
)
_TOOLS = """
    npm pnpm yarn bun deno react vue svelte angular nextjs nuxt vite webpack eslint biome prettier jest vitest
    playwright cypress tailwind prisma drizzle nestjs express graphql electron turbo
    uv poetry pytest ruff mypy django flask fastapi sqlalchemy alembic pydantic pandas numpy pytorch celery
    golangci cargo tokio maven gradle spring rails rspec laravel flutter cmake bazel mise
    docker kubernetes helm terraform nginx aws postgres mysql sqlite redis mongodb kafka supabase gh"""
_ALIASES = {
    "python": "python3 py pip pip3 venv virtualenv",
    "javascript": "js jsx mjs nodejs npx",
    "typescript": "ts tsx tsc tsconfig",
    "go": "golang gofmt goroutine goroutines",
    "rust": "rs rustc clippy",
    "ruby": "rb gemfile bundler",
    "csharp": "c# dotnet nuget",
    "c++": "cpp",
    "bun": "bunx",
    "maven": "mvn",
    "docker": "dockerfile",
    "kubernetes": "kubectl k8s",
    "postgres": "postgresql psql psycopg psycopg2 asyncpg pg pgx",
    "mongodb": "mongo mongoose pymongo",
    "tailwind": "tailwindcss",
    "pytorch": "torch",
}
# These are ordinary words too, so they count only when written as a name or a command.
_AMBIGUOUS = {
    "go": r"\bgo (?:test|build|vet|mod|get|run|generate|install)\b"
    r"|\w\.go\b|\bgo\.mod\b|[a-z,] Go\b|^Go [a-z]+s\b",
    "node": r"\bNode\b|\bnode(?:_modules|\.js| -| \S+\.[cm]?js)",
    "next": r"(?i:\bnext\.js)|\bnext (?:build|dev)\b|\"next\":",
    "express": r"\bExpress\b|\"express\":",
    "spring": r"\bSpring\b|spring-boot",
    "swift": r"\bSwift\b|\.swift\b|\bswift (?:build|test)",
}
_NAMES = {name: name for name in (*LANGUAGES, *_TOOLS.split())}
_NAMES |= {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
_NAMES |= {"node": "javascript", "next": "nextjs"}

# Files whose text names dependencies, and files that only give a technology away.
_MANIFESTS = {
    "package.json": "javascript",
    "pyproject.toml": "python",
    "requirements.txt": "python",
    "setup.py": "python",
    "pipfile": "python",
    "go.mod": "go",
    "cargo.toml": "rust cargo",
    "gemfile": "ruby",
    "pom.xml": "java maven",
    "build.gradle": "java gradle",
    "build.gradle.kts": "kotlin gradle",
    "composer.json": "php",
    "pubspec.yaml": "dart",
    "docker-compose.yml": "docker",
    "docker-compose.yaml": "docker",
    "compose.yml": "docker",
    "compose.yaml": "docker",
}
_MARKERS = _MANIFESTS | {
    "package-lock.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "deno.json": "deno",
    "tsconfig.json": "typescript",
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pytest.ini": "pytest",
    "conftest.py": "pytest",
    "dockerfile": "docker",
    "chart.yaml": "helm kubernetes",
    "cmakelists.txt": "cmake",
    "mise.toml": "mise",
}
_EXTENSIONS = {"go": "go", "tf": "terraform", "csproj": "csharp", "kt": "kotlin", "exs": "elixir"}
_EXTENSIONS |= {name: _NAMES[name] for name in words_of("py js jsx ts tsx rs rb java php swift cpp dart vue")}
_NOT_OURS = {
    "node_modules",
    "vendor",
    "venv",
    "dist",
    "build",
    "target",
    "docs",
    "examples",
    "skills",
    "memory",
}
_MAX_FOLDERS = 40
_MANIFEST_BYTES = 64 * 2**10


def technologies_in(text: str) -> set[str]:
    return {
        _NAMES[word]
        for word in _NAMES.keys() & words_of(text)
        if word not in _AMBIGUOUS or re.search(_AMBIGUOUS[word], text)
    }


def technologies_tagged(tags: list[str]) -> set[str]:
    return {_NAMES[tag] for tag in map(str.lower, tags) if tag in _NAMES}


def fits(technologies: set[str], stack: set[str]) -> bool:
    """A lesson about Django does not fit every Python project: tools count before languages."""
    return not stack.isdisjoint(technologies - LANGUAGES or technologies)


def project_stack(root: Path) -> set[str]:
    """From the files at the top of a repository and one folder down."""
    top = _listing(root)
    folders = [item for item in top if item.is_dir() and item.name[0] != "." and item.name not in _NOT_OURS]
    stack: set[str] = set()
    for item in top + [item for folder in folders[:_MAX_FOLDERS] for item in _listing(Path(folder))]:
        name = item.name.lower()
        stack.update(_MARKERS.get(name, "").split())
        if "." in name and (language := _EXTENSIONS.get(name.rpartition(".")[2])):
            stack.add(language)
        if name in _MANIFESTS and item.is_file():
            stack |= technologies_in(_head(item.path)) - LANGUAGES
    return stack


def _listing(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as items:
            return sorted(items, key=lambda item: item.name)
    except OSError:
        return []


def _head(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read(_MANIFEST_BYTES)
    except OSError:
        return ""
