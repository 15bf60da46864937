"""Write the report's folder: the page, the figures, the tables and the numbers."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis.dataset.text import protect
from analysis.figures.gallery import FIGURES, figure_names
from analysis.report.folder import require_free
from analysis.report.page import render_page
from analysis.results.record import Results
from analysis.style import FORMATS, save_figure
from analysis.workers import ALONE, Workers
from teaching.errors import InputError
from teaching.progress import Progress


def write_report(
    results: Results, out: Path | str, *, workers: Workers = ALONE, progress: Progress | None = None
) -> Path:
    """Write everything into `out`, in place of any earlier report, and return the page's path."""
    out = Path(out)
    require_free(out)
    try:
        out.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave new figures beside old numbers.
        with TemporaryDirectory(prefix=".pawlab-unfinished-", dir=out) as scratch:
            _write(results, Path(scratch), workers, progress)
            _replace(results, Path(scratch), out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error
    return out / "report.html"


def _write(results: Results, folder: Path, workers: Workers, progress: Progress | None) -> None:
    names = figure_names(results)
    # No figure needs the trials, which are too many to send to another process for nothing.
    light = replace(results, trials=pd.DataFrame())
    figures = [partial(_write_figure, light, name, folder / "figures") for name in names]
    _, *svgs = workers.run([partial(_write_numbers, results, folder), *figures], progress)
    page = render_page(results, dict(zip(names, svgs, strict=True)))
    # The script's hash covers its line endings, so they must not be translated.
    (folder / "report.html").write_bytes(page.encode())


def _write_figure(results: Results, name: str, folder: Path) -> bytes:
    save_figure(FIGURES[name](results), folder / name)
    return (folder / f"{name}.svg").read_bytes()


def _write_numbers(results: Results, folder: Path) -> None:
    (folder / "tables").mkdir()
    for name, table in results.tables().items():
        if not table.empty:
            path = folder / "tables" / f"{name}.csv"
            _for_spreadsheets(table, results).to_csv(path, index=False, lineterminator="\n")
    numbers = json.dumps(results.to_json(), indent=2, ensure_ascii=False, allow_nan=False)
    (folder / "results.json").write_text(numbers + "\n", encoding="utf-8")


def _for_spreadsheets(table: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Flags become 0 or 1, text cannot become a formula, and simulated data say so."""
    table = table.astype(dict.fromkeys(table.select_dtypes(["bool", "boolean"]), "Int8"))
    for name in table.select_dtypes(exclude="number"):
        cells = table[name].astype("category")
        table[name] = cells.cat.rename_categories(lambda text: protect(str(text)))
    marks = {"simulated": results.simulated, "test_runs": results.test_runs}
    return table.assign(**{name: 1 for name, applies in marks.items() if applies})


def _replace(results: Results, new: Path, out: Path) -> None:
    ours = [f"figures/{name}.{suffix}" for name in FIGURES for suffix in FORMATS]
    ours += [f"tables/{name}.csv" for name in results.tables()]
    for name in ("results.json", *ours, "report.html"):
        if (new / name).exists():
            (out / name).parent.mkdir(exist_ok=True)
            (new / name).replace(out / name)
        else:
            (out / name).unlink(missing_ok=True)
