"""Each feature, small and large, through the command line and through Python."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import tomli_w
from games import NODE_BOT
from measuring import Row, command, rounded, seconds

import harness

EXPERIMENTS = Path(__file__).resolve().parents[1]
_OWN_BOTS = EXPERIMENTS / "benchmarks/own_bots.py"
_BOTS = ["patient", "threshold:challenge=0.29,confidence=0.74", "minimal", "jumpy"]


def _sweep_file(challenges: int, confidences: int, games: int) -> Path:
    grid = {
        "challenge": [round(0.05 + 0.5 * step / challenges, 6) for step in range(challenges)],
        "confidence": [round(0.5 + 0.5 * step / confidences, 6) for step in range(confidences)],
    }
    path = Path(f"{challenges * confidences}-cells-{games}.toml")
    path.write_text(tomli_w.dumps({"grid": grid, "stages": [{"name": "main", "games": games, "seed": 4242}]}))
    return path


def _both(job: str, name: str, first: Any, **options: Any) -> Row:
    """The function and the command of the same name, given the same arguments."""
    flags = [word for key, value in options.items() for word in (f"--{key}", value) if word is not True]
    cost = command(name, *(first if isinstance(first, list) else [first]), *flags)
    quiet = {} if name in ("replay", "export", "players") else {"progress": False}
    taken = seconds(partial(getattr(harness, name), first, **options, **quiet))
    return {
        "Job": job,
        "Command, s": rounded(cost.seconds),
        "Python, s": rounded(taken),
        "Peak MB": f"{cost.megabytes:.0f}",
    }


def by_feature() -> Iterator[Row]:
    """On every core. The Python times leave out imports."""
    harness.sweep(_sweep_file(2, 2, 10), progress=False)
    harness.exact(_BOTS[:2], dice=1, progress=False)
    harness.replay(_BOTS)
    for games in (10_000, 3_000_000, 30_000_000):
        yield _both(f"Match, {games:,} games", "match", _BOTS, games=games)
    for games in (100_000, 1_000_000):
        yield _both(
            f"Match with records, {games:,} games", "match", _BOTS, games=games, records=f"records-{games}"
        )
    yield _both("Replay of a game", "replay", _BOTS, game=123_456_789)
    yield _both("The threshold study", "sweep", EXPERIMENTS / "threshold-study.toml", fresh=True)
    yield _both("Export with cases", "export", "results/threshold-study", cases="cases.json", force=True)
    for side, other, games in ((2, 2, 5_000_000), (40, 25, 1000), (100, 100, 1000)):
        file = _sweep_file(side, other, games)
        yield _both(f"Sweep, {side * other:,} cells of {games:,} games", "sweep", file, fresh=True)
    yield _both("The same, resumed with nothing left to play", "sweep", file)
    yield _both("Exact, two players", "exact", _BOTS[:2])
    yield _both("Exact, Steady and three Jumpys", "exact", ["steady", *["jumpy"] * 3])
    yield _both("Exact, four different bots in every order", "exact", _BOTS)
    Path("small-tune.toml").write_text('bot = "minimal"\ngames = 1_000_000')
    yield _both("Tune, 1,000,000 games", "tune", "small-tune.toml", fresh=True)
    yield _both("The shipped tune", "tune", EXPERIMENTS / "tune-thresholds.toml", seed=4242, fresh=True)
    yield _both("The shipped ladder", "calibrate", EXPERIMENTS / "ladder.toml", seed=4242, fresh=True)


def by_size() -> Iterator[Row]:
    """Learning, programs, audits and logs, each small and ten times as large."""
    harness.train({"name": "warming", "decisions": 1, "games": 1}, progress=False)
    for scale in (1, 10):
        Path("training.toml").write_text(
            f"players = 3\ndecisions = {scale * 1_000_000}\ngames = 500\nseed = 4242"
        )
        yield _both(f"Train, {scale} million decisions", "train", "training.toml", fresh=True)
        yield _both(
            f"Exploit, {scale} million decisions", "exploit", "minimal", decisions=scale * 10**6, fresh=True
        )
        yield _both(f"Match of experts, {scale * 5000:,} games", "match", ["expert"] * 4, games=scale * 5000)
        yield _both(
            f"Match of programs, {scale * 1000:,} games", "match", [str(NODE_BOT)] * 4, games=scale * 1000
        )
        yield _both(
            f"Audit of two bots, {scale * 300:,} games a cell",
            "audit",
            _BOTS[:2],
            games=scale * 300,
            fresh=True,
        )
        log = f"log-{scale}"
        harness.match(["truster", "gambler", *_BOTS[:2]], games=scale * 1200, records=log, progress=False)
        moves = f"{harness.read_log(log).counts['moves']:,} moves"
        yield _both(f"Players, {moves}", "players", log)
        yield _both(f"Fit, {moves}", "fit", log)


def scaling() -> Iterator[Row]:
    """Whole commands, with their start-up and plots."""
    jobs = {
        "Match, 50,000,000 games": ["match", *_BOTS, "--games", 50_000_000],
        "Match with the reader, 100,000 games": ["match", "reader", *_BOTS[1:], "--games", 100_000],
        "Match of experts, 100,000 games": ["match", *["expert"] * 4, "--games", 100_000],
        "Match of plain Python, 20,000 games": [
            "match",
            *[f"{_OWN_BOTS}:full"] * 4,
            "--python",
            "--games",
            20_000,
        ],
        "Sweep, 9 cells of 10,000,000 games": ["sweep", _sweep_file(3, 3, 10_000_000), "--fresh"],
        "Sweep, 2,500 cells of 20,000 games": ["sweep", _sweep_file(50, 50, 20_000), "--fresh"],
    }
    for job, arguments in jobs.items():
        one, two = (command(*arguments, "--jobs", workers).seconds for workers in (1, 2))
        yield {"Job": job, "One worker, s": rounded(one), "Two, s": rounded(two), "Ratio": f"{one / two:.2f}"}


def start_up() -> Iterator[Row]:
    """Cold is with nothing compiled."""
    commands = {
        "`--help`": ["--help"],
        "`odds`": ["odds", "--cup", "1,4,4,2,6", "--unseen", "15", "--bid", "five sixes"],
        "`play`, to its first prompt and out": ["play"],
        "`match`, 10,000 games": ["match", *_BOTS, "--games", "10000"],
        "`match` with a user's bot": ["match", f"{_OWN_BOTS}:narrow", *_BOTS[1:]],
        "`match` with the reader, 100 games": ["match", "reader", *_BOTS[1:], "--games", "100"],
        "`match` with the expert, 100 games": ["match", "expert", *_BOTS[1:], "--games", "100"],
        "`exact`, two players": ["exact", *_BOTS[:2]],
    }
    for name, arguments in commands.items():
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (
                command(*arguments, repeats=tries, environment={"NUMBA_CACHE_DIR": cache}) for tries in (1, 3)
            )
        yield {"Command": name, "Cold, s": rounded(cold.seconds), "Warm, s": rounded(warm.seconds)}
