"""Write the report's folder: the page, the figures, the tables and the numbers."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from analysis.dataset.text import protect
from analysis.report.blocks import Figure
from analysis.report.contents import Contents, compose
from analysis.report.folder import LISTING, earlier_files, require_free
from analysis.report.latex import to_latex
from analysis.report.manuscript import Part
from analysis.report.page import PICTURE_BYTES, Pictures, render_page
from analysis.report.paper import paper_parts
from analysis.report.word import to_word
from analysis.results.record import Results
from analysis.style import FORMATS, FULL_WIDTH, HALF_WIDTH, data_url, save_figure
from analysis.workers import ALONE, Workers
from teaching.errors import InputError
from teaching.progress import Progress


def write_report(
    results: Results, out: Path | str, *, workers: Workers = ALONE, progress: Progress | None = None
) -> Path:
    """Write everything into `out`, in place of any earlier report, and return the page's path."""
    out = Path(out)
    require_free(out)
    contents = compose(results)
    try:
        out.mkdir(parents=True, exist_ok=True)
        # An interrupted run must not leave new figures beside old numbers.
        with TemporaryDirectory(prefix=".pawlab-unfinished-", dir=out) as scratch:
            _write(results, contents, Path(scratch), workers, progress)
            _replace(Path(scratch), out, {*earlier_files(out), *_possible_files(results, contents)})
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error
    return out / "report.html"


def _write(
    results: Results, contents: Contents, folder: Path, workers: Workers, progress: Progress | None
) -> None:
    figures = contents.figures
    # No figure needs the trials, which are too many to send to another process for nothing.
    light = replace(results, trials=pd.DataFrame())
    room = PICTURE_BYTES // max(2 * len(figures), 1)
    drawings = [partial(_write_figure, light, each, folder / "figures", room) for each in figures]
    paper = partial(_write_paper, list(paper_parts(results, contents)), folder)
    _, _, *drawn = workers.run(
        [partial(_write_numbers, results, folder), paper, *drawings], progress
    )
    pictures = {each.name: urls for each, urls in zip(figures, drawn, strict=True)}
    # The script's hash covers its line endings, so they must not be translated.
    (folder / "report.html").write_bytes(render_page(results, contents, pictures).encode())


def _write_figure(results: Results, figure: Figure, folder: Path, room: int) -> Pictures:
    wide = figure.draw(results, FULL_WIDTH)
    save_figure(wide, folder / figure.name)
    svg = (folder / f"{figure.name}.svg").read_bytes()
    return Pictures(data_url(wide, room, svg), data_url(figure.draw(results, HALF_WIDTH), room))


def _write_paper(parts: list[Part], folder: Path) -> None:
    (folder / "report.docx").write_bytes(to_word(parts))
    (folder / "report.tex").write_bytes(to_latex(parts))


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


def _possible_files(results: Results, contents: Contents) -> list[str]:
    figures = [f"figures/{name}.{suffix}" for name in contents.undrawn for suffix in FORMATS]
    return [*figures, *(f"tables/{name}.csv" for name in results.tables())]


def _replace(new: Path, out: Path, earlier: set[str]) -> None:
    """Move the new files in, and remove those that only the earlier report had."""
    written = sorted(path.relative_to(new).as_posix() for path in new.rglob("*") if path.is_file())
    for name in earlier - set(written):
        (out / name).unlink(missing_ok=True)
    (out / LISTING).write_text("\n".join(written) + "\n", encoding="utf-8")
    for name in sorted(written, key=lambda name: name != "results.json"):
        (out / name).parent.mkdir(exist_ok=True)
        (new / name).replace(out / name)
