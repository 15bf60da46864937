"""What Walsh and Goschin (2012) report. Figure 1's values are not in the paper's text."""

from teaching.demonstration.bitflip import Strategy
from teaching.demonstration.taxi.curriculum import Teacher

TABLE_1: dict[str, dict[Teacher, int]] = {
    "pickup": {"td": 20, "std": 15},
    "pickup-dropoff": {"td": 23, "std": 17},
    "movement": {"td": 37, "std": 27},
    "all": {"td": 63, "std": 45},
}
SEQUENTIAL_BITFLIP: dict[Strategy, float] = {
    "ntd-par": 14610.41,
    "nstd-par": 362.35,
    "nstd-ind": 869.61,
}
