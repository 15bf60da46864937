"""Files that must never be seen half written."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which then becomes `path`: whole, private and on disk.

    It raises `FileExistsError` rather than replace a file, even one made in the meantime.
    """
    with TemporaryDirectory(prefix=".pawlab-", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.touch(mode=0o600)
        yield draft
        _flush(draft, os.O_RDWR)
        try:
            os.link(draft, path)
        except OSError:
            if path.exists():
                raise FileExistsError(errno.EEXIST, "It exists already", str(path)) from None
            # Memory sticks and some network drives have no links.
            draft.rename(path)
    # Windows cannot open a folder, and has no need to.
    with suppress(OSError):
        _flush(path.parent, os.O_RDONLY)


def _flush(path: Path, mode: int) -> None:
    descriptor = os.open(path, mode)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
