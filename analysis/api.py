"""The analysis as a Python API. `docs/analysis.md` has examples."""

from analysis.dataset.reading import read_dataset
from analysis.models.steps import StepsModel, fit_steps
from analysis.models.success import SuccessModel, Trend, fit_success, fit_trend
from analysis.report.contents import draw_figures, method_paragraphs, result_paragraphs
from analysis.report.writing import write_report
from analysis.results.compute import analyze
from analysis.results.record import Results
from analysis.style import save_figure
from analysis.workers import start_workers

__all__ = [
    "Results",
    "StepsModel",
    "SuccessModel",
    "Trend",
    "analyze",
    "draw_figures",
    "fit_steps",
    "fit_success",
    "fit_trend",
    "method_paragraphs",
    "read_dataset",
    "result_paragraphs",
    "save_figure",
    "start_workers",
    "write_report",
]
