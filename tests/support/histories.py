"""A lab that random things happen to, beside a plain model of what is true of it."""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from itertools import count, pairwise

from app.backup import back_up, restore_backup
from app.config import Config
from app.participant.run import load_run, simulated_steps
from app.storage import people, steps
from teaching.tasks.simulated import SimulatedPerson
from tests.support.dashboard import Researcher, rows
from tests.support.visitor import Visitor


@dataclass
class Person:
    pseudonym: str
    token: str
    wave: str
    is_test: bool
    joined_blind: bool
    rounds: list = field(default_factory=list)
    """The condition and success of each finished round, practice aside."""
    finished: bool = False
    departure: str | None = None
    erased: bool = False
    inattentive: bool = False
    decision: str | None = None

    @property
    def present(self):
        return not (self.departure or self.erased)

    @property
    def active(self):
        return self.present and not self.finished

    @property
    def exclusion(self):
        if self.erased:
            return "withdrew" if self.departure == "withdrew" else "erased"
        if self.departure or not self.finished:
            return self.departure or "incomplete"
        if self.decision == "exclude":
            return "researcher"
        return "attention" if self.inattentive and self.decision != "include" else ""


@dataclass
class Wave:
    blind: bool
    entry: str = "open"
    minutes: int = 10
    retired: str | None = None
    declined: int = 0
    turned_away: int = 0
    unblinded_with: int | None = None
    changes: Counter = field(default_factory=Counter)
    """Of the study itself, after launch."""


@dataclass
class Truth:
    served: str
    waves: dict
    people: list = field(default_factory=list)
    restores: int = 0

    @property
    def wave(self):
        return self.waves[self.served]

    def real(self, wave=None):
        return [p for p in self.people if not p.is_test and wave in (None, p.wave)]

    def is_blind(self, name):
        return self.waves[name].blind and self.waves[name].unblinded_with is None

    def changed(self, action):
        if self.real(self.served):
            self.wave.changes[action] += 1

    def unblind(self, name):
        if self.is_blind(name):
            self.waves[name].unblinded_with = len(self.real(name))


class History:
    """Each method in `WEIGHTS` does one thing through the product, and notes it in the truth."""

    def __init__(self, make_app, folder, rng, study):
        self.make_app, self.folder, self.rng, self.study = make_app, folder, rng, study
        self.numbers, self.happened, self.backup = count(1), [], None
        self.config = Config(folder / "data")
        self.truth = Truth("first", {"first": Wave(blind=rng.random() < 0.6)})
        self._serve()

    def advance(self):
        [name] = self.rng.choices(list(WEIGHTS), list(WEIGHTS.values()))
        self.happened.append(name)
        getattr(self, name)()

    def join(self, is_test=False):
        visitor, truth = self._arrive(self.lab.test_link("") if is_test else None), self.truth
        if truth.wave.entry != "open" and not is_test:
            truth.wave.turned_away += 1
            return
        visitor.submit(decision="agree").reload().submit()
        sql = "SELECT pseudonym, condition FROM participants WHERE token = :token"
        [(pseudonym, cell)] = rows(self.lab, sql, token=visitor.token)
        assert cell != truth.wave.retired
        blind = truth.is_blind(truth.served) and not is_test
        truth.people.append(Person(pseudonym, visitor.token, truth.served, is_test, blind))

    def preview(self):
        self.join(is_test=True)

    def decline(self):
        visitor = self._arrive()
        if self.truth.wave.entry != "open":
            self.truth.wave.turned_away += 1
            return
        form = visitor.page.hidden | {"decision": "decline"}
        for _ in range(self.rng.randint(1, 3)):
            visitor.client.post(visitor.response.url, data=form)
        self.truth.wave.declined += 1

    def play(self):
        for person in self._some(lambda person: person.active, most=3):
            run = load_run(self.lab, person.token)
            teacher = SimulatedPerson(run.route.study, "noisy", self.rng)
            taken = list(simulated_steps(run, teacher, lambda: 900))
            taken = taken if self.rng.random() < 0.8 else taken[: len(taken) // 2 + 1]
            stops = [number for number, step in enumerate(taken, 1) if step.pauses]
            for start, stop in pairwise(sorted({0, *stops, len(taken)})):
                self.lab.database.write(partial(steps.append, steps=taken[start:stop]))
                if stop in stops:
                    missed = self.rng.random() < 0.15
                    Visitor(self.app).open(f"/p/{person.token}").submit(q_awake=str(int(missed)))
                    person.inattentive |= missed
            for outcome in (step.round.outcome for step in taken if step.round):
                if not (round := run.route.schedule[outcome.round - 1]).practice:
                    person.rounds.append((round.condition, outcome.success))
            person.finished = bool(taken[-1].end)

    def fail(self):
        for person in self._some(lambda person: person.active):
            self.lab.database.write(
                lambda c, token=person.token: people.end_in_error(
                    c, people.find(c, "token", token).id, "own.py, line 3: ZeroDivisionError"
                )
            )
            person.departure = "error"

    def reload(self):
        for person in self._some(lambda person: True):
            assert Visitor(self.app).open(f"/p/{person.token}").response.status_code == 200

    def withdraw(self):
        for person in self._some(lambda person: person.present):
            Visitor(self.app).open(f"/p/{person.token}/withdraw").submit()
            person.departure = "withdrew"

    def decide(self):
        for person in self._some(lambda person: person.present and person.finished):
            decision = self.rng.choice(["exclude", "exclude", "include", "undo"])
            self._post(f"participants/{person.pseudonym}/decision", decision=decision, reason="Why")
            person.decision = decision

    def erase(self):
        for person in self._some(lambda person: not person.erased):
            name = person.pseudonym
            self._post(f"participants/{name}/erase", confirm=name, regardless="on")
            person.erased = True

    def purge(self):
        busy = any(person.active for person in self.truth.real())
        refused = self.researcher.post("/admin/purge", confirm="purge").status_code == 400
        assert refused == (busy or self.truth.wave.entry != "closed")

    def close(self):
        self._set_entry("closed")
        self.truth.unblind(self.truth.served)

    def pause(self):
        if self.truth.wave.entry == "open":
            self._set_entry("paused")
            self.truth.changed("entry was paused")

    def reopen(self):
        if self.truth.wave.entry != "open":
            self._set_entry("open")
            self.truth.changed("entry was reopened")

    def unblind(self):
        for name in filter(self.truth.is_blind, list(self.truth.waves)[:1]):
            self._post("control/unblind", wave=name, reason="A look")
            self.truth.unblind(name)

    def retire(self):
        wave, cell = self.truth.wave, self.lab.study.cells[0].name
        self._post(
            "control/condition", condition=cell, change="restore" if wave.retired else "retire"
        )
        self.truth.changed("condition was restored" if wave.retired else "condition was retired")
        wave.retired = None if wave.retired else cell

    def edit(self):
        self.truth.wave.minutes += 1
        self.truth.changed("the study file was edited")
        self._serve()

    def new_wave(self):
        self.truth.served = f"wave{next(self.numbers)}"
        self.truth.waves[self.truth.served] = Wave(blind=self.rng.random() < 0.5)
        self._serve()

    def back_up(self):
        file = self.folder / f"backup{next(self.numbers)}.zip"
        back_up(self.lab.database, self.lab.secret, file, _unseen)
        self.backup = file, deepcopy(self.truth)

    def restore(self):
        if self.backup:
            self.config = Config(self.folder / f"data{next(self.numbers)}")
            restore_backup(self.backup[0], self.config, _unseen)
            self.truth = deepcopy(self.backup[1])
            self.truth.restores += bool(self.truth.real())
            self._serve()

    def _serve(self):
        wave = self.truth.wave
        own = {"wave": self.truth.served, "blind": wave.blind, "minutes": wave.minutes}
        self.app = self.make_app(self.config, **self.study | own)
        self.researcher = Researcher(self.app)
        self.lab = self.researcher.lab

    def _arrive(self, link=None):
        visitor = Visitor(self.app).open(link or f"/join?participant=worker{next(self.numbers)}")
        for _ in range(self.rng.randrange(3)):
            visitor.reload()
        return visitor

    def _some(self, test, most=1):
        found = list(filter(test, self.truth.people))
        return self.rng.sample(found, min(most, len(found)))

    def _set_entry(self, entry):
        self._post("control/entry", entry=entry)
        self.truth.wave.entry = entry

    def _post(self, path, **form):
        response = self.researcher.post(f"/admin/{path}", **form)
        assert response.status_code == 200, response.text


WEIGHTS = {
    "join": 30,
    "play": 16,
    "reopen": 10,
    "decide": 6,
    "decline": 4,
    "close": 4,
    **dict.fromkeys(("reload", "withdraw", "erase"), 3),
    **dict.fromkeys(("preview", "fail", "purge", "back_up", "restore"), 2),
    **dict.fromkeys(("pause", "unblind", "retire", "edit", "new_wave"), 1.5),
}


def _unseen(done, total):
    pass
