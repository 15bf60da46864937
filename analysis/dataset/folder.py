"""Write a folder so that it appears whole or not at all, and never over someone's files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from analysis.dataset.manifest import MANIFEST, checksum, read_manifest
from teaching.errors import InputError

UNFINISHED = ".pawlab-unfinished-"
_DESKTOP_LITTER = {".DS_Store", "Thumbs.db"}


@contextmanager
def staged(out: Path, replace: bool) -> Iterator[Path]:
    """Yield an empty folder, whose contents become `out` if the block ends without an error."""
    _require_free(out, replace)
    # It may hold private rows, which must not be shared along with a public export.
    if left := next(out.glob(UNFINISHED + "*"), None):
        raise InputError(f"{left} is an unfinished export. If none is running, delete it.")
    # An existing folder may be a mount or the working directory, so it is filled in place.
    existed = out.exists()
    beside = out if existed else out.parent
    try:
        beside.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=UNFINISHED, dir=beside) as scratch:
            new, old = Path(scratch, "new"), Path(scratch, "old")
            new.mkdir()
            yield new
            _require_free(out, replace)
            if existed:
                old.mkdir()
                _swap(out, new, old)
            else:
                new.rename(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from error


def _swap(out: Path, new: Path, old: Path) -> None:
    # The manifest leaves first and arrives last, so a mixture never passes for an export.
    leaving = sorted(_entries(out), key=lambda path: path.name != MANIFEST)
    arriving = sorted(new.iterdir(), key=lambda path: path.name == MANIFEST)
    moves = [(path, old / path.name) for path in leaving]
    moves += [(path, out / path.name) for path in arriving]
    made = []
    try:
        for source, target in moves:
            source.rename(target)
            made.append((source, target))
    except BaseException:
        for source, target in reversed(made):
            target.rename(source)
        raise


def _entries(folder: Path) -> list[Path]:
    return [
        path
        for path in folder.iterdir()
        if not path.name.startswith(UNFINISHED) and path.name not in _DESKTOP_LITTER
    ]


def _require_free(out: Path, replace: bool) -> None:
    if not out.exists():
        return
    if not out.is_dir():
        raise InputError(f"{out} is a file. Name a new or empty folder.")
    if not _entries(out):
        return
    if not all((out / name).is_file() for name in (MANIFEST, "dataset_description.json")):
        raise InputError(f"{out} already holds other files. Name a new or empty folder.")
    if not replace:
        raise InputError(f"{out} already holds an export. Name a new folder, or add --replace.")
    if own := next(_not_exported(out, out, read_manifest(out).sha256), None):
        raise InputError(
            f"{own} was added or changed after the export, and --replace would lose it. "
            "Move it away, or name a new folder."
        )


def _not_exported(root: Path, folder: Path, exported: dict[str, str]) -> Iterator[Path]:
    for path in sorted(_entries(folder)):
        name = path.relative_to(root).as_posix()
        if path.is_symlink():
            yield path
        elif path.is_dir():
            yield from _not_exported(root, path, exported)
        elif name != MANIFEST and (name not in exported or exported[name] != checksum(path)):
            yield path
