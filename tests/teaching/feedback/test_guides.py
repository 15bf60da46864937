import re
import tomllib
from pathlib import Path

from teaching.feedback.garden import corridor
from teaching.feedback.settings import Condition
from teaching.feedback.teachers import TEACHERS
from tests.support.dogs import FLOWERS

DOCS = Path(__file__).parents[3] / "docs"


def read(page):
    return (DOCS / page).read_text(encoding="utf-8")


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", read(page), re.DOTALL)


def test_the_gardens_in_the_guide_are_what_it_says():
    settings = [
        Condition(name="example", **tomllib.loads(text)) for text in examples("gardens.md", "toml")
    ]
    assert [each.garden.build() for each in settings] == [corridor(6, 2, 0.1), FLOWERS]


def test_the_python_example_for_machine_teachers_runs(capsys):
    [example] = examples("optimal-teacher.md", "python")
    exec(example, {})
    summary, regret, _ = capsys.readouterr().out.splitlines()
    assert "8.63" in summary
    assert float(regret) > 0


def test_the_guide_lists_every_simulated_teacher():
    assert all(f"| `{name}` |" in read("optimal-teacher.md") for name in TEACHERS)
