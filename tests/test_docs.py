"""The manual's links lead somewhere, and its study files and commands exist."""

import re
import tomllib
from pathlib import Path

import pytest

from app.cli import main
from app.study.loading import build_study
from app.study.schema import Study

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"`!\[.*?`", "", page.read_text())
    for target in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), target


def test_the_readme_lists_every_page():
    assert [
        page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()
    ] == []


def test_every_command_in_the_manual_exists_with_its_options():
    lines = [
        line
        for page in PAGES
        for line in re.findall(r"\bpawlab ([a-z][^`#\n|]*)", page.read_text())
    ]
    assert lines
    for line in lines:
        command = main
        for word in line.split():
            if hasattr(command, "get_command") and word.isalnum():
                command = command.get_command(None, word)
                assert command, line
        options = {
            name for option in command.params for name in option.opts + option.secondary_opts
        }
        assert set(re.findall(r"(?<= )--[a-z-]+", line)) - {"--help"} <= options, line


def test_the_examples_of_questions_are_valid():
    page = (ROOT / "docs" / "questions.md").read_text()
    examples = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert [build_study(tomllib.loads(example)).version for example in examples]


def test_the_study_file_page_has_valid_examples_and_every_key():
    page = (ROOT / "docs" / "study-file.md").read_text()
    examples = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    assert [build_study(tomllib.loads(example)).version for example in examples]
    keys = {each.alias or name for name, each in Study.for_task("feedback").model_fields.items()}
    assert {key for key in keys if not re.search(rf"`\[*{key}\b", page)} == {"code", "pictures"}
