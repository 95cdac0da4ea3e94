"""Times the coding identity, in a scratch store: `python benchmarks/identity.py`.

Exits 1 if `remember` takes longer in a large store than in a small one. Each figure is a median.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from thrice.identity import preferences as identity
from thrice.identity.importing import Entry
from thrice.identity.vocabulary import load_vocabulary

RUNS = 7
GROWTH_ALLOWED = 1.5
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
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> int:
    remembering = {}
    for size in (1_000, 100_000, 10_000):
        fill(f"size-{size}", size)
        remembering[size] = median_seconds(lambda: identity.remember(None, "I prefer React over Vue."))
    for size in sorted(remembering):
        print(f"remember, {size:>7,} memories: {remembering[size] * 1000:6.1f} ms")

    command = [sys.executable, "-m", "thrice", "identity", "update"]
    update = median_seconds(lambda: identity.update_identity("size-10000"))
    whole = median_seconds(lambda: subprocess.run(command, check=True, capture_output=True))
    print(f"update,    10,000 memories: {update * 1000:6.1f} ms, or {whole * 1000:.0f} ms as a command")
    is_flat = remembering[100_000] <= GROWTH_ALLOWED * remembering[1_000]
    return 0 if is_flat else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["THRICE_HOME"] = scratch
        start = os.getcwd()
        os.chdir(scratch)  # away from any repository that pins a profile
        status = main()
        os.chdir(start)
    sys.exit(status)
