"""Runs the ```python blocks of each page, in order, as one program. Fragments are fenced as ```py and only parsed."""

import ast
import re
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = sorted((ROOT / "docs").rglob("*.md"))


def blocks(page, language):
    found = re.findall(rf"^ *```{language}\n(.*?)^ *```$", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [textwrap.dedent(block) for block in found]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_a_pages_code_runs(page, tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks(page, "python")), encoding="utf-8")
    result = subprocess.run([sys.executable, "page.py"], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr


def test_fragments_are_valid_python():
    for page in PAGES:
        for block in blocks(page, "py"):
            compile(block, page.name, "exec", ast.PyCF_ONLY_AST)


def test_links_lead_somewhere():
    broken = [
        f"{page.name}: {target}"
        for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES)
        for target in re.findall(
            r"\]\((?!https?:)([^)#\s]+)[^)\s]*\)", re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text(encoding="utf-8"))
        )
        if not (page.parent / target).exists()
    ]
    assert broken == []
