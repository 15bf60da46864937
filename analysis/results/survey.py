"""The survey's answers, summarised by question."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from analysis.dataset.model import StudySettings
from analysis.dataset.public import WITHHELD
from analysis.models.inference import finite

# A data set's templates are never run, so the parts that vary are shown as gaps.
TEMPLATED = re.compile(r"(\{\{.*?\}\}|\{%.*?%\})+", re.DOTALL)


@dataclass(frozen=True)
class Answers:
    """One question's answers: `counts` of choices or bands, `numbers`, or typed `texts`."""

    question: str
    prompt: str
    demographic: bool
    answered: int
    counts: dict[str, int | None] = field(default_factory=dict)
    """None for an option whose count a public export may have withheld."""
    numbers: dict[str, float | None] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)


def summarise_survey(
    survey: pd.DataFrame, people: pd.DataFrame, studies: Iterable[StudySettings]
) -> list[Answers]:
    """Answers are pooled over study versions only where the question read the same."""
    rows = survey.merge(people[["participant", "study_version"]], on="participant")
    wordings: dict[str, tuple[dict[str, Any], list[str]]] = {}
    for study in studies:
        for question in study.survey.values():
            wording = repr([question[key] for key in ("id", "prompt", "kind", "options")])
            wordings.setdefault(wording, (question, []))[1].append(study.version)
    found = []
    for question, versions in wordings.values():
        asked = (rows["question"] == question["id"]) & rows["study_version"].isin(versions)
        if asked.any():
            found.append(_summarise(question, rows.loc[asked, "answer"]))
    return found


def _summarise(question: dict[str, Any], given: "pd.Series[str]") -> Answers:
    prompt = TEMPLATED.sub("[…]", question["prompt"])
    about = (question["id"], prompt, bool(question["demographic"]), len(given))
    if question["kind"] == "text":
        return Answers(*about, texts=sorted(given))
    numbers = pd.to_numeric(given, errors="coerce")
    if question["kind"] == "number" and numbers.notna().all():
        summary = numbers.agg(["mean", "std", "median", "min", "max"])
        return Answers(*about, numbers={str(name): finite(v) for name, v in summary.items()})
    tally = {str(answer): int(count) for answer, count in given.value_counts().items()}
    # By length first, so that a public export's bands run 0 to 9, 10 to 19, 100 to 109.
    others = sorted(tally, key=lambda answer: (not answer[0].isdigit(), len(answer), answer))
    options = [option for option in question["options"] if not TEMPLATED.search(option)]
    order = dict.fromkeys([*options, *others])
    unseen = None if WITHHELD in tally else 0
    return Answers(*about, counts={answer: tally.get(answer, unseen) for answer in order})


def survey_table(survey: Iterable[Answers]) -> pd.DataFrame:
    """A row for each choice's count and each number's statistic. Typed text is left out."""
    rows = [
        (each.question, each.prompt, each.answered, item, value)
        for each in survey
        for item, value in {**each.counts, **each.numbers}.items()
    ]
    return pd.DataFrame(rows, columns=["question", "prompt", "answered", "item", "value"])


def typed_table(survey: Iterable[Answers]) -> pd.DataFrame:
    rows = [(each.question, text) for each in survey for text in each.texts]
    return pd.DataFrame(rows, columns=["question", "answer"])
