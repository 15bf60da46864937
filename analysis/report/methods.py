"""The Method paragraphs. They state only what the data set records."""

from collections.abc import Iterator

from markupsafe import Markup

from analysis.report.blocks import Chapter, paragraph
from analysis.report.design import design_sentences
from analysis.report.history import history_sentences
from analysis.report.one_way import analysis_sentences
from analysis.report.sample import participant_sentences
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
            ]
        found["Analysis"] = [*analysis_sentences(results), *chapter.analysis, *_closing(results)]
    return {title: paragraph(sentences) for title, sentences in found.items()}


def _rounds(results: Results) -> Iterator[str]:
    words, groups = results.words, len(results.conditions)
    done = sorted(set(results.participants[words.many].dropna()))
    rounds = counted(done[-1], words.one, words.many)
    span = f"{done[0]} to " * (len(done) > 1)
    where = f", in one of {groups} conditions" * (groups > 1)
    yield f"Each participant had {span}{rounds}{where}."


def _closing(results: Results) -> Iterator[str]:
    yield (
        "Confidence intervals for observed rates and means treat the participant as the unit of "
        f"sampling. The analysis used Pawlab {results.software['pawlab']}."
    )
