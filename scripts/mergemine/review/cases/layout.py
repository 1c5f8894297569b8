"""Where `review_cases` keeps things, beside the corpus and its golden files."""

from pathlib import Path

from ..layout import RESULTS

PROOF = RESULTS / "proof"
INDEX = RESULTS / "cases.json"
# In each candidate's folder.
SEARCH = Path("cases/search.json")
