"""How long power simulations take."""

import subprocess
import sys
import time
from dataclasses import replace

from analysis.power.design import paper_design
from analysis.power.rejection import rejection_rates

TARGET_SECONDS = 30


def main() -> None:
    paper = paper_design()
    print(f"1,000 simulations (target: under {TARGET_SECONDS} s)")
    for label, design, participants in (
        ("the paper's design", paper, 305),
        ("20 participants", paper, 20),
        ("2,000 participants", paper, 2000),
        ("100 dogs each", replace(paper, dogs=100), 305),
        ("participant SD 4", replace(paper, participant_sd=4), 305),
    ):
        start = time.process_time()
        rejection_rates(design, participants)
        print(f"  {label:<24}{time.process_time() - start:6.2f} s")
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "app", "power"], check=True, stdout=subprocess.DEVNULL)
    print(f"`pawlab power`, every size{time.perf_counter() - start:6.2f} s")


if __name__ == "__main__":
    main()
