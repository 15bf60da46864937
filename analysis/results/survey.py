"""The answers to the study's questions: by question and, for a scale, by condition."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from analysis.dataset.model import Dataset
from analysis.dataset.public import WITHHELD
from analysis.dataset.questions import SEPARATOR, values_of
from analysis.models.inference import finite
from analysis.results.summaries import estimate

# A data set's templates are never run, so the parts that vary are shown as gaps.
TEMPLATED = re.compile(r"(\{\{.*?\}\}|\{%.*?%\})+", re.DOTALL)
SCALES = ("scale", "slider")

Question = dict[str, Any]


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
    about: str = ""
    """What a reader needs beside the prompt, such as the ends of a scale."""
    in_task: bool = False
    span: str = ""
    """Of a scale, as in "1 (“Never”) to 7 (“Always”)"."""


def summarise_answers(
    dataset: Dataset, people: pd.DataFrame, rounds: pd.DataFrame
) -> tuple[list[Answers], pd.DataFrame]:
    """Each question's answers, and each scale's mean in each condition."""
    found, scales = [], []
    owners = people.filter(["participant", "study_version"])
    # An answer given in the task belongs to its round's condition, and any other to the person's.
    for name, table, placed in (
        ("ratings", dataset.ratings, rounds[["participant", dataset.kind.keys.round, "condition"]]),
        ("survey", dataset.survey, people[["participant", "condition"]]),
    ):
        if table is None:
            continue
        rows = table.drop(columns="condition").merge(placed).merge(owners)
        asked = {version: getattr(study, name) for version, study in dataset.studies.items()}
        for question, given in _by_question(rows, asked):
            found.append(answers := _summarise(question, given["answer"], name == "ratings"))
            if question["kind"] in SCALES and answers.numbers and question.get("answer") is None:
                scales.append(_by_condition(question, given).assign(prompt=answers.prompt))
    return found, pd.concat(scales, ignore_index=True) if scales else pd.DataFrame()


def _by_question(
    rows: pd.DataFrame, asked: Mapping[str, Mapping[str, Question]]
) -> Iterator[tuple[Question, pd.DataFrame]]:
    """Answers are pooled by the question's ID, unless its possible answers changed."""
    meanings: dict[str, dict[str, Question]] = {}
    for version, questions in asked.items():
        for each in questions.values():
            meaning = repr([*(each[key] for key in ("id", "kind", "min", "max")), values_of(each)])
            meanings.setdefault(meaning, {})[version] = each
    found = []
    for versions in meanings.values():
        own = rows[rows["question"] == next(iter(versions.values()))["id"]]
        if len(own := own[own["study_version"].isin(list(versions))]):
            met = set(own["study_version"])
            answered = [version for version in versions if version in met]
            first, *later = map(versions.__getitem__, answered)
            reworded = any(_wording(each) != _wording(first) for each in later)
            found.append((first | {"reworded": reworded}, answered[0], own))
    kinds = Counter(question["id"] for question, _, _ in found)
    for question, version, own in found:
        yield question | {"since": version[:7] * (kinds[question["id"]] > 1)}, own


def _wording(question: Question) -> object:
    return _prompt(question), question["options"], question.get("labels")


def _prompt(question: Question) -> str:
    """Where the possible answers changed, it says which version's are meant."""
    since = [f"[in {version}]"] if (version := question.get("since")) else []
    return TEMPLATED.sub(
        "[…]", " ".join([question["prompt"], *(question.get("row") or ())[1:], *since])
    )


def _summarise(question: Question, given: "pd.Series[str]", in_task: bool) -> Answers:
    blank = Answers(
        question["id"],
        _prompt(question),
        bool(question["demographic"]),
        len(given),
        about=_about(question),
        in_task=in_task,
        span=_span(question),
    )
    if question["kind"] == "text":
        return replace(blank, texts=sorted(given))
    numbers = pd.to_numeric(given, errors="coerce")
    if not question["options"] and numbers.notna().all():
        summary = numbers.agg(["mean", "std", "median", "min", "max"])
        return replace(blank, numbers={str(name): finite(v) for name, v in summary.items()})
    chosen = (
        given.str.split(SEPARATOR, regex=False).explode()
        if question["kind"] == "several"
        else given
    )
    tally = {str(answer): int(count) for answer, count in chosen.value_counts().items()}
    # By length first, so that a public export's bands run 0 to 9, 10 to 19, 100 to 109.
    others = sorted(tally, key=lambda answer: (not answer[0].isdigit(), len(answer), answer))
    wording = {
        value: TEMPLATED.sub("[…]", text)
        for value, text in zip(values_of(question), question["options"], strict=True)
        if not TEMPLATED.search(value)
    }
    if len(set(wording.values())) < len(wording):
        wording = {value: value for value in wording}
    unseen = None if WITHHELD in tally else 0
    order = dict.fromkeys([*wording, *others])
    return replace(blank, counts={wording.get(x, x): tally.get(x, unseen) for x in order})


def _span(question: Question) -> str:
    if question["kind"] not in SCALES:
        return ""
    labels = question.get("labels") or [""]
    return " to ".join(
        f"{question[end]}" + f" (“{TEMPLATED.sub('[…]', label)}”)" * bool(label)
        for end, label in (("min", labels[0]), ("max", labels[-1]))
    )


def _about(question: Question) -> str:
    sentences = [f"From {span}."] if (span := _span(question)) else []
    if question["kind"] == "several":
        sentences.append("Each could name several.")
    if question["reworded"]:
        sentences.append("A later study version worded it differently.")
    if question.get("answer") is not None:
        sentences.append("An attention check, so those whom it excluded are not counted here.")
    return " ".join(sentences)


def _by_condition(question: Question, rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.assign(mean=pd.to_numeric(rows["answer"]))
    counts = rows.groupby("condition", observed=True).agg(
        participants=("participant", "nunique"), answers=("mean", "size"), sd=("mean", "std")
    )
    table = counts.join(estimate(rows, "mean", limits=(question["min"], question["max"])))
    return table.reset_index().astype({"condition": str}).assign(question=question["id"])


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
