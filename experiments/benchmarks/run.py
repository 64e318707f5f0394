"""Print the tables of docs/speed.md: all of them, or those that are named as arguments."""

import contextlib
import sys
import tempfile

import environments
import features
import games
import tuners
from measuring import show

from harness.support.text import choose

SECTIONS = {
    "bots": ("Bots", games.by_bot),
    "tables": ("Table sizes and presets", games.by_table),
    "house-rules": ("House rules", games.by_house_rule),
    "environments": ("Environments", environments.by_environment),
    "start-up": ("Start-up", features.start_up),
    "features": ("Features", features.by_feature),
    "sizes": ("Small and large", features.by_size),
    "scaling": ("Scaling", features.scaling),
    "tuners": ("Games to a good tune", tuners.games_to_a_good_tune),
}

if __name__ == "__main__":
    for name in [choose(argument, SECTIONS, "benchmark") for argument in sys.argv[1:]] or SECTIONS:
        title, measure = SECTIONS[name]
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            show(title, measure())
