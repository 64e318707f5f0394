"""A log: the games of some files, each of which has been stepped through the rules."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from harness.game.rules import Rules, RulesLike
from harness.game.state import NOBODY
from harness.logs.facts import Facts, name_key
from harness.logs.faults import advice_on_rules, fault_of
from harness.logs.json_games import read_json, read_json_lines
from harness.logs.move_tables import read_table
from harness.logs.stepping import MOVE
from harness.logs.table_files import csv_batches, parquet_batches, records_label
from harness.support.errors import InputError
from harness.support.files import StrPath
from harness.support.structs import Ints
from harness.support.text import choose, plural

_READERS: dict[str, Callable[[Path, Facts], None]] = {
    ".json": read_json,
    **dict.fromkeys((".jsonl", ".ndjson"), read_json_lines),
    **dict.fromkeys((".csv", ".tsv"), lambda path, facts: read_table(csv_batches(path), facts)),
    ".parquet": lambda path, facts: read_table(parquet_batches(path), facts),
}


class Log:
    """Games are numbered as they were read, the bad ones too."""

    def __init__(self, facts: Facts) -> None:
        facts.close()
        self.facts = facts
        for _ in facts.step(np.setdiff1d(np.arange(len(facts.games)), list(facts.unreadable))):
            pass
        self.legal: Ints = np.flatnonzero(facts.games["is_legal"])
        self.bad: Ints = np.flatnonzero(~facts.games["is_legal"])

    @property
    def counts(self) -> dict[str, int]:
        """`games`, `abandoned` and `moves` leave out the games that were `set_aside`."""
        games = self.facts.games
        is_legal = np.repeat(games["is_legal"], games["stop"] - games["start"])
        return {
            "games": len(self.legal),
            "abandoned": int((games["winner"][self.legal] == NOBODY).sum()),
            "moves": int((is_legal & (self.facts.facts["kind"] == MOVE)).sum()),
            "set_aside": len(self.bad),
        }

    def rounds(self, numbers: Ints) -> Iterator[tuple[Rules, Any, Ints]]:
        """Some of these games at a time: their rules, their rounds, and the names [round, seat]."""
        rule_numbers = self.facts.games["rules"][numbers]
        for rules in np.unique(rule_numbers):
            for _, rounds in self.facts.step(numbers[rule_numbers == rules]):
                yield self.facts.rule_sets[rules], rounds, self.facts.seated(rounds["game"])

    def find_game(self, game: int | str) -> int:
        ids = self.facts.ids
        found = [number for number, each in enumerate(ids) if each == str(game).strip()]
        if not found:
            raise InputError(f"the log has no game {game}. Its first is {ids[0]}, and its last {ids[-1]}.")
        if len(found) > 1:
            raise InputError(f"the log has {len(found)} games called {game}. Give the file that holds yours.")
        return found[0]

    def find_player(self, name: str) -> int:
        numbers = self.facts.name_numbers
        return numbers[
            key if (key := name_key(name)) in numbers else name_key(choose(name, self.facts.names, "player"))
        ]

    def fault(self, number: int) -> str:
        line, cause = fault_of(self.facts, number)
        path = self.facts.files[self.facts.games[number].file]
        unit, game = "row" if _suffix(path) == ".parquet" else "line", self.facts.ids[number]
        return f"{path}, {unit} {line}{f' (game {game:.60})' * bool(game)}: {cause}"

    def advice(self) -> str:
        return advice_on_rules(self.facts, self.bad)

    def __repr__(self) -> str:
        counts = self.counts
        text = f"{plural(counts['games'], 'game')} ({counts['abandoned']:,} abandoned), "
        text += f"with {plural(counts['moves'], 'move')}."
        if len(self.bad):
            text += f"\nSet aside {plural(len(self.bad), 'bad game')}. {self.advice()}".rstrip()
            text += f"\nThe first: {self.fault(self.bad[0])}"
        return text


LogLike = Log | StrPath | Iterable[StrPath]


def read_log(
    logs: LogLike, *, rules: RulesLike | None = None, dice: int | None = None, skip_bad: bool = False
) -> Log:
    """The games in files or folders. `rules` and `dice` replace the logs' own.

    A game that cannot be read, or that breaks the rules, is an error, unless `skip_bad` sets it aside.
    """
    log = any_games(logs, rules, dice)
    if len(log.bad) and not isinstance(logs, Log) and not (skip_bad and len(log.legal)):
        total = len(log.facts.games)
        share = f"Bad games: {len(log.bad):,} of {total:,}." * (total > 1)
        fix = "Mend the log" + ", or give --skip-bad" * bool(len(log.legal)) + "."
        raise InputError(" ".join(filter(None, (log.fault(log.bad[0]), share, log.advice() or fix))))
    return log


def any_games(logs: LogLike, rules: RulesLike | None, dice: int | None) -> Log:
    """The same, whether or not any are bad."""
    if isinstance(logs, Log):
        if rules or dice:
            raise InputError("this log has been read already. Give the rules and the dice to read_log.")
        return logs
    given = [Path(path).expanduser() for path in ([logs] if isinstance(logs, str | os.PathLike) else logs)]
    facts = Facts(rules, dice)
    for path in {file.resolve(): file for each in given for file in _files_at(each)}.values():
        facts.files.append(path)
        _READERS[_suffix(path)](path, facts)
    if not facts.ids:
        raise InputError(f"there are no games in {', '.join(map(str, given)) or 'no files'}. Check the path.")
    return Log(facts)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _files_at(path: Path) -> list[Path]:
    kinds = f"{', '.join(_READERS)} files"
    if path.is_file():
        if _suffix(path) not in _READERS:
            raise InputError(f"{path} is not named as a log is. Logs are {kinds}.")
        return [path]
    if not path.is_dir():
        raise InputError(f"{path} is not a file or a folder. Check the path.")
    files = [
        file
        for file in sorted(path.rglob("*"))
        if _suffix(file) in _READERS and file.is_file()
        if not any(part.startswith(".") for part in file.relative_to(path).parts)
        if file.name not in ("games.parquet", "rounds.parquet") or not records_label(file)
    ]
    if not files and (path / "rounds.parquet").exists():
        raise InputError(f"{path} has no moves.parquet. Play its match again with --records, which adds it.")
    if not files:
        raise InputError(f"{path} holds no logs, which are {kinds}. Check the path.")
    return files
