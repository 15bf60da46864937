"""The demo's live visitors: bots in a process of their own, at about a person's pace."""

import os
import sys
import threading
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from app.bots.crowd import make_bots, send_bots
from app.lab import open_lab
from app.storage import assignment, studies
from teaching.errors import InputError

AT_ONCE = 6
PAUSE_SECONDS = 1.2
REST_SECONDS = 3


def keep_visiting(data_dir: Path, url: str, teacher: str) -> None:
    lab, numbers = open_lab(data_dir), count(1)

    def is_admitting() -> bool:
        with lab.database.read() as connection:
            wave = studies.load_wave(connection, lab.study.wave)
            return wave.entry == "open" and assignment.has_room(connection, lab.study, wave)

    def take_turns() -> None:
        while True:
            if is_admitting():
                link = f"{url}/join?participant=simulated-visitor-{next(numbers)}"
                # A visitor whom the researcher erases or turns away just leaves.
                with suppress(InputError):
                    send_bots(make_bots(1, lab.study, teacher, pause=PAUSE_SECONDS), link)
            else:
                time.sleep(REST_SECONDS)

    for _ in range(AT_ONCE):
        threading.Thread(target=take_turns, daemon=True).start()


if __name__ == "__main__":
    os.environ.pop("DATABASE_URL", None)
    keep_visiting(Path(sys.argv[1]), sys.argv[2], sys.argv[3])
    # The demo holds the other end of this pipe, so its visitors end with it, however it ends.
    sys.stdin.read()
    os._exit(0)
