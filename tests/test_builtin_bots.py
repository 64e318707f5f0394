import itertools
from collections import Counter

import pytest
from scipy import stats

import harness
from harness.engine.simulate import play_games
from harness.game.rules import PRESETS
from harness.study.roster.catalog import BUILT_IN, table_of

from helpers import referee
from helpers.games import lone, plain, referee_games


def openings(bot, games, dice=5):
    """The cup and the move with which a bot opens each game that it opens."""
    rounds = referee_games(table_of([bot, bot], "perudo", dice, "fixed"), 1, range(games))
    return [(story.cups[story.opener], plain(story.turns[0].move)) for story in rounds if story.number == 1]


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_bot_meets_the_contract(perudo, name):
    ran = perudo("check", name)
    assert ran.status == 0, ran.err
    assert ran.out.count("ok: ") == 4


def test_random_takes_each_legal_opening_equally_often():
    seen = Counter(move for _, move in openings("random", 3000, dice=1))
    assert sorted(seen) == referee.legal_bids(harness.Rules(), None, 2, False)
    assert stats.chisquare(list(seen.values())).pvalue > 1e-4


def test_minimal_makes_the_lowest_raise_that_it_believes():
    checked = 0
    for story in referee_games(table_of(["minimal"] * 3, "perudo", 5, "fixed"), 1, range(30)):
        standing = None
        for seat, move in story.turns[:-1]:
            cup = story.cups[seat]
            believed = [
                bid
                for bid in referee.legal_bids(harness.Rules(), standing, story.total, story.palifico)
                if referee.chance(referee.ways_at_least, bid, cup, story.total - len(cup), story.palifico)
                >= 0.5
            ]
            standing = plain(move)
            if believed and not story.palifico:
                assert all(
                    referee.beats(harness.Rules(), bid, standing) for bid in believed if bid != standing
                )
                assert standing in believed
                checked += 1
    assert checked > 1000


def test_mistakes_too_rare_to_come_change_no_game_and_common_ones_do():
    plainly, rarely, often = (
        play_games(table_of([bot, "jumpy"], "perudo", 5, "all"), 1, range(500)).outcomes
        for bot in ("steady", "steady:bluff=1e-12,blunder=1e-12", "steady:bluff=0.2")
    )
    assert (plainly == rarely).all()
    assert (plainly != often).any()


def test_a_blunder_is_never_a_call_that_the_cup_proves_lost():
    dudos = 0
    for story in referee_games(table_of(["minimal:blunder=0.6"] * 3, "perudo", 5, "all"), 1, range(200)):
        (_, standing), (caller, call) = story.turns[-2:]
        quantity, face = plain(standing)
        dudos += call == harness.DUDO
        assert call != harness.DUDO or referee.matching(story.cups[caller], face, story.palifico) < quantity
    assert dudos > 1000


def test_a_bluff_names_a_face_that_the_cup_holds_fewest_of():
    for cup, (_, face) in openings("steady:bluff=1", 200):
        assert face != 1
        assert cup.count(face) == min(cup.count(other) for other in range(2, 7))


@pytest.mark.parametrize("mistake", ["bluff", "blunder"])
def test_a_mistake_comes_as_often_as_its_chance(mistake):
    honest, sometimes = openings("steady", 1000), openings(f"steady:{mistake}=0.3", 1000)
    changed = sum(one != other for one, other in zip(honest, sometimes, strict=True))
    assert stats.binomtest(changed, 1000, 0.3).pvalue > 1e-4


def test_blunders_make_a_level_easier():
    none, some, many = (lone(f"steady:blunder={each}", "steady", 20_000, seed=2) for each in (0, 0.2, 0.6))
    assert none.ci_low > some.ci_high > some.ci_low > many.ci_high


@pytest.mark.parametrize("level", ["jumpy", "steady", "patient"])
def test_the_reader_beats_each_level(level):
    assert lone("reader", level, 500, seed=2).ci_low > 0.85


@pytest.mark.parametrize("rules", PRESETS)
@pytest.mark.parametrize("players", [2, 6])
def test_the_reader_beats_chance_at_other_tables(rules, players):
    result = harness.match(["reader", *["steady"] * (players - 1)], games=200, seed=3, rules=rules)
    assert result.seats[0].ci_low > 1 / players + 0.15


def test_skill_turns_the_reader_down_to_steady():
    rates = [lone(f"reader:skill={skill}", "steady", 1000, seed=2) for skill in (0, 0.4, 0.7, 1)]
    assert rates[0].wins == lone("steady", "steady", 1000, seed=2).wins
    assert all(weaker.ci_high < stronger.ci_low for weaker, stronger in itertools.pairwise(rates))
