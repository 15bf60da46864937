"""`pawlab demonstrate`: machine teachers that teach by showing."""

import click

from app.cli.demonstrate.classes import conjunction, dbn, dimension
from app.cli.demonstrate.noisy import bandit, bitflip, coin
from app.cli.demonstrate.paper import reproduce
from app.cli.demonstrate.taxi_lessons import score, taxi


@click.group(commands=[dimension, conjunction, dbn, coin, bandit, bitflip, taxi, score, reproduce])
def demonstrate() -> None:
    """How few examples must a teacher show? After Walsh and Goschin (2012).

    TD and NTD (with noise) teach a literal learner, which only rules out what contradicts the
    examples. STD and NSTD teach a cooperative one, which knows that it is being taught.
    """
