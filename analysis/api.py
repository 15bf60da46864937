"""The analysis as a Python API. `docs/analysis.md` has examples."""

from analysis.dataset.reading import read_dataset
from analysis.models.model import Model, fit_model
from analysis.models.steps import StepsModel, fit_steps
from analysis.models.success import SuccessModel, fit_success
from analysis.models.trend import Trend, fit_trend
from analysis.report.contents import draw_figures, method_paragraphs, result_paragraphs
from analysis.report.writing import write_report
from analysis.results.compute import analyze
from analysis.results.record import Results
from analysis.style import save_figure
from analysis.workers import start_workers

__all__ = [
    "Model",
    "Results",
    "StepsModel",
    "SuccessModel",
    "Trend",
    "analyze",
    "draw_figures",
    "fit_model",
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
