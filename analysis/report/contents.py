"""Put the report together from the frame's parts and the task's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from markupsafe import Markup
from matplotlib.figure import Figure as Drawing

from analysis.report import one_way, outcomes
from analysis.report.apa import whole
from analysis.report.blocks import Block, Chapter, Figure, Notice, Section, Table, Tile, paragraph
from analysis.report.design import settings_table
from analysis.report.history import history_blocks
from analysis.report.methods import method
from analysis.report.sample import sample_section
from analysis.results.kinds import task_module
from analysis.results.record import Results
from analysis.style import FULL_WIDTH

NOBODY = "No participant is included, so there is nothing to estimate."


@dataclass(frozen=True)
class Contents:
    chapter: Chapter
    opening: Markup
    tiles: list[Tile]
    summary: list[Block]
    sections: list[Section]
    record: Section
    """Comes last, after the text for a paper."""
    text: dict[str, dict[str, Markup]]
    """The Method and the Results, each with its paragraphs by title."""
    undrawn: list[str]
    """The names of the figures that these data do not support."""

    def blocks(self) -> Iterator[Block]:
        yield from self.summary
        for section in (*self.sections, self.record):
            yield from section.blocks

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks() if isinstance(block, Figure)]


def compose(results: Results) -> Contents:
    """Everything that there is to show, in order."""
    analysed, assigned = (whole(results.flow[key].sum()) for key in ("analysed", "assigned"))
    of_all = f"of {assigned} {'assigned' if results.replayed else 'in the table'}"
    tiles = [Tile("Participants analysed", analysed, of_all)]
    summary: list[Block] = [Notice("Before you read on", [*results.notes, *results.history])]
    sections = [sample_section(results)]
    if results.rounds.empty:
        chapter, opening = Chapter(), [NOBODY]
        findings = {"Results": paragraph(["No participant was included, so there are no results."])}
    else:
        chapter = task_module(results.kind, "presenting").chapter(results)
        opening = [*outcomes.plain_outcomes(results), *one_way.plain(results), *chapter.opening]
        tiles += [*outcomes.outcome_tiles(results), *one_way.tiles(results)]
        summary.append(outcomes.outcome_figure(results))
        observed = [outcomes.outcome_table(results), outcomes.benchmark_table(results)]
        sections += [
            Section("outcomes", "Success and steps", [*observed, *one_way.blocks(results)]),
            outcomes.learning_section(results),
            *chapter.sections,
        ]
        findings = _findings(results, chapter)
    return Contents(
        chapter,
        paragraph(opening),
        tiles,
        summary=list(filter(None, summary)),
        sections=[_shown(section) for section in sections if section],
        record=_shown(_record(results, chapter)),
        text={"Method": method(results, chapter), "Results": findings},
        undrawn=[
            x.name for each in sections for x in each.blocks if isinstance(x, Figure) and not x
        ],
    )


def _shown(section: Section) -> Section:
    return replace(section, blocks=list(filter(None, section.blocks)))


def _findings(results: Results, chapter: Chapter) -> dict[str, Markup]:
    """They report differences between conditions, and never their cause."""
    found = {
        "Success": [*outcomes.success_sentences(results), *one_way.success_sentences(results)],
        "Steps when successful": [
            *outcomes.steps_sentences(results),
            *one_way.steps_sentences(results),
        ],
        "Comparison with other teachers": list(outcomes.benchmark_sentences(results)),
    }
    for title, sentences in chapter.findings.items():
        found.setdefault(title, []).extend(sentences)
    return {title: paragraph(sentences) for title, sentences in found.items() if any(sentences)}


def _record(results: Results, chapter: Chapter) -> Section:
    versions = list(results.software.items())
    software = Table("software", "Software", ["Software", "Version"], versions, words=2)
    conditions = chapter.conditions or settings_table(results)
    return Section(
        "record", "Versions and changes", [conditions, *history_blocks(results), software]
    )


def method_paragraphs(results: Results) -> dict[str, Markup]:
    return compose(results).text["Method"]


def result_paragraphs(results: Results) -> dict[str, Markup]:
    return compose(results).text["Results"]


def draw_figures(results: Results) -> dict[str, Drawing]:
    """Every figure that the data support, by the name of its files."""
    return {each.name: each.draw(results, FULL_WIDTH) for each in compose(results).figures}
