"""Put the report together from the frame's parts and the task's."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from markupsafe import Markup
from matplotlib.figure import Figure as Drawing

from analysis.report import model_text, models, one_way, outcomes, scales
from analysis.report.apa import whole
from analysis.report.blocks import Block, Chapter, Figure, Notice, Section, Table, Tile, paragraph
from analysis.report.design import settings_table
from analysis.report.history import history_blocks
from analysis.report.methods import method
from analysis.report.sample import sample_section
from analysis.results.kinds import measures_of, task_module
from analysis.results.record import Results
from analysis.style import FULL_WIDTH
from analysis.wording import counted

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
        nothing = paragraph(["No participant was included, so there are no results."])
        findings = {"Results": {"Results": nothing}}
    else:
        chapter = task_module(results.kind, "presenting").chapter(results)
        opening = _found(results, chapter)
        if chapter.figure:
            tiles += chapter.tiles
            summary.append(chapter.figure)
        elif chapter.can_succeed:
            opening[:0] = outcomes.plain_outcomes(results)
            tiles += outcomes.outcome_tiles(results)
            tiles += one_way.tiles(results) if _conditions_lead(results) else ()
            summary.append(outcomes.outcome_figure(results))
        sections += [_readable(each, results) for each in _sections(results, chapter)]
        findings = _findings(results, chapter)
    return Contents(
        chapter,
        paragraph(opening),
        tiles,
        summary=list(filter(None, summary)),
        sections=[_shown(section) for section in sections if section],
        record=_shown(_record(results, chapter)),
        text={"Method": method(results, chapter), **findings},
        undrawn=[
            x.name for each in sections for x in each.blocks if isinstance(x, Figure) and not x
        ],
    )


def _readable(section: Section, results: Results) -> Section:
    if not outcomes.is_crowded(results):
        return section
    blocks = [
        replace(each, shown=False) if isinstance(each, Figure) and not each.any_size else each
        for each in section.blocks
    ]
    return replace(section, blocks=blocks)


def _shown(section: Section) -> Section:
    return replace(section, blocks=list(filter(None, section.blocks)))


def _conditions_lead(results: Results) -> bool:
    """Whether success by condition is the main test, for want of a plan or of factors."""
    modelled = [model.outcome for model in results.analyses.main.models]
    # A model that was asked for takes the place of the default ones, but not of a study's headline.
    if not modelled and results.replayed and len(results.outcomes) > 1:
        modelled = list(measures_of(results.kind).outcomes or ["success"])
    by_default = not results.analyses.planned and "success" in modelled
    return results.is_one_way and by_default and results.rounds["success"].nunique() > 1


def _found(results: Results, chapter: Chapter) -> list[str]:
    """The opening's verdicts. With a plan, nothing exploratory is among them."""
    if results.analyses.planned:
        count = counted(len(results.departures), "way")
        return [
            *model_text.plain(results, results.analyses.main.models),
            *model_text.plain_comparisons(results),
            f"The study departed from its plan in {count}, listed below."
            * bool(results.departures),
        ]
    fitted = [model for _, model in results.analyses.models if model.rows]
    explored = not results.analyses.main.models and bool(fitted)
    verdicts = list(one_way.plain(results)) if _conditions_lead(results) else []
    if explored or not _conditions_lead(results):
        verdicts += model_text.plain(results, fitted)
    return [*verdicts, "These tests are exploratory." * explored, *chapter.opening]


def _sections(results: Results, chapter: Chapter) -> list[Section]:
    observed: list[Block] = [outcomes.outcome_table(results), outcomes.benchmark_table(results)]
    compared = list(one_way.blocks(results)) if results.is_one_way else []
    first = Section("outcomes", "Success and steps", observed)
    tested = [Section("conditions", "Conditions compared", compared), models.main_section(results)]
    later = [models.exploratory_section(results), *chapter.sections]
    if results.analyses.planned:
        tested, later = tested[1:], [replace(x, tag="Exploratory") for x in (tested[0], *later)]
    sections = [
        first,
        *tested,
        scales.scales_section(results),
        outcomes.learning_section(results),
        *later,
    ]
    if chapter.figure and not results.analyses.planned:
        sections.sort(key=lambda section: section not in chapter.sections)
    left_out = () if chapter.can_succeed else ("outcomes", "conditions", "learning")
    return [section for section in sections if section.name not in left_out]


def _findings(results: Results, chapter: Chapter) -> dict[str, dict[str, Markup]]:
    """They report differences between conditions, and never their cause."""
    main = {
        "Success": list(outcomes.success_sentences(results)),
        "Steps when successful": list(outcomes.steps_sentences(results)),
        **model_text.paragraphs(results, models.shown_models(results)),
        **model_text.comparison_paragraphs(results),
        "Departures from the plan": results.departures,
        "Ratings": list(scales.scale_sentences(results)),
    }
    exploratory = model_text.paragraphs(results, results.analyses.exploratory)
    unplanned = exploratory if results.analyses.planned else main
    others: list[tuple[str, Iterable[str]]] = [
        ("Success", one_way.success_sentences(results) if results.is_one_way else ()),
        ("Steps when successful", one_way.steps_sentences(results) if results.is_one_way else ()),
        ("Comparison with other teachers", outcomes.benchmark_sentences(results)),
        *chapter.findings.items(),
    ]
    for title, sentences in others:
        unplanned.setdefault(title, []).extend(sentences)
    for title in () if chapter.can_succeed else ("Success", "Steps when successful"):
        main[title] = unplanned[title] = []
    parts = {
        part: {title: paragraph(text) for title, text in paragraphs.items() if any(text)}
        for part, paragraphs in (("Results", main), ("Exploratory results", exploratory))
    }
    return {part: paragraphs for part, paragraphs in parts.items() if paragraphs}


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
    text = compose(results).text
    exploratory = text.get("Exploratory results", {})
    return text["Results"] | {f"Exploratory: {title}": each for title, each in exploratory.items()}


def draw_figures(results: Results) -> dict[str, Drawing]:
    """Every figure that the data support, by the name of its files."""
    return {each.name: each.draw(results, FULL_WIDTH) for each in compose(results).figures}
