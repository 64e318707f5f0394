"""Making environments from users' arguments. Their libraries are imported only then."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from harness.engine.table import Table
from harness.envs.games import AGENT, check_opponents
from harness.game.rules import MAX_SEATS, MIN_SEATS, RulesLike, read_rules
from harness.study.roster.catalog import BotLike, table_of
from harness.support.errors import InputError
from harness.support.text import check_range

if TYPE_CHECKING:
    from harness.envs.gymnasium_envs import PerudoEnv, PerudoVectorEnv
    from harness.envs.pettingzoo_env import PerudoAECEnv

MAX_ENVS = 16_384


@contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise InputError(
            f'{error.name} is missing. In the project\'s folder, run: pip install ".[envs]"'
        ) from None


def aec_env(players: int = 4, *, rules: RulesLike = "perudo", dice: int | None = None) -> "PerudoAECEnv":
    """A PettingZoo environment, with an agent in every seat."""
    with _needing_the_extra():
        from harness.envs.pettingzoo_env import PerudoAECEnv
    agents = [AGENT] * check_range("players", players, MIN_SEATS, MAX_SEATS)
    return PerudoAECEnv(Table.of(agents, read_rules(rules, dice)))


def vector_env(
    opponents: Iterable[BotLike],
    num_envs: int = 1024,
    *,
    rules: RulesLike | None = None,
    dice: int | None = None,
) -> "PerudoVectorEnv":
    """A Gymnasium vector environment of one learner against these bots, in every seat order."""
    with _needing_the_extra():
        from harness.envs.gymnasium_envs import PerudoVectorEnv
    table = table_of([AGENT, *check_opponents(opponents)], rules, dice, "all")
    return PerudoVectorEnv(table, check_range("num_envs", num_envs, 1, MAX_ENVS))


def gym_env(
    opponents: Iterable[BotLike], *, rules: RulesLike | None = None, dice: int | None = None
) -> "PerudoEnv":
    """The same as an ordinary Gymnasium environment."""
    with _needing_the_extra():
        from harness.envs.gymnasium_envs import PerudoEnv
    return PerudoEnv(table_of([AGENT, *check_opponents(opponents)], rules, dice, "all"))
