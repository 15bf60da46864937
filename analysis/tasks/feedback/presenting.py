"""The dog's part of the report."""

from markupsafe import Markup

from analysis.report.apa import MISSING, number
from analysis.report.blocks import Chapter
from analysis.report.tables import texts, yes_no
from analysis.results.record import Results
from analysis.tasks.feedback import assumed, days, trend
from analysis.tasks.feedback.procedure import conditions_table, is_in_days, procedure_sentences
from analysis.tasks.feedback.teachers import teacher_sentences, teachers_section
from analysis.tasks.feedback.teaching import teaching_section, teaching_sentences

REFERENCE = Markup(
    "Chuang, Y.-S., Zhang, X., Ma, Y., Ho, M. K., Austerweil, J. L., &amp; Zhu, X. (2021). Using "
    "machine teaching to investigate human assumptions when teaching reinforcement learners. "
    "<i>Proceedings of the Annual Meeting of the Cognitive Science Society, 43</i>."
)


def chapter(results: Results) -> Chapter:
    task_is_known = any(each.settings for each in results.conditions)
    return Chapter(
        opening=[*trend.plain(results), *days.plain(results)],
        sections=[
            trend.section(results),
            days.section(results),
            teachers_section(results),
            teaching_section(results),
            assumed.section(results),
        ],
        columns=_columns(results),
        conditions=conditions_table(results),
        procedure=list(procedure_sentences(results)) if results.replayed else [],
        analysis=[*trend.analysis_sentences(results), *assumed.method(results)],
        findings={
            "Success": list(trend.sentences(results)),
            "Training in days": list(days.sentences(results)),
            "Comparison with other teachers": list(teacher_sentences(results)),
            "How they taught (exploratory)": list(teaching_sentences(results)),
            "The assumed learner (exploratory)": list(assumed.sentences(results)),
        },
        references=[REFERENCE] * (task_is_known and results.steps_matter)
        + [days.REFERENCE] * is_in_days(results),
        can_succeed=len(days.scripted(results)) < len(results.conditions),
    )


def _columns(results: Results) -> dict[str, list[str]]:
    dogs = results.rounds

    def over(column: str, digits: int) -> list[str]:
        """A failed dog would have taken at least this many more."""
        gaps = texts(dogs[column], lambda value: number(value, digits, "+"))
        pairs = zip(gaps, dogs["success"].tolist(), strict=True)
        return [gap if trained or gap == MISSING else f"≥ {gap}" for gap, trained in pairs]

    computed = "Over optimum" if results.own.baselines["exact"].all() else "Over computed"
    return {
        "Over published": over("over_published", 0),
        computed: over("over_computed", 2),
        "Regret": texts(dogs["regret"], number),
        "Out of reach": texts(dogs["out_of_reach"], number),
        "Led away": texts(dogs["led_away"], yes_no),
        "Positive cycle": texts(dogs["positive_cycle"], yes_no),
    }
