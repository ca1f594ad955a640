"""Write the parts of the manual that come from the code: `make docs`."""

import os
from pathlib import Path

from docs.reference import api_page, features_page
from docs.transcripts import with_fresh_output

ROOT = Path(__file__).parents[1]
GENERATED = {"docs/api.md": api_page, "docs/features.md": features_page}
WITH_TRANSCRIPTS = ("README.md", "docs/usage.md")
TUTORIAL = "docs/tutorial.md"  # its output is written only where the public data sets are at hand

if __name__ == "__main__":
    for name, page in GENERATED.items():
        (ROOT / name).write_text(page(), "utf-8")
    for name in WITH_TRANSCRIPTS + (TUTORIAL,) * ("IAE_FAST_DATA" in os.environ):
        (ROOT / name).write_text(with_fresh_output((ROOT / name).read_text("utf-8")), "utf-8")
