"""Why a game was refused, and the rules under which it would not be."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from harness.game.cups import CUP_DICE
from harness.game.objections import objection
from harness.game.rules import HOUSE_RULES, MAX_DICE, PRESETS, SWITCHES, Rules, read_rules
from harness.game.state import MAX_ROUNDS
from harness.logs import stepping
from harness.logs.facts import Facts
from harness.logs.stepping import Cause, Search
from harness.support.errors import InputError
from harness.support.structs import Ints
from harness.support.text import command_line, plural

_GAMES_TRIED = 100
_MANY = 3


def fault_of(facts: Facts, number: int) -> tuple[int, str]:
    """The line on which a bad game fails, and the cause."""
    if number in facts.unreadable:
        return facts.unreadable[number]
    search = Search.new()
    (((logged,), _),) = facts.step(np.array([number]), search)
    kind, player, value, line = facts.facts[logged.reached].item()
    players, expected = facts.players_of(number), search.failed_expected
    name = players[stepping.SEAT_ORDERS[logged.order, player]]
    round_, expected_name = search.failed.round, players[expected % len(players)]
    move = f"move {round_.bid_count + 1 + bool(round_.call)}"
    match Cause(search.cause), kind:
        case Cause.ILLEGAL, _:
            cause = f"{move} is illegal: {objection(search.failed, value)}"
        case Cause.ROUND_IS_OVER, _:
            cause = f"{move} is illegal: the round was over"
        case Cause.NO_CUP, _:
            cause = f"{move}: the log never gives the cup of {name}, who makes it"
        case Cause.SECOND_CUP, _:
            cause = f"the cup of {name}: the log gives two different ones"
        case Cause.NO_CALL, _:
            cause = "its end: nobody has called dudo or calza"
        case Cause.GAME_IS_OVER, _:
            cause = "its end: the game is won, but more rounds follow"
        case Cause.TOO_LONG, _:
            cause = f"its end: a game may have at most {MAX_ROUNDS} rounds"
        case _, stepping.CUP:
            dice = plural(len(CUP_DICE[value]), "die", "dice")
            cause = f"the cup of {name}: the log has {dice}, but the rules give {expected}"
        case _:
            what, found, given = {
                stepping.OPENER: ("the opener", name, expected_name),
                stepping.PALIFICO: ("palifico", bool(value), bool(expected)),
                stepping.MOVE: (f"the player of {move}", name, expected_name),
                stepping.MATCHES: ("the outcome's matches", value, expected),
                stepping.SETTLED_ON: ("the outcome's settled_on", name, expected_name),
                stepping.CHANGE: (f"the outcome's change for {name}", value, expected),
                stepping.WINNER: ("the winner", name, expected_name),
            }[kind]
            cause = f"{what}: the log has {found}, but the rules give {given}"
    if search.cause == Cause.DIFFERS and logged.first_order < logged.last_order:
        cause += f" (with the seats taken as {', '.join(players)})"
    return line, f"round {round_.number + 1}, {cause}."


def advice_on_rules(facts: Facts, bad: Ints) -> str:
    """Other rules that most of the bad games keep, found by changing one at a time while that helps."""
    bad = np.setdiff1d(bad, list(facts.unreadable))
    if len(bad) < min(_MANY, len(facts.games)):
        return ""
    commonest = np.bincount(facts.games["rules"][bad]).argmax()
    alike = bad[facts.games["rules"][bad] == commonest]
    tried = alike[:: -(-len(alike) // _GAMES_TRIED)]

    def score(rules: Rules) -> tuple[int, int]:
        games = np.concatenate([some for some, _ in facts.step(tried, under=rules)])
        return int(games["is_legal"].sum()), int(games["reached"].sum())

    first = best = facts.rule_sets[commonest]
    while (better := max([best, *_near(best)], key=score)) != best:
        best = better
    legal = score(best)[0]
    if legal < max(len(tried) / 2, min(_MANY, len(facts.games))):
        return ""
    flags = ["--rules", best.name] * (best.name != first.name) + ["--dice", best.dice] * (
        best.dice != first.dice
    )
    share = "It is" if len(bad) == 1 else f"Of {len(tried)} tried, {legal} are"
    return f"{share} legal with {command_line(flags)}."


def _near(rules: Rules) -> Iterator[Rules]:
    changes: list[dict[str, Any]] = [
        {switch: value} for switch in SWITCHES for value in HOUSE_RULES.get(switch, (True, False))
    ]
    changes += [{"dice": dice} for dice in range(1, MAX_DICE + 1)]
    # Halved aces rule this one out, so it cannot come alone.
    changes += [{"raises": "face-first", "aces": aces} for aces in HOUSE_RULES["aces"]]
    for change in changes:
        with contextlib.suppress(InputError):
            yield read_rules(rules._replace(**change))
    yield from (preset._replace(dice=rules.dice) for preset in PRESETS.values())
