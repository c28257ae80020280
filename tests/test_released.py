"""The last release's doc pages and examples run on today's code, but for the breaks that the changelog lists."""

import io
import os
import subprocess
import sys
import tarfile

import pytest

from tests.test_docs import ROOT, blocks

RELEASE = "105f82f"
EXAMPLE_TESTS = ["tests/test_examples.py", "tests/test_example_games.py"]
UPGRADES = {
    "serving.md": [("A join token names its server", 'mint("account-42", ', 'mint("account-42", server="any", ')],
}
"""By page: the changelog's words for a break, and the edit that its upgrade step asks for."""


def git(*arguments):
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, check=True).stdout


try:
    PAGES = git("grep", "-l", "```python", RELEASE, "--", "docs").decode().replace(f"{RELEASE}:docs/", "").split()
except (OSError, subprocess.CalledProcessError):
    if os.environ.get("CI"):
        raise
    pytest.skip("needs git, and a clone with its history", allow_module_level=True)


@pytest.fixture
def release(tmp_path):
    archive = git("archive", RELEASE, "README.md", "docs", "examples", "tests/conftest.py", *EXAMPLE_TESTS)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extraction_filter = getattr(tarfile, "data_filter", None)
        files.extractall(tmp_path / "release")
    return tmp_path / "release"


def run(program, folder):
    folder.mkdir()
    (folder / "page.py").write_text(program, encoding="utf-8")
    return subprocess.run([sys.executable, "page.py"], cwd=folder, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize("page", PAGES)
def test_a_released_page_runs(page, release, tmp_path):
    program = "\n".join(blocks(release / "docs" / page, "python"))
    if page in UPGRADES:
        assert run(program, tmp_path / "before").returncode, "it needs no upgrade"
    for words, old, new in UPGRADES.get(page, ()):
        assert words in (ROOT / "CHANGELOG.md").read_text(encoding="utf-8") and old in program
        program = program.replace(old, new)
    result = run(program, tmp_path / "after")
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("tests", EXAMPLE_TESTS)
def test_the_released_examples_pass_their_released_tests(tests, release):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", tests]
    result = subprocess.run(command, cwd=release, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout
