from .bots.interface import Bot, Param, bot
from .bots.programs import program
from .bots.views import FullView, NarrowView
from .envs.making import aec_env, gym_env, vector_env
from .envs.spaces import move_of, observation_of
from .game.moves import CALZA, DUDO, bid
from .game.reasoning import count_matches, lowest_raise, next_player, p_exact, p_true, players_left
from .game.rules import Rules
from .logs.log import Log, read_log
from .logs.players import players
from .play.grid_plot import plot_odds
from .play.odds import Odds, odds
from .play.replay import Replay, replay, replay_cell, replay_log
from .play.verify import verify
from .report.audit_plot import plot_audit
from .report.curves import plot_effect, plot_win_rate
from .report.heat_maps import plot_cross_table, plot_heat_map
from .report.learning import plot_learning
from .report.levels import plot_bids, plot_levels
from .report.profiles import plot_profile
from .runs import audit, calibrate, exploit, fit, sweep, train, tune
from .study.matches.contract import check
from .study.matches.exact import Exact, exact, positions
from .study.matches.match import Match, match
from .study.results.export import export
from .study.results.opening import Results, load
from .study.roster.catalog import get_bot
from .support.errors import BotError, InputError, PerudoError

__all__ = [
    "CALZA", "DUDO", "Bot", "BotError", "Exact", "FullView", "InputError", "Log", "Match", "NarrowView",
    "Odds", "Param", "PerudoError", "Replay", "Results", "Rules", "aec_env", "audit", "bid", "bot",
    "calibrate", "check", "count_matches", "exact", "exploit", "export", "fit", "get_bot", "gym_env", "load",
    "lowest_raise", "match", "move_of", "next_player", "observation_of", "odds", "p_exact", "p_true",
    "players", "players_left", "plot_audit", "plot_bids", "plot_cross_table", "plot_effect", "plot_heat_map",
    "plot_learning", "plot_levels", "plot_odds", "plot_profile", "plot_win_rate", "positions", "program",
    "read_log", "replay", "replay_cell", "replay_log", "sweep", "train", "tune", "vector_env", "verify",
]  # fmt: skip
