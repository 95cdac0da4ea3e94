"""Tells a person's own statement from a question, a doubt, or a report of what others do."""

from itertools import pairwise

from thrice.identity.language.sentences import word_pairs, word_set
from thrice.identity.language.spotting import Spot, word_at

UNDECIDED = word_set(
    """? according ad advice advised allegedly almost alternatively apparently argued argues article assume
    assuming benchmarking book chapter claim claimed claims compare compared comparing comparison conference
    consider considered considering could course curious debate debating deciding difference differences
    discuss discussed discussing discussion dunno either evaluate evaluated evaluating example explain
    explains explore exploring formerly guess hear heard hiring hypothetically idea idk imagine insists
    interview investigate lecture likes loves may maybe meetup mentioned might nearly newsletter originally
    perhaps pitch pitched pitching podcast possibly prefers pretend previously proposal proposed proposes pros
    reckons recommends recruiter reddit reportedly research resume rumor rumour rumoured said say says seem
    seems someday suggested suggests suppose supposedly survey swears talk tempted thanks thinking thinks
    thread told torn trade-offs tradeoffs tutorial tutorials tweet twitter undecided unsure vacancy versus
    video vs webinar weighing whether wonder wondering workshop youtube"""
)
_UNDECIDED_PAIRS = word_pairs(
    """asked about, asked me, asked to, asking about, at university, back in, could have, find out, forced to,
    had to, have to, how about, how to, i once, in college, in school, learned that, learnt that, look at,
    look into, looked at, looked into, looking at, looking into, looks like, love to, one day, read about,
    read somewhere, read that, reading about, saw that, seems like, should have, some point, sounds like,
    talked about, talking about, think about, thought about, turns out, was going, we once, were going,
    what about, would have"""
)
_PAIR_STARTS = frozenset(first for first, _ in _UNDECIDED_PAIRS)
OTHER_PEOPLE = word_set(
    """agency applicant author boss brother candidate colleague colleagues companies competitor competitors
    consultant contractor cousin coworker coworkers dad daughter devs everybody everyone ex folks friend
    friends guy he he's her his husband intern kid kids manager mom mum neighbor neighbour others people
    professor roommate she she's sister somebody someone son startups students teammate teams their they
    they'd they're they've vendor wife"""
)
# "Services talk gRPC" and "as I said" report nobody else's opinion.
_HARMLESS_AFTER = {
    "talk": word_set("services workers clients apps"),
    "course": word_set("of"),
    "said": word_set("i"),
    "told": word_set("i"),
    "may": word_set("in since last"),
}
_FILLERS = word_set(", ok okay so and but also hey hi hmm btw well wait now then please quick question :")
_ASKING = word_set(
    """any anybody anyone are aren't did does doesn't has how how's is isn't shall should thoughts was were
    what what's whats where's which who who's why would wouldn't"""
)
_SETTING_SCENE = word_set("after before since to years")  # "Since moving to Vite the order is off"
_AUXILIARIES = word_set("do don't can can't will have had when where shouldn't")
_SUBJECTS = word_set("i we you it they there this that anyone do does did is are should can would")
# The verbs that end a sentence's subject.
_VERBS = word_set(
    """abandoned adopted are avoid avoids banned builds built choose chose deploy deploys deprecated ditched
    do does dropped go goes had has hate hates have is like love migrated moved picked ported prefer ran
    recommend recommended relies rely replaced require requires rewrote run runs settled ship ships
    standardised standardized supports switched use used uses want wants was went were will write writes
    wrote"""
)
_ADVERBS = word_set("all already also always currently finally just mostly never now often only still")
_SPEAKING = word_set("i i'd i'll i'm i've let us we we'd we'll we're we've you")
_NO_SUBJECT = word_set(", : ; — again and don't dont ever must not on should to")  # an order follows these
_NOT_OURS = word_set(
    """another ceo cofounder cto few lead lot lots many most other others several some third-party those
    upstream"""
)
# What a person's own system is made of. Any other subject is taken for a stranger: "Uber uses Go".
_OWN_THINGS = word_set(
    """admin analytics api app application architecture asset auth authentication back-end backend billing
    blog bot build bundler cache call ci cli client code codebase company component config convention core
    dashboard data database db default dependency deploy deployment design dev doc e2e else endpoint engine
    event everything favorite favourite feature file firmware form framework front-end frontend function game
    gateway handler image infra infrastructure interface it job lambda language layer linter logic login
    message migration mine mobile model module monorepo orm package page panel parser payment persistence
    pipeline platform please policy portal preference prod product production program project prototype queue
    repo repository rule runner runtime schema script search server service setup site sso stack staging
    standard state storage store storefront style suite system team test this token tool traffic ui web
    website work worker"""
)
_WANTING = word_set("hates recommended supports want wants")  # not what software of one's own does
_LONGEST_SUBJECT = 7
_OTHER_TIMES = word_set("previous former last old")
_WORKPLACES = word_set("job company employer gig startup")


def is_own_statement(words: list[str], present: set[str], first: Spot) -> bool:
    """`present` is `words` as a set, and `first` the first term among them."""
    if not UNDECIDED.isdisjoint(present):
        for word in UNDECIDED & present:
            if word_at(words, words.index(word) - 1) not in _HARMLESS_AFTER.get(word, ()):
                return False
    if not _PAIR_STARTS.isdisjoint(present) and not _UNDECIDED_PAIRS.isdisjoint(pairwise(words)):
        return False
    if "sure" in present and "make" not in present:
        return False
    if not _WORKPLACES.isdisjoint(present) and any(
        word in _WORKPLACES and word_at(words, place - 1) in _OTHER_TIMES for place, word in enumerate(words)
    ):
        return False
    start = 2 if first.start > 1 and words[1] == "think" else 0
    while start < first.start and words[start] in _FILLERS:
        start += 1
    if start == first.start:
        return True
    opening, second = words[start], words[start + 1]
    if opening in _SETTING_SCENE and "," not in words[start : first.start]:
        return False
    if words[first.start - 1] == ":" and first.end == len(words):
        return words[first.start - 2].removesuffix("s") in _OWN_THINGS  # "Backend: Go", but not "TODO: Go"
    if opening in _ASKING or (opening in _AUXILIARIES and second in _SUBJECTS):
        return _is_request(words[start : start + 3])
    return _has_own_subject(words[start : first.start])


def _has_own_subject(before: list[str]) -> bool:
    """True too where the words before the first term hold no subject, as in an order or a note."""
    if not _SPEAKING.isdisjoint(before[:2]) or _VERBS.isdisjoint(before[1:_LONGEST_SUBJECT]):
        return True
    verb = next(place for place, word in enumerate(before) if word in _VERBS)
    subject = [word for word in before[:verb] if word not in _ADVERBS]
    if not subject or subject[-1] in _NO_SUBJECT or not _SPEAKING.isdisjoint(subject):
        return True
    if subject[0] == "that" or not _NOT_OURS.isdisjoint(subject) or before[verb] in _WANTING:
        return False
    head = subject[-1]
    is_activity = head.endswith(("ing", "ly", "ed"))  # "Styling is Tailwind", "Eventually moved to Go"
    return is_activity or subject[0] == "our" or head.removesuffix("s") in _OWN_THINGS or head in _OWN_THINGS


def _is_request(opening: list[str]) -> bool:
    """Openings that only look like a question: "do it in Go", "any new service uses Go"."""
    if opening[0] in ("do", "have"):
        return opening[1] in ("it", "this", "that")
    if opening[0] == "when":
        return opening[1] in ("i", "we", "you")
    return opening[:2] == ["any", "new"] or opening == ["can", "you", "use"]
