"""`pawlab serve`."""

from pathlib import Path

import click

from app.cli.common import OWN_LINKS, data_option, host_option, port_option, study_option


@click.command()
@study_option
@data_option
@host_option
@port_option
def serve(study_file: Path | None, data_dir: Path, host: str, port: int) -> None:
    """Serve a study to participants, creating or migrating its database first."""
    from gevent import monkey

    # Before anything else imports a socket or a lock.
    monkey.patch_all()

    from app.admin.access.credentials import first_link
    from app.config import Config
    from app.lab import start_lab
    from app.payments.prolific.draft import require_pay_as_published
    from app.recruiters import recruiter_of
    from app.server.serving import listen, local_url, run
    from app.study.loading import load_study

    study = load_study(study_file)
    listener = listen(host, port)
    lab = start_lab(Config.from_environment(data_dir), study, vet=require_pay_as_published)
    url = lab.config.public_url or local_url(listener)
    click.echo(f"Serving “{study.name}”, wave {study.wave}, version {study.version}.\n")
    click.echo(f"  Participants  {recruiter_of(lab).entry_link(f'{url}/join') or OWN_LINKS}")
    click.echo(f"  Test link     {lab.test_link(url)}")
    click.echo(f"  Dashboard     {url}/admin")
    for warning in recruiter_of(lab).warnings():
        click.echo(f"\nWarning: {warning}")
    if set_up := first_link(lab, url):
        click.echo(f"\nChoose the dashboard's password at this link, which works once:\n  {set_up}")
    click.echo("\nStop with Ctrl+C.")
    run(lab, listener)
