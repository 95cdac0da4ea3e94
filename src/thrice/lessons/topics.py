"""What a lesson is about: its telling words, and its category."""

from thrice.text import stem
from thrice.text.words import search_terms

GENERAL = "general"
_CATEGORY_WORDS = {
    "security": """auth authentication authorization oauth jwt secret password credential token xss csrf cors
        injection sanitize sanitise encrypt encryption vulnerability tls ssl certificate bcrypt security
        permission login localstorage""",
    "performance": """performance slow latency cache caching throughput pool pooling leak optimize optimise
        bottleneck n+1 index indexes profiling lazy batching pagination memoize""",
    "architecture": """architecture coupling layer layering interface abstraction microservice monolith
        refactor refactoring circular design modular boundary boundaries component schema""",
    "testing": """test testing tdd mock mocking fixture assertion coverage flaky e2e pytest jest vitest
        playwright cypress rspec snapshot spec""",
    "debugging": """debug debugging crash exception traceback stacktrace panic null undefined race deadlock
        segfault logging bug""",
    "deployment": """deploy deployment docker dockerfile kubernetes kubectl helm terraform ci pipeline release
        rollback container production staging migration nginx""",
}
CATEGORIES = (*_CATEGORY_WORDS, GENERAL)
_CATEGORY_OF = {word: category for category, words in _CATEGORY_WORDS.items() for word in words.split()}

# Words that nearly every task and lesson holds.
_GRAMMAR = """
    a about after again all already also always am an and any are aren as at avoid back be because been
    before being better both but by can cannot could did didn do does doesn don done down each either else
    even ever every first for from further get gets go got had has have here how however i if in instead
    into is isn it its just keep let like many may me more most much must my need needed needs never new
    next no nor not now of off ok on once one only onto or other our out over own per please prefer rather
    really same shall should so some still such sure than that the their them then there these they thing
    this those through to too two under until up upon us very via want was way we well were what when
    where whether which while who why will with within without won would yet you your"""
_SHOP_TALK = """
    add added adding change changed changes changing code command create error errors exit fail failed
    failing fails failure file files fix fixed fixes fixing forgot found good implement issue make makes
    making pass passed passes problem project ran run running runs set update use used uses using work
    worked working works write redacted email src"""
_WITHOUT_SPACES = """
    使用 需要 可以 添加 修复 修改 问题 文件 代码 一个 必须 应该
    追加 修正 必要 場合 エラー ファイル コード"""
_COMMON = frozenset(f"{_GRAMMAR} {_SHOP_TALK} {_WITHOUT_SPACES}".split())
_SHORTENED = """
    app:application auth:authentication authn:authentication authz:authorization config:configuration
    db:database deps:dependency dev:development dir:directory docs:documentation env:environment js:javascript
    k8s:kubernetes lib:library perf:performance postgres:postgresql prod:production repo:repository
    ts:typescript"""
SHORT_FORMS = dict(pair.split(":") for pair in _SHORTENED.split())


def keywords(text: str) -> list[str]:
    """The distinct words that say what a text is about, in order."""
    words = dict.fromkeys(search_terms(text))
    return [word for word in words if len(word) > 1 and word not in _COMMON and not word.isdecimal()]


def stem_of(word: str) -> str:
    """The same for "auth", "authentication" and "authenticated"."""
    return stem(SHORT_FORMS.get(word) or SHORT_FORMS.get(stem(word), word))


def category_of(word: str) -> str | None:
    """By the word or its plural. Stems would take "products" for "production"."""
    return _CATEGORY_OF.get(word) or _CATEGORY_OF.get(word.removesuffix("s"))


def categorise(text: str, default: str = GENERAL) -> str:
    votes = [category_of(word) for word in set(search_terms(text))]
    best = max(_CATEGORY_WORDS, key=votes.count)
    return best if best in votes else default


def known_category(value: object) -> str | None:
    name = str(value).strip().lower()
    return name if name in CATEGORIES else None
