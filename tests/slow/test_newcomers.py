import pytest

import harness

from helpers import newcomers

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "bot", [each for each in vars(newcomers).values() if isinstance(each, harness.Bot)], ids=str
)
def test_a_newcomers_bot_compiles_and_meets_the_contract(bot):
    assert harness.check(bot)[-1].promise == "plays the same compiled and as plain Python"
