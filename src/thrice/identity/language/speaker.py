"""Tells a person's own statement from a question, a doubt, or a report of what others do."""

from thrice.identity.language.phrases import pattern


def is_statement(sentence: str) -> bool:
    return not pattern(r"^ (?:{opener} )*{asking} |\? $| {hearsay} |^ § or § $").search(sentence)


def is_own(before: str) -> bool:
    """Whether the person speaks for themselves at a name, given the sentence up to it."""
    for doubt in pattern(" (?:{unsettled}|{others})(?= )").finditer(before):
        if not pattern(" {ours_again} ").search(before, doubt.end()):
            return False
    clause = pattern(".* (?:{break}|and(?= {we} )|(?:i think|remember that))(?= )").sub("", before)
    found = pattern(r"( (?:\S+ ){1,7}?)(?:({deciding})|{being}) ").match(clause)
    if found and found[2] and pattern(" my (?!team |{part}s? )[^§]+").fullmatch(found[1]):
        return False  # "my landlord loves X"
    if not found or pattern("{no_subject}").search(subject := found[1]):
        return True
    if pattern("{strangers}").search(subject):
        return False
    if found[2]:
        return bool(pattern(" (?:{being}|been|be|all) $").search(subject))  # "the site is built with X"
    return bool(pattern("{own_thing}").fullmatch(pattern(r" \w+ly\b").sub("", subject).strip()))
