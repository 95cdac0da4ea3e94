"""Times the coding identity, in a scratch store: `python benchmarks/identity.py`.

Each figure is a median of CPU time, without start-up.
"""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from datetime import UTC, datetime, timedelta

from thrice.identity import preferences as identity
from thrice.identity.importing import Entry
from thrice.identity.vocabulary import load_vocabulary

RUNS = 7
SENTENCES = (
    "I prefer {} over {} for anything that has to be maintained by more than one person.",
    "Fixed the flaky login test in the {} service; the retry was hiding a race in the session store.",
    "Migrated the reporting job from {} to {}. It now finishes before the morning export starts.",
    "Never use {} again for the admin pages, and go through the rest of the backlog next week.",
    "Team standard: new code is written in {}, and reviewed by someone who knows the KYC rules.",
    "Met with support about the onboarding flow and agreed to shorten the form to three fields.",
)


def fill(profile: str, size: int) -> None:
    chance, names = random.Random(size), sorted(load_vocabulary().terms)
    entries = [
        Entry(
            "benchmark",
            f"{chance.choice(SENTENCES).format(*chance.sample(names, 2))} Note {number}.",
            "preference" if number % 10 == 0 else None,
            datetime.now(UTC) - timedelta(days=chance.uniform(0, 365)),
        )
        for number in range(size)
    ]
    identity.switch_profile(profile)
    identity.import_memories(None, entries, ())


def median_seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return statistics.median(times)


def main() -> None:
    for size in (1_000, 10_000, 100_000):
        fill(f"size-{size}", size)
        taken = median_seconds(lambda: identity.remember(None, "I prefer React over Vue."))
        print(f"remember, {size:>7,} memories: {taken * 1000:6.1f} ms")
    update = median_seconds(lambda: identity.update_identity("size-10000"))
    print(f"update,    10,000 memories: {update * 1000:6.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):  # away from any repository's profile
        os.environ["THRICE_HOME"] = scratch
        main()
