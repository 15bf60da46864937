"""One simulated participant's answers, from a built-in teacher or from a researcher's own."""

from dataclasses import dataclass
from random import Random
from typing import Any

from teaching.errors import InputError
from teaching.plugins import load_class, running
from teaching.tasks.design import Design, Round
from teaching.tasks.interface import View, as_sent
from teaching.tasks.machines import machines_of
from teaching.tasks.play import Play, Teacher, turn_view


@dataclass(frozen=True)
class OwnTeacher:
    """A class that is called with the scene and a `Random`, and has `answer(state)`."""

    file: str
    name: str
    made: Any

    @classmethod
    def load(cls, source: str, file: str, name: str) -> "OwnTeacher":
        made = load_class(source, file, name)
        if not callable(getattr(made, "answer", None)):
            raise InputError(f"{name} in {file} needs a method answer(self, state).")
        return cls(file, name, made)

    def __str__(self) -> str:
        return f"{self.file}:{self.name}"

    def teacher(self, scene: View, round_key: str, rng: Random) -> Teacher:
        with running(f"The teacher {self.name} failed", self.file):
            own = self.made(as_sent(scene), rng)

        def teach(play: Play) -> Any:
            state = as_sent(turn_view(play, round_key))
            with running(f"The teacher {self.name} failed", self.file):
                value = own.answer(state)
            try:
                return play.read(value)
            except InputError as error:
                raise InputError(f"The teacher {self.name} gave {value!r:.60}. {error}") from error

        return teach


class SimulatedPerson:
    """The same teacher throughout, met afresh in each condition."""

    def __init__(self, design: Design, teacher: str | OwnTeacher, rng: Random) -> None:
        self._design, self._rng = design, rng
        self._machines = machines_of(design.kind)
        if isinstance(teacher, str):
            if teacher not in self._machines.TEACHERS:
                raise InputError(
                    f"There is no teacher {teacher!r} for this task. Choose from "
                    f"{', '.join(self._machines.TEACHERS)}, or name your own as FILE.py:Name."
                )
            teacher = self._machines.pick(teacher, design.build(design.conditions[0].name), rng)
        self._teacher = teacher
        self._by_block: dict[int, Teacher] = {}

    @property
    def name(self) -> str:
        """The teacher that plays: for a population, the member that this person is."""
        return str(self._teacher)

    def in_design(self, design: Design) -> "SimulatedPerson":
        """The same person, in another study of the same kind."""
        return self if design is self._design else SimulatedPerson(design, self._teacher, self._rng)

    def teacher(self, round: Round) -> Teacher:
        if round.block not in self._by_block:
            self._by_block[round.block] = self._make(round)
        return self._by_block[round.block]

    def _make(self, round: Round) -> Teacher:
        design = self._design
        task = design.build(round.condition, round.practice)
        if isinstance(self._teacher, str):
            return self._machines.make_teacher(self._teacher, task, self._rng)
        return self._teacher.teacher(design.scene(task), design.kind.keys.round, self._rng)
