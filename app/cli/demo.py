"""`pawlab demo`."""

import os
import shutil
import tempfile
from pathlib import Path

import click

from app.cli.common import host_option, port_option, study_option


@click.command()
@study_option
@host_option
@port_option
def demo(study_file: Path | None, host: str, port: int) -> None:
    """Serve a throwaway study that fills with simulated participants. Nothing is kept."""
    from gevent import monkey

    # Before anything else imports a socket or a lock.
    monkey.patch_all()

    from app.admin.demo.staging import demo_link, stage_demo, start_visitors
    from app.server.serving import listen, local_url, run
    from app.study.loading import load_study

    study = load_study(study_file)
    listener = listen(host, port)
    url, folder, owner = (
        local_url(listener),
        Path(tempfile.mkdtemp(prefix="pawlab-demo-")),
        os.getpid(),
    )
    try:
        lab = stage_demo(study, folder)
        with start_visitors(folder, url):
            click.echo("A demo, in which every participant is simulated. Nothing is kept.\n")
            click.echo(f"  Dashboard     {demo_link(lab, url)}")
            click.echo(f"  Try the task  {lab.test_link(url)}")
            click.echo("\nThe dashboard's link is its key. Stop with Ctrl+C.")
            run(lab, listener)
    finally:
        # The server forks a worker, which also leaves through here.
        if os.getpid() == owner:
            shutil.rmtree(folder, ignore_errors=True)
