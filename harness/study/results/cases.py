"""Situations, with the move that each portable level makes, for checking a port to another language."""

import json
import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from harness.bots.interface import Bot
from harness.bots.showing import narrow_view
from harness.bots.threshold import threshold
from harness.game import moves
from harness.game.cups import CUP_DICE, cup_of
from harness.game.notation import CALL_NAME
from harness.game.position import allows_palifico
from harness.game.rules import FACES, MAX_SEATS, MIN_SEATS, Rules, read_rules
from harness.game.switches import switches_of
from harness.study.formats.export import Export
from harness.support.errors import InputError

CASES_FORMAT = 1
_DEALS = 700


class Situation(NamedTuple):
    """The arguments of `narrow_view`."""

    cup: int
    unseen: int
    standing: int
    palifico: bool
    calza_allowed: bool


def random_situations(rules: Rules, deals: int) -> Iterator[list[Situation]]:
    """For each deal, its opening and then every bid that could stand, from the lowest quantity up."""
    chance = random.Random(0)
    for _ in range(deals):
        players = chance.randint(MIN_SEATS, MAX_SEATS)
        dice = [chance.randint(1, rules.dice) for _ in range(players)]
        palifico = allows_palifico(switches_of(rules), players) and rules.dice > 1 and chance.random() < 0.2
        if palifico:
            dice[chance.randrange(players)] = 1
        cup, face = cup_of(chance.choices(range(1, FACES + 1), k=dice[0])), chance.randint(1, FACES)
        bids = [moves.NO_BID, *(moves.bid(quantity, face) for quantity in range(1, sum(dice) + 1))]
        calza_allowed = moves.round_allows_calza(switches_of(rules), palifico, players)
        yield [Situation(cup, sum(dice[1:]), standing, palifico, calza_allowed) for standing in bids]


def _telling_cases(rules: Rules, bots: list[Bot]) -> dict[Situation, list[int]]:
    """Openings, the highest bids, and both sides of each point at which a bot starts or stops calling."""
    cases = {}
    for situations in random_situations(rules, _DEALS):
        answers = []
        for situation in situations:
            view = narrow_view(rules, *situation)
            answers.append([bot.decide(view) for bot in bots])
        kinds = [[min(move, moves.CALZA + 1) for move in row] for row in answers]
        turning = [index for index in range(2, len(kinds)) if kinds[index] != kinds[index - 1]]
        for index in sorted({0, 1, len(situations) - 1, *turning, *(index - 1 for index in turning)}):
            cases[situations[index]] = answers[index]
    return cases


def _move(move: int) -> Any:
    return CALL_NAME.get(move) or {"quantity": moves.quantity_of(move), "face": moves.face_of(move)}


def cases_text(export: Export) -> str:
    """JSON, with a line for each case."""
    portable = {name: level for name, level in export.levels.items() if level.portable}
    if not portable:
        raise InputError("no level is portable, so there are no cases. Only the plain threshold bot is.")
    rules = read_rules(export.rules.name, export.rules.dice)
    cases = [
        {
            "cup": CUP_DICE[situation.cup],
            "unseen": situation.unseen,
            "standing": _move(situation.standing) if situation.standing else None,
            "palifico": situation.palifico,
            "calza_allowed": situation.calza_allowed,
            "moves": dict(zip(portable, map(_move, answers), strict=True)),
        }
        for situation, answers in _telling_cases(
            rules, [threshold(**level.params) for level in portable.values()]
        ).items()
    ]
    head = {
        "format": CASES_FORMAT,
        "engine_version": export.engine_version,
        "rules": export.rules.model_dump(),
        "levels": {name: level.params for name, level in portable.items()},
    }
    lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    return f'{json.dumps(head)[:-1]}, "cases": [\n{lines}\n]}}\n'
