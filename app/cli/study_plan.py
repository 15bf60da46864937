"""Check a study's analysis plan against the data that the study will give."""

from analysis.models.plan import AnalysisPlan
from app.study.schema import Study
from teaching.errors import InputError


def require_sound_plan(study: Study) -> None:
    """Loading a study leaves this out, since it takes pandas, which the server does without."""
    if study.analysis == AnalysisPlan():
        return
    from analysis.dataset.model import StudySettings
    from analysis.dataset.questions import values_of
    from analysis.models.planned import check_plan
    from analysis.results.variables import default_formulas, formula_columns

    settings = StudySettings.parse(study.version, study.document)
    levels = {factor.name: list(factor.levels) for factor in study.crossed}
    columns = formula_columns(settings)
    defaults = default_formulas(list(levels), settings, None, "score" in columns)
    asked = (settings.survey | settings.ratings).items()
    options = {name: values_of(question) for name, question in asked}
    try:
        plan = study.analysis.or_models(defaults)
        check_plan(plan, columns, levels | {"condition": list(study.levels)}, options)
    except InputError as error:
        raise InputError(f"In [analysis]: {error}") from None
