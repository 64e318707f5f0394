"""Situations, with what each level does in them, for checking a port to another language."""

import json
import random
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from harness.bots.baselines import random as wanderer
from harness.bots.chances import move_chances, tells_chances
from harness.bots.interface import Bot
from harness.bots.showing import narrow_view, show_turn
from harness.bots.views import FullView
from harness.engine.simulate import count_games, play_games
from harness.engine.table import Table
from harness.game import moves, packed, state
from harness.game.cups import CUP_DICE, cup_of
from harness.game.notation import CALL_NAME
from harness.game.position import Position, allows_palifico
from harness.game.rules import FACES, MAX_SEATS, MIN_SEATS, Rules, read_rules
from harness.game.switches import switches_of
from harness.study.formats.export import Export
from harness.study.roster.catalog import Catalog
from harness.support.errors import InputError

CASES_FORMAT = 2
_DEALS = 700
_GAMES_A_TABLE, _TURNS_A_TABLE = 6, 100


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


def _narrow_cases(rules: Rules, bots: Mapping[str, Bot]) -> Iterator[dict[str, Any]]:
    """Openings, the highest bids, and both sides of each point at which a bot starts or stops calling."""
    telling = {}
    for situations in random_situations(rules, _DEALS):
        views = [narrow_view(rules, *situation) for situation in situations]
        kinds = [[min(bot.decide(view), moves.CALZA + 1) for bot in bots.values()] for view in views]
        turning = [index for index in range(2, len(kinds)) if kinds[index] != kinds[index - 1]]
        for index in sorted({0, 1, len(situations) - 1, *turning, *(index - 1 for index in turning)}):
            telling[situations[index]] = views[index]
    return (_case(situation, view, bots) for situation, view in telling.items())


def _network_cases(rules: Rules, bots: Mapping[str, Bot]) -> Iterator[dict[str, Any]]:
    """Turns of real games at every table size. One seat plays at random, to reach odd situations too."""
    game, view, chance, levels = state.Game.new(), FullView.new(), random.Random(0), list(bots.values())
    for seats in range(MIN_SEATS, MAX_SEATS + 1):
        table = Table.of([wanderer, *chance.choices(levels, k=seats - 1)], rules)
        log = play_games(table, 0, range(_GAMES_A_TABLE), logged=True).log
        turns = [(round_, bids) for round_ in log for bids in range(round_.bid_count + 1)]
        state.start(game, switches_of(rules), seats, 0)
        for round_, bids in chance.sample(turns, min(_TURNS_A_TABLE, len(turns))):
            state.open_round(game, 0, Position(round_.held, 0, round_.opener, round_.palifico))
            now, made = game.round, round_.bids[:bids].tolist()
            now.cups = round_.cups
            for move in made:
                state.step(game, move)
                state.pass_until(game, now.mover, moves.DUDO)
            show_turn(game, view)
            situation = Situation(
                now.cups[now.mover], view.unseen, now.standing, now.palifico, now.calza_allowed
            )
            yield {
                "seat": now.mover,
                "dice": [packed.get(now.held, seat) for seat in range(seats)],
                "bids": [
                    {"seat": seat} | _move(move)
                    for seat, move in zip(now.bidders.tolist(), made, strict=False)
                ],
            } | _case(situation, view, bots)


def _case(situation: Situation, view: Any, bots: Mapping[str, Bot]) -> dict[str, Any]:
    chances = {
        name: [
            {"move": _move(move), "chance": float(f"{chance:.9g}")}
            for move, chance in move_chances(bot, view).items()
        ]
        for name, bot in bots.items()
        if not bot.is_lookup
    }
    return {
        "cup": CUP_DICE[situation.cup],
        "unseen": situation.unseen,
        "standing": _move(situation.standing) if situation.standing else None,
        "palifico": situation.palifico,
        "calza_allowed": situation.calza_allowed,
        "moves": {name: _move(int(bot.decide(view))) for name, bot in bots.items() if bot.is_lookup},
    } | ({"chances": chances} if chances else {})


def _move(move: int) -> Any:
    return CALL_NAME.get(move) or {"quantity": moves.quantity_of(move), "face": moves.face_of(move)}


def cases_text(export: Export, path: Path) -> str:
    """JSON, with a line for each case, in the oldest format that can hold them."""
    catalog = Catalog()
    bots = {name: bot for name in export.levels if tells_chances(bot := catalog.level(path, export, name))}
    if not bots:
        raise InputError("no level has cases. Only networks and bots on the narrow view do.")
    rules = read_rules(export.rules.name, export.rules.dice)
    narrow = {name: bot for name, bot in bots.items() if bot.is_narrow}
    networks = {name: bot for name, bot in bots.items() if not bot.is_narrow}
    for bot in narrow.values():
        if not bot.strategy.is_builtin:  # The engine names a fault, and refuses answers that vary.
            for seats in range(MIN_SEATS, MAX_SEATS + 1):
                count_games(
                    Table.of([bot.in_python(), *[wanderer] * (seats - 1)], rules), 0, range(_GAMES_A_TABLE)
                )
    cases = [
        *(_narrow_cases(rules, narrow) if narrow else ()),
        *(_network_cases(rules, networks) if networks else ()),
    ]
    is_plain = not rules.house_rules and all(bot.is_lookup for bot in bots.values())
    head = {
        "format": 1 if is_plain else CASES_FORMAT,
        "engine_version": export.engine_version,
        "rules": export.rules.model_dump(),
        "levels": {name: export.levels[name].params for name in bots},
    }
    lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
    return f'{json.dumps(head)[:-1]}, "cases": [\n{lines}\n]}}\n'
