"""Names for the test that must fail."""

import os
import random
import re

from .spec import Spec

_TEST_NAME = re.compile(rb"[Tt]est_?([A-Za-z_]{4,60})")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
_COMMON = "value empty default nested missing invalid order list name keeps returns with after before type"


def canary_words(spec: Spec) -> list[str]:
    """Random words from the hidden tests' own names, so that the canary does not stand out."""
    names = b" ".join(name for file in spec.hidden for name in _TEST_NAME.findall(file.content[:20000]))
    vocabulary = sorted({word.lower() for word in _WORD.findall(names.decode())} | set(_COMMON.split()))
    chance = random.Random(os.urandom(16))
    while True:
        words = chance.sample(vocabulary, chance.randint(4, 6))
        if "".join(words).encode() not in names.replace(b"_", b"").lower():
            return words
