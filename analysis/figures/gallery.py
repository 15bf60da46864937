"""Which figures a data set can support."""

from collections.abc import Callable

from matplotlib.figure import Figure

from analysis.figures import outcomes, progress, teaching
from analysis.results.record import Results

FIGURES: dict[str, Callable[[Results], Figure]] = {
    "outcomes": outcomes.outcomes,
    "comparison": outcomes.comparison,
    "trained_by_step": progress.trained_by_step,
    "learning": progress.learning,
    "feedback": teaching.feedback,
    "regret": teaching.regret,
    "accounts": teaching.accounts,
}


def figure_names(results: Results) -> list[str]:
    if results.dogs.empty:
        return []
    missing = {
        "comparison": results.no_model.empty,
        "learning": results.learning["dog"].nunique() < 2,
        "feedback": results.feedback.empty,
        "regret": results.regret.empty,
        "accounts": results.accounts.empty,
    }
    return [name for name in FIGURES if not missing.get(name)]


def draw_figures(results: Results) -> dict[str, Figure]:
    """Every figure that the data support, by the name of its files."""
    return {name: FIGURES[name](results) for name in figure_names(results)}
