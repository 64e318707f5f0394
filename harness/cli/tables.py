"""Commands about one table or one bot: match, exact, replay and check."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import harness
from harness.cli import options
from harness.cli.output import bots_print_aside, console, show_json, show_table
from harness.support.errors import InputError
from harness.support.text import plural, with_error

if TYPE_CHECKING:
    from harness.study.matches.standings import Standings

app = typer.Typer()


@app.command(epilog=options.BOT_HELP)
def match(
    bots: options.Bots,
    games: options.Games = 100_000,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    rules: options.Rules = None,
    dice: options.Dice = None,
    seating: options.Seating = "all",
    records: Annotated[
        Path | None, Option(metavar="DIR", help="Write every game, round and move here, as parquet.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Let the records replace different ones.")] = False,
    python: options.Python = False,
    json: options.Json = False,
) -> None:
    """Play one table, and show each bot's win rate."""
    with bots_print_aside(json):
        result = harness.match(
            bots,
            games=games,
            seed=seed,
            rules=rules,
            dice=dice,
            seating=seating,
            jobs=jobs,
            records=records,
            force=force,
            python=python,
        )
    if json:
        show_json(result.to_dict())
        return
    columns = [
        {"Wins": f"{seat.wins:,}", "95% interval": f"{seat.ci_low:.4f} to {seat.ci_high:.4f}"}
        for seat in result.seats
    ]
    _show_standings(result, f"{plural(games, 'game')} on seed {seed}", columns, decimals=4)
    print("± is one standard error." + (f" The records are in {records}." if records else ""))


@app.command(epilog=options.BOT_HELP)
def exact(
    bots: options.Bots,
    jobs: options.Jobs = None,
    rules: options.Rules = None,
    dice: options.Dice = None,
    seating: options.Seating = "all",
    python: options.Python = False,
    json: options.Json = False,
) -> None:
    """Work out one table's win rates, with no sampling."""
    with bots_print_aside(json):
        result = harness.exact(bots, rules=rules, dice=dice, seating=seating, jobs=jobs, python=python)
    if json:
        show_json(result.to_dict())
        return
    _show_standings(result, "Solved exactly", [{} for _ in result.seats], decimals=6)
    print("\nWin rate by first opener")
    names = [f"{place} {seat.bot}" for place, seat in enumerate(result.seats)]
    show_table(
        [
            {"Bot": name}
            | {f"{each.opener} opens": f"{each.win_rates[place]:.6f}" for each in result.by_opener}
            for place, name in enumerate(names)
        ]
    )


def _show_standings(result: "Standings", title: str, columns: list[dict[str, str]], decimals: int) -> None:
    seating = plural(len(result.orders), "seat order") if result.seating == "all" else "fixed seats"
    print(f"{title}: {result.rules} rules, {plural(result.dice, 'die', 'dice')} each, {seating}\n")
    rows = []
    for place, (seat, more) in enumerate(zip(result.seats, columns, strict=True)):
        by_order = [order.win_rates[place] for order in result.orders]
        spread = {"By seat order": f"{min(by_order):.3f} to {max(by_order):.3f}"} if len(by_order) > 1 else {}
        rows.append(
            {"Bot": seat.bot, "Win rate": with_error(seat.win_rate, seat.se, decimals), **more, **spread}
        )
    show_table(rows)

    def pace(name: str, decimals: int = 3) -> str:
        return with_error(result.pace[name], result.pace[f"{name}_se"], decimals)

    print(f"\nRounds a game: {pace('rounds_per_game')}. Bids a round: {pace('bids_per_round')}.")
    print(f"Dudo is {pace('dudo_share_of_calls')} of calls, and right in {pace('right_share_of_dudos')}.")
    if not math.isnan(result.pace["right_share_of_calzas"]):
        print(f"Calza is right in {pace('right_share_of_calzas')}.")
    if len(result.orders) > 1 and (games := min(order.games or 0 for order in result.orders)):
        print(f"Each seat order's own win rates have standard errors up to {0.5 / math.sqrt(games):.3f}.")


@app.command(epilog=options.BOT_HELP)
def replay(
    source: Annotated[list[str], Argument(metavar="BOT BOT... | RESULTS | LOG", show_default=False)],
    game: Annotated[
        str | None, Option(metavar="N", help="The game's number, from 0, or its id in a log.")
    ] = None,
    seed: options.Seed = 0,
    rules: options.Rules = None,
    dice: options.Dice = None,
    seating: options.Seating = "all",
    stage: Annotated[str | None, Option(metavar="NAME", help="Of RESULTS; by default the largest.")] = None,
    cell: Annotated[str | None, Option(metavar="N|LEVEL", help="Of RESULTS.")] = None,
    python: options.Python = False,
    json: options.Json = False,
) -> None:
    """Show one game of a match, a stored cell, a record or a log."""
    is_stored, path = len(source) == 1, Path(source[0])
    is_results = is_stored and (cell is not None or (path / "cells.parquet").exists())
    if is_results != (cell is not None) or (stage and not is_results):
        raise InputError(
            "a folder of results, and nothing else, takes --cell (a number or a level) and --stage."
        )
    if (is_stored and (seed, seating, python) != (0, "all", False)) or (is_results and (rules or dice)):
        raise InputError("results and logs hold their own games. For a match, give all its bots.")
    with bots_print_aside(json):
        if cell is not None:
            shown = harness.replay_cell(path, cell, stage=stage, game=_game_number(game))
        elif is_stored:
            shown = harness.replay_log(path, game, rules=rules, dice=dice)
        else:
            shown = harness.replay(
                source,
                game=_game_number(game),
                seed=seed,
                rules=rules,
                dice=dice,
                seating=seating,
                python=python,
            )
    if json:
        show_json(shown.to_dict())
    else:
        console().print(*shown.lines(), sep="\n", soft_wrap=True)
    if shown.fault:
        raise shown.fault


def _game_number(game: str | None) -> int:
    try:
        return int(game or 0)
    except ValueError:
        raise InputError(f"--game must be a whole number, not {game!r}.") from None


@app.command(epilog=options.BOT_HELP)
def check(
    bot: Annotated[str, Argument(metavar="BOT", show_default=False)], python: options.Python = False
) -> None:
    """Test a bot against the contract that all bots meet."""
    for passed in harness.check(bot, python=python):
        print(f"ok: it {passed.promise} ({plural(passed.games, 'game')})")
