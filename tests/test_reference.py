import dataclasses
import re
import runpy
from pathlib import Path

import tickwire as tw

DOCS = Path(__file__).parents[1] / "docs"


def test_the_api_reference_is_current():
    built = runpy.run_path(str(DOCS / "reference" / "build.py"))["pages"]()
    kept = {page.name: page.read_text(encoding="utf-8") for page in (DOCS / "reference").glob("*.md")}
    stale = sorted(name for name in built.keys() | kept.keys() if built.get(name) != kept.get(name))
    assert stale == [], "run python docs/reference/build.py"
    assert set(tw.__all__) <= set(re.findall(r"(?m)^## (\w+)$", built["tickwire.md"]))


def test_the_page_on_limits_has_a_row_for_each_limit():
    rows = re.findall(r"(?m)^\| `(\w+)` \|", (DOCS / "limits.md").read_text(encoding="utf-8"))
    assert sorted(rows) == sorted(field.name for field in dataclasses.fields(tw.Limits))


def test_the_readme_lists_every_page():
    readme = (DOCS.parent / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in DOCS.glob("*.md") if f"(docs/{page.name})" not in readme] == []
