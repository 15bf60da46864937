"""The manual's examples run."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from app.payments.forecast import pay_warnings

DOCS = Path(__file__).parents[3] / "docs"


def examples(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["first-study.md", "recruiting.md"])
def test_the_example_study_can_be_published(make_office, prolific, page):
    office = make_office(**tomllib.loads(examples(page, "toml")[0])).publish()
    assert pay_warnings(office.study) == []
    assert prolific.study["status"] == "ACTIVE"


def test_the_first_studys_commands_leave_everyone_paid(make_office, prolific):
    office = make_office(**tomllib.loads(examples("first-study.md", "toml")[0]))
    shell = "".join(examples("first-study.md", "sh"))
    pseudonym = ""
    for command in re.findall(r"^pawlab ((?:recruit|pay)\b.*)", shell, re.MULTILINE):
        result = office.command(*shlex.split(re.sub(r"p-\w+", pseudonym, command)))
        assert result.exit_code == 0, result.output
        if "publish" in command:
            finisher, stuck = office.finisher(), office.starter()
            stuck.submission["status"], pseudonym = "RETURNED", stuck.pseudonym
    assert prolific.rewards == {finisher.id: 225}
    assert prolific.received == {finisher.id: [30], stuck.id: [75]}
