"""Whether a sentence shows that a term is used or liked. Naming one, as a bug report does, shows nothing."""

from thrice.identity.language.cues import CLAUSE_BREAKS, COPULAS, ENDS_PHRASE, GENERIC, MOVING, NEGATIONS
from thrice.identity.language.sentences import word_pairs, word_set
from thrice.identity.language.spotting import Spot, word_at

TROUBLE = word_set(
    """blank blocked breaks broke broken bug can't cannot cant complaining complains corrupt corrupted
    couldn't crash crashed crashes crashing cve deadlock deadlocks died dies differently down error errored
    errors exception exits expired fail failed failing fails failure failures flake flakes forever freezes
    froze hang hanging hangs hung ignores incident incorrect installed invalid issue issues leak leaked
    leaking leaks missing oom outage panic panicked panics problem problems red refused refuses regression
    rejects reproduce segfault segfaults slower stale stopped threw throwing throws timed timeout timeouts
    traceback twice typo unable undefined unexpected unreachable vanished vulnerability warning warnings warns
    weird won't wont wrong"""
)
_CHOOSING = word_set(
    """adopt adopted adopting choose choosing chose chosen embrace embraced enjoy enjoyed enjoying favor
    favoring favour favouring love loved loving pick picked practice practise prefer preferred prioritise
    prioritize recommend use used uses using value"""
)
_CHOOSING_PAIRS = word_pairs(
    """agreed on, always run, are on, back to, care about, decided on, default to, defaults to, do like,
    fan of, favor of, favour of, give me, go with, going with, happier with, happy with, i follow, i like,
    i run, i want, i'd rather, insist on, more about, opt for, opted for, optimise for, optimize for,
    reach for, really like, relies on, rely on, settled on, sold on, standardise on, standardised on,
    standardising on, standardize on, standardized on, standardizing on, stay on, stay with, staying on,
    staying with, stick to, stick with, sticking to, sticking with, swear by, we do, we follow, we have,
    we like, we run, we want, we're on, went with, would rather"""
)
# Verbs whose object is part of the person's stack: "wrote Terraform modules".
_MAKING = word_set(
    """add added adding build building built configure configured create created creating deploy deployed
    deploying enable enabled enforce expose implement implemented implementing integrate integrated introduce
    introduced keep launched require requires run runs scaffold scaffolded set ship shipped speak speaks spun
    talk upgrade upgraded wire wired write writing wrote"""
)
_DONE = word_set("debugged fixed optimised optimized refactored tuned")  # work on a thing one has
# Verbs that a tool is the means of: "cache the pages in Redis".
_WORKING = _MAKING | word_set(
    """authenticate authenticated authenticates backed based builds bundle bundled cache cached caching code
    coded containerised containerized convert converted converting deploys develop developed do done format
    formatted go goes handle handled host hosted kept lint linted live lives made make manage managed migrate
    migrated migrating move moved moving orchestrated package packaged persist persisted port ported porting
    powered program provision provisioned publish published rebuild rebuilt redid render rendered replace
    replaced replacing rewrite rewriting rewritten rewrote running secure secured serve served ships sign
    signed sits start started store stored stores style styled swap swapped switch switched switching test
    tested train trained work working written"""
)
_MEANS = word_set("around by in into on onto over through to via with")
_FILLING = word_set(
    """a all always an any basic both definitely entirely fully honestly just latest modern modular more
    mostly native new now only personally plain pure raw simple small some still strict strictly the up
    usually vanilla"""
)
_CIRCUMSTANCES = word_set("after if since when whenever while")
# Things made with a technology. "A Vue page" shows its use, where "a Vue logo" does not.
_PART = word_set(
    """action adapter admin api app application backend binary bot build cache cli client cluster code
    codebase component config consumer container controller core crate dashboard database design endpoint
    extension fixture flow form frontend function gateway guard handler hook image integration interface job
    layer library login middleware migration model module monolith monorepo package page pipeline plugin
    producer project query queue resolver route router schema screen script server service setup site spec
    stack store suite table template test theme tool ui view widget work worker workspace"""
)
_PARTS = _PART | {f"{part}s" for part in _PART} | {"libraries", "queries"}
_FOLLOWERS = word_set("dev developer fan house person shop team")
_OURS = word_set("my our")
_PERSONS = word_set("i i'm i've we we're we've my our us me")
_PRAISE = word_set(
    """amazing awesome beautiful best better brilliant choice cleaner default delight easier enough excellent
    fantastic favorite favourite fine fun glad go-to good great ideal joy lovely mandatory nice nicer perfect
    pleasure preferred required rocks safer simpler solid standard superb well wonderful"""
)
# What a valued tool does.
_SERVING = word_set(
    """beats catches drives fits gives handle handles holds keep keeps lets manages matters must powers
    replaced replaces rocks saved saves served serves should suits wins"""
)
# What follows the name in a note with no verb: "Go for CLIs", "Vite everywhere".
_NOTING = word_set("> all always everywhere first for ftw instead only over please rather where")
_PLACING = word_set("as at in on with")
_FINITE = COPULAS | NEGATIONS | word_set("can does did will would takes needs returns shows")
_JUDGING = COPULAS | word_set("make makes remains works")
_LASTING = word_set("keep keeps must should")
_STAYING = word_set("am are be i'm is remains stay stays we're it's")
_LONGEST_NOTE = 9
_REACH = 10


def shows_use(words: list[str], present: set[str], first: Spot, last: Spot) -> bool:
    """`first` and `last` are the ends of a list of terms, or the same one."""
    place = _governor(words, first)
    governor, after = word_at(words, place), word_at(words, last.end)
    is_whole = after in ENDS_PHRASE or after in GENERIC or after[0].isdigit()
    is_part = not _PARTS.isdisjoint(words[last.end : last.end + 2])
    is_chosen = governor in _CHOOSING or (word_at(words, place - 1), governor) in _CHOOSING_PAIRS
    if words[0] in _DONE:
        return True
    if not TROUBLE.isdisjoint(present):
        # "Use Redis to stop the timeouts" is a choice, but "it crashes when using Redis" is none.
        return is_chosen and is_whole and _CIRCUMSTANCES.isdisjoint(words[max(0, place - 2) : place])
    if is_chosen:
        return is_whole or is_part or word_at(words, first.start - 1) not in ("a", "an", "the")
    if governor in ("add", "added") and after == "to":  # the stack, or only a list?
        return not _PARTS.isdisjoint(words[last.end : last.end + 4])
    if governor in _OURS or governor in _MAKING:
        return is_whole or is_part
    if governor in _STAYING:
        is_kind = after in _FOLLOWERS or (is_part and word_at(words, first.start - 1) in ("a", "an"))
        return (is_whole or is_kind or after.endswith("ed")) and "there" not in present
    if governor in _MEANS:
        earlier = words[max(0, place - _REACH) : place]
        if not _WORKING.isdisjoint(earlier) or not _CHOOSING.isdisjoint(earlier):
            return is_whole or is_part or (governor == "to" and earlier[-1] in MOVING)
        if word_at(words, place - 1) in _PARTS and word_at(words, place - 2) in ("", ",", "and"):
            return is_whole and is_note(words, present)  # "backend in Python"
        return is_whole and earlier[-2:] in (["are", "all"], ["is", "all"])
    if governor in ("gets", "get", "need", "needs") and not present.isdisjoint(("all", "every")):
        return True
    if governor in ("i", "we"):
        return first.spelling.words[0] in _MAKING  # "we write tests first"
    if governor in (",", "and") and (not after or after in CLAUSE_BREAKS):
        # The end of a list that opens with unknown names: "we use Zod and React".
        return not _CHOOSING.isdisjoint(words[max(0, place - 4) : place]) or words[1:-1] == ["and"]
    if not governor or governor in CLAUSE_BREAKS or governor == "and":
        return "or" not in words[first.end : last.start] and _speaks_for_subject(words, present, last)
    return False


def is_note(words: list[str], present: set[str]) -> bool:
    """Whether the sentence is a bare listing, such as "Kotlin with Ktor on the server"."""
    return len(words) <= _LONGEST_NOTE + 3 * ("," in present) and _FINITE.isdisjoint(present)


def _governor(words: list[str], first: Spot) -> int:
    """The place of the word that the term hangs on, or -1."""
    place = first.start - 1
    while place >= 0 and words[place] in _FILLING:
        place -= 1
    return place


def _speaks_for_subject(words: list[str], present: set[str], last: Spot) -> bool:
    rest = words[last.end : last.end + _REACH]
    if rest and (rest[0] in GENERIC or rest[0][0].isdigit()):
        del rest[0]
    if not rest or rest[0] in CLAUSE_BREAKS:
        return is_note(words, present) or not _PERSONS.isdisjoint(present) or not _PRAISE.isdisjoint(rest)
    if not CLAUSE_BREAKS.isdisjoint(rest):
        rest = rest[: min(at for at, word in enumerate(rest) if word in CLAUSE_BREAKS)]
    said = rest[1:] if rest[0] in _PARTS else rest
    if not said or (len(said) == 1 and said[0].isdigit()) or (len(said) == 2 and said[0] in ("and", "&")):
        return is_note(words, present)
    if said[0] in _NOTING or (said[0] in _PLACING and is_note(words, present)):
        return _FINITE.isdisjoint(said) and (said[0] in _NOTING or not said[-1].endswith("ed"))
    for place, word in enumerate(rest[:3]):
        if word in _SERVING:
            # Neither "keeps restarting" nor "must be running" is a service.
            return (
                not word_at(rest, place + 1 + (word_at(rest, place + 1) == "be")).endswith("ing")
                or word not in _LASTING
            )
        if word in _JUDGING and not _PRAISE.isdisjoint(rest[place:]):
            return NEGATIONS.isdisjoint(rest)
    return rest[0] in COPULAS and (
        rest[1:] == ["in"] or word_at(rest, 1) in _OURS or rest[1:3] in (["what", "we"], ["what", "i"])
    )
