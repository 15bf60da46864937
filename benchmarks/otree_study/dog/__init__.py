"""Pawlab's step as an oTree live page: the same science, the same reply, one row a trial.

Each player is a group of one, and keeps the dog's table in a field, so nothing is replayed.
"""

import json
from decimal import Decimal

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, ExtraModel, Page, models

from teaching.feedback.garden import Move, corridor
from teaching.feedback.learners import ActionSignaling, QLearner
from teaching.feedback.scanner import scan
from teaching.feedback.training import Dog, DogTask, new_dog

LEARNERS = [*(QLearner(0.9, gamma) for gamma in (0, 0.1, 0.45, 0.9)), ActionSignaling()]
TASKS = [DogTask(corridor(), learner) for learner in LEARNERS]


class C(BaseConstants):
    NAME_IN_URL = "dog"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    dog = models.LongStringField(initial="")


class Trial(ExtraModel):
    player = models.Link(Player)
    dog = models.IntegerField()
    step = models.IntegerField()
    tile = models.IntegerField()
    action = models.IntegerField()
    feedback = models.FloatField()
    response_ms = models.IntegerField()
    q_values = models.StringField()


def creating_session(subsession):
    subsession.set_group_matrix([[player] for player in subsession.get_players()])


def load_dog(player):
    task = TASKS[player.id % len(TASKS)]
    if not player.dog:
        return new_dog(task, player.id)
    number, rows, steps, move = json.loads(player.dog)
    mind = tuple(tuple(map(Decimal, row)) for row in rows)
    return Dog(task, player.id, number, mind, steps, False, Move(*move))


class Training(Page):
    @staticmethod
    def live_method(player, message):
        dog = load_dog(player)
        if (message.get("dog"), message.get("step")) == (dog.number, dog.steps + 1):
            move, feedback = dog.move, dog.task.read_feedback(message["value"])
            dog = dog.respond(feedback)
            Trial.create(
                player=player,
                dog=dog.number,
                step=dog.steps,
                tile=move.tile,
                action=move.action,
                feedback=feedback,
                response_ms=message["response_ms"],
                q_values=json.dumps(dog.shown(move.tile)),
            )
            dog = dog if dog.move else new_dog(dog.task, dog.seed, dog.number + 1)
            player.dog = json.dumps([dog.number, dog.mind, dog.steps, dog.move], default=str)
        state = {"done": False, "dog": dog.number, "step": dog.steps + 1, **dog.move._asdict()}
        return {player.id_in_group: state | {"scanner": scan(dog.task.learner, dog.mind, dog.move)}}


page_sequence = [Training]
