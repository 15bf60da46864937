"""Many simulated participants at once."""

import asyncio
import random
from collections.abc import Callable, Sequence

import httpx

from app.bots.bot import Bot, Place
from app.study.schema import Study
from teaching.tasks.simulated import OwnTeacher

AT_ONCE = 200


def make_bots(
    count: int,
    study: Study,
    teacher: str | OwnTeacher = "mixed",
    seed: int | None = None,
    pause: float = 0,
    look_up: Callable[[str], Place] | None = None,
) -> list[Bot]:
    seeds = random.Random(seed)
    rngs = (random.Random(seeds.random()) for _ in range(count))
    return [Bot(study, teacher, rng, pause, look_up) for rng in rngs]


def send_bots(
    bots: Sequence[Bot],
    links: str | Sequence[str],
    at_once: int = AT_ONCE,
    report: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """Send each bot through its link, or all through the same one, and wait for the last."""
    each_link = [links] * len(bots) if isinstance(links, str) else links
    asyncio.run(_send(bots, each_link, at_once, report))


async def _send(
    bots: Sequence[Bot], links: Sequence[str], at_once: int, report: Callable[[int, int], None]
) -> None:
    certificates = httpx.create_ssl_context()
    room = asyncio.Semaphore(at_once)

    async def visit(bot: Bot, link: str) -> None:
        # A client each, since a shared cookie would make them all the same person.
        async with room, httpx.AsyncClient(verify=certificates, trust_env=False, timeout=30) as own:
            await bot.take_part(own, link)

    visits = [visit(bot, link) for bot, link in zip(bots, links, strict=True)]
    for done, finishing in enumerate(asyncio.as_completed(visits), start=1):
        await finishing
        report(done, len(bots))
