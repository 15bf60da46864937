"""The Method paragraphs. They state only what the data set records."""

from collections.abc import Iterator

from markupsafe import Markup

from analysis.models.inference import listed
from analysis.report import model_text, one_way
from analysis.report.blocks import Chapter, paragraph
from analysis.report.design import design_sentences, factor_sentence
from analysis.report.history import history_sentences
from analysis.report.sample import participant_sentences
from analysis.report.scales import question_sentences
from analysis.results.record import Results
from analysis.wording import counted


def method(results: Results, chapter: Chapter) -> dict[str, Markup]:
    found = {"Participants": [*participant_sentences(results), *history_sentences(results)]}
    if len(results.rounds):
        # A bare table does not record the task, and a method section must not guess at it.
        if results.replayed:
            found["Design and procedure"] = [
                *_rounds(results),
                *chapter.procedure,
                *design_sentences(results),
                *question_sentences(results),
            ]
        models = list(model_text.analysis_sentences(results))
        conditions = list(one_way.analysis_sentences(results)) * results.is_one_way
        if results.analyses.planned:
            conditions[:0] = ["All other analyses were exploratory."]
        first, second = (models, conditions) if results.analyses.planned else (conditions, models)
        found["Analysis"] = [*first, *second, *chapter.analysis, *_closing(results)]
    return {title: paragraph(sentences) for title, sentences in found.items()}


def _rounds(results: Results) -> Iterator[str]:
    words = results.words
    offered = {name for study in results.studies for name in study.conditions}
    empty = len(offered - {each.name_in_study for each in results.conditions})
    if results.is_within and not results.factors:
        yield f"Over its versions, the study had {len(results.conditions) + empty} conditions."
    else:
        yield factor_sentence(results.factors, len(results.conditions) + empty)
    if empty:
        yield f"Nobody was assigned to {empty} of its conditions."
    done = sorted(set(results.participants[results.keys.rounds].dropna()))
    rounds = f"{done[0]} to " * (len(done) > 1) + counted(done[-1], words.one, words.many)
    designs = [each.design for each in results.studies]
    if results.is_within and len({(each.rounds, len(each.orders)) for each in designs}) == 1:
        yield (
            f"Each participant had {rounds}, in blocks of {designs[0].rounds} with one condition "
            f"each. The blocks came in {len(designs[0].orders)} orders, balanced for position and "
            "carry-over."
        )
    else:
        yield f"Each participant had {rounds}."
    if any(practice := sorted({each.practice_rounds for each in designs})):
        count = listed(practice, "or")
        noun = words.one if practice == [1] else words.many
        yield f"Participants began with {count} more {noun} for practice, which we did not analyse."


def _closing(results: Results) -> Iterator[str]:
    yield (
        "The level of significance was .05. Confidence intervals for observed rates and means "
        f"treat the participant as the unit of sampling. "
        f"The analysis used Pawlab {results.software['pawlab']}."
    )
