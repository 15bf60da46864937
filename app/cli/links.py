"""`pawlab links`."""

import csv
import secrets
import sys
from pathlib import Path
from typing import BinaryIO

import click

from analysis.dataset.text import protect
from app.cli.common import data_option
from app.lab import open_lab
from app.recruiters.id_lists import MAX_IDS, read_ids
from app.recruiters.link import PlainLink
from app.storage.assignment import CODE_LETTERS
from teaching.errors import InputError


@click.command()
@click.option("-n", "count", type=click.IntRange(1, MAX_IDS), help="Make this many, with new IDs.")
@click.option("--ids", type=click.File("rb"), help="Make one for each ID in this list or table.")
@click.option("--url", help="Where participants reach the server.  [default: PAWLAB_PUBLIC_URL]")
@data_option
def links(count: int | None, ids: BinaryIO | None, url: str | None, data_dir: Path) -> None:
    """Print personal links as CSV. Each admits one person, and brings them back on any device."""
    if (count is None) == (ids is None):
        raise click.UsageError("Give either -n or --ids.")
    lab = open_lab(data_dir)
    if not lab.study.personal_links:
        raise InputError("Set `personal_links = true` in the study file, and serve it first.")
    url = url or lab.config.public_url
    if not url or not url.startswith(("http://", "https://")):
        raise InputError("Give the server's address, as in --url https://study.example.org.")
    names = read_ids(ids.read(), "link").ids if ids else [_new_id() for _ in range(count or 0)]
    recruiter, join_url = PlainLink(lab, lab.study), url.rstrip("/").removesuffix("/join") + "/join"
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["participant", "link"])
    table.writerows([protect(name), recruiter.personal_link(join_url, name)] for name in names)


def _new_id() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(10))
