"""The pictures in a study's texts. They are stored in the study, so its hash covers them."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from app.study.schema import Study
from teaching.errors import InputError

MAX_BYTES = 2_000_000
MAX_TOTAL_BYTES = 10_000_000
SIGNATURES = {
    "image/png": rb"\x89PNG\r\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF.{4}WEBP",
    "image/svg+xml": rb"(\xef\xbb\xbf)?\s*(<[?!][^\0]{0,4000}?)?<svg\s[^>]*xmlns=",
}


class Picture(NamedTuple):
    digest: str
    """Its name in an address, since the file's own might give away a condition."""
    media_type: str
    content: bytes


def read_pictures(names: Iterable[str], folder: Path) -> dict[str, str]:
    """Each file in base64, by the name that the texts give it."""
    pictures, total = {}, 0
    for name in names:
        content = _read(name, folder)
        total += len(content)
        if total > MAX_TOTAL_BYTES:
            raise InputError(
                f"With {name}, the pictures pass {MAX_TOTAL_BYTES:,} bytes in all. Scale them down."
            )
        pictures[name] = b64encode(content).decode()
    return pictures


@lru_cache(maxsize=16)
def pictures_of(study: Study) -> dict[str, Picture]:
    contents = {name: b64decode(stored) for name, stored in study.pictures.items()}
    return {
        name: Picture(sha256(content).hexdigest()[:16], _media_type(content), content)
        for name, content in contents.items()
    }


def _read(name: str, folder: Path) -> bytes:
    if "//" in name:
        raise InputError(
            f"The picture {name} is on another site, and pages load nothing from one. "
            "Save it in the study's folder, and name that file."
        )
    try:
        file = (folder / name).resolve()
        if not file.is_relative_to(folder.resolve()):
            raise InputError(f"The picture {name} is outside the study's folder. Copy it there.")
        if not file.is_file():
            raise InputError(f"The picture {name} is not in the study's folder.")
        if (size := file.stat().st_size) > MAX_BYTES:
            raise InputError(
                f"The picture {name} has {size:,} bytes, and the limit is {MAX_BYTES:,}. "
                "Scale it down: the page is about 650 pixels wide."
            )
        content = file.read_bytes()
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the picture {name}: {error}.") from error
    if not _media_type(content):
        raise InputError(f"The picture {name} is not PNG, JPEG, GIF, WebP or SVG. Convert it.")
    return content


def _media_type(content: bytes) -> str:
    matching = (kind for kind, start in SIGNATURES.items() if re.match(start, content, re.DOTALL))
    return next(matching, "")
