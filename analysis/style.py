"""The project's look for figures, and saving one as SVG, PDF and PNG.

Draw inside `styled()`, which is a context manager and a decorator, and never through pyplot:

    @styled()
    def curve(xs, ys) -> Figure:
        figure = new_figure(HALF_WIDTH, 2.4)
        figure.subplots().plot(xs, ys)
        return figure

    save_figure(curve([1, 2], [3, 4]), Path("out/curve"))
"""

import zlib
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal
from matplotlib.text import Text

# A journal's text width and column width, in inches.
FULL_WIDTH = 7.0
HALF_WIDTH = 3.4

# Okabe and Ito's palette, which stays distinct under the common colour-vision deficiencies.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
INK = "#1F2933"
GREY = "#66727F"
FAINT = "#E4E7EB"
COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, GREY)
# Series differ in shape as well, so that they survive printing in grey.
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")

PNG_DPI = 300
PAGE_DPIS = (200, 140, 100, 70)
# Without dates, the same data always give the same bytes. Flat colour suits run-length coding.
_SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": dict.fromkeys(["Date", "Creator", "Format", "Type"])},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_type": zlib.Z_RLE}},
}
FORMATS = tuple(_SAVE_OPTIONS)

_SETTINGS: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.sans-serif": ["Arial", "Liberation Sans", "DejaVu Sans"],
    "font.size": 9,
    "text.color": INK,
    "text.usetex": False,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.facecolor": "white",
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    # A fixed height spares matplotlib from measuring every tick to place the title.
    "axes.titley": 1.0,
    "axes.titlepad": 7,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.5,
    "lines.markersize": 4.5,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.size": 3,
    "ytick.major.size": 3,
    "xtick.major.width": 0.7,
    "ytick.major.width": 0.7,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "figure.facecolor": "white",
    "figure.constrained_layout.wspace": 0.06,
    "figure.constrained_layout.hspace": 0.06,
    "savefig.bbox": "standard",
    # Journals refuse Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "pawlab",
}


@contextmanager
def styled() -> Iterator[None]:
    """Apply the project's look, and put the caller's settings back afterwards."""
    with matplotlib.rc_context(_SETTINGS):
        yield


def new_figure(width: float = FULL_WIDTH, height: float = 3.0) -> Figure:
    """An empty figure that lays itself out. Call it inside `styled()`."""
    return Figure(figsize=(width, height), layout="constrained")


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def literal(text: str) -> str:
    """Keep a user's text from being read as a formula."""
    return text.replace("$", r"\$")


@styled()
def save_figure(figure: Figure, stem: Path | str, formats: tuple[str, ...] = FORMATS) -> list[Path]:
    """Write `stem` plus each format's suffix, and return the paths. This fixes the layout."""
    stem = Path(stem)
    stem.parent.mkdir(parents=True, exist_ok=True)
    _fix_layout(figure)
    paths = [stem.with_name(f"{stem.name}.{suffix}") for suffix in formats]
    for suffix, path in zip(formats, paths, strict=True):
        with _outlined(figure) if suffix == "pdf" else nullcontext():
            figure.savefig(path, dpi=PNG_DPI, **_SAVE_OPTIONS[suffix])
    return paths


@styled()
def data_url(figure: Figure, room: int, svg: bytes | None = None) -> str:
    """The figure for a page: as SVG, which may be given, or as pixels if that is over `room`."""
    _fix_layout(figure)
    found, media = svg or _encoded(figure, "svg"), "svg+xml"
    for dpi in PAGE_DPIS:
        if len(found) * 4 / 3 <= room:
            break
        found, media = _encoded(figure, "webp", dpi=dpi), "webp"
    return f"data:image/{media};base64,{b64encode(found).decode()}"


@contextmanager
def _outlined(figure: Figure) -> Iterator[None]:
    """Draw letters as shapes, since embedding their fonts takes longer than all the rest."""
    plain = [text for text in figure.findobj(Text) if not text.get_path_effects()]
    for text in plain:
        text.set_path_effects([Normal()])
    try:
        yield
    finally:
        for text in plain:
            text.set_path_effects([])


def _encoded(figure: Figure, suffix: str, **options: Any) -> bytes:
    file = BytesIO()
    figure.savefig(file, format=suffix, **_SAVE_OPTIONS.get(suffix, {}), **options)
    return file.getvalue()


def _fix_layout(figure: Figure) -> None:
    """Laying out is the slow part, and matplotlib would repeat it for every format."""
    if (engine := figure.get_layout_engine()) is not None:
        engine.execute(figure)
        figure.set_layout_engine(None)
