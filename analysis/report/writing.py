"""Write the report's folder: the page, the figures, the tables and the numbers."""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis.dataset.text import protect
from analysis.figures.gallery import FIGURES, figure_names
from analysis.report.folder import require_free
from analysis.report.page import render_page
from analysis.results.record import Results
from analysis.style import FORMATS, save_figure
from teaching.errors import InputError


def write_report(
    results: Results, out: Path | str, progress: Callable[[int, int], None] | None = None
) -> Path:
    """Write everything into `out`, in place of any earlier report, and return the page's path."""
    out = Path(out)
    require_free(out)
    try:
        out.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave new figures beside old numbers.
        with TemporaryDirectory(prefix=".pawlab-unfinished-", dir=out) as scratch:
            _write(results, Path(scratch), progress or (lambda done, total: None))
            _replace(results, Path(scratch), out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error
    return out / "report.html"


def _write(results: Results, folder: Path, progress: Callable[[int, int], None]) -> None:
    names, svgs = figure_names(results), {}
    for done, name in enumerate(names):
        progress(done, len(names) + 1)
        save_figure(FIGURES[name](results), folder / "figures" / name)
        svgs[name] = (folder / "figures" / f"{name}.svg").read_bytes()
    progress(len(names), len(names) + 1)
    (folder / "tables").mkdir()
    for name, table in results.tables().items():
        if not table.empty:
            path = folder / "tables" / f"{name}.csv"
            _for_spreadsheets(table, results).to_csv(path, index=False, lineterminator="\n")
    numbers = json.dumps(results.to_json(), indent=2, ensure_ascii=False, allow_nan=False)
    (folder / "results.json").write_text(numbers + "\n", encoding="utf-8")
    # The script's hash covers its line endings, so they must not be translated.
    (folder / "report.html").write_bytes(render_page(results, svgs).encode())


def _for_spreadsheets(table: pd.DataFrame, results: Results) -> pd.DataFrame:
    """Flags become 0 or 1, text cannot become a formula, and simulated data say so."""
    table = table.astype(dict.fromkeys(table.select_dtypes(["bool", "boolean"]), "Int8"))
    for name in table.select_dtypes(exclude="number"):
        cells = table[name].astype("category")
        table[name] = cells.cat.rename_categories(lambda text: protect(str(text)))
    return table.assign(simulated=1) if results.simulated else table


def _replace(results: Results, new: Path, out: Path) -> None:
    ours = [f"figures/{name}.{suffix}" for name in FIGURES for suffix in FORMATS]
    ours += [f"tables/{name}.csv" for name in results.tables()]
    for name in ("results.json", *ours, "report.html"):
        if (new / name).exists():
            (out / name).parent.mkdir(exist_ok=True)
            (new / name).replace(out / name)
        else:
            (out / name).unlink(missing_ok=True)
