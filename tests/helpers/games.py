"""Between the package's games and the referee's terms."""

from hypothesis import strategies as st

from harness import CALZA, DUDO, Rules, get_bot, match
from harness.engine.counts import EVENTS, TALLY, WINNER, events_in
from harness.engine.simulate import play_games
from harness.game.rules import HOUSE_RULES
from harness.game.story import RoundStory

from helpers.referee import Referee


def plain(move):
    return {DUDO: "dudo", CALZA: "calza"}.get(move) or divmod(move, 8)


def lone(bot, against, games, seed):
    """How one bot fares against three copies of another."""
    return match([bot, *[against] * 3], games=games, seed=seed, seating="fixed", progress=False).seats[0]


def rule_sets(most_dice=5):
    mixes = st.builds(
        Rules, st.integers(1, most_dice), *[st.booleans()] * 6, *map(st.sampled_from, HOUSE_RULES.values())
    )
    return mixes.filter(lambda rules: (rules.aces, rules.raises) != ("halved", "face-first"))


hundredths = st.integers(0, 100).map(lambda number: number / 100)
tunes = st.builds(get_bot("threshold"), challenge=hundredths, confidence=hundredths, calza=hundredths)


def referee_games(table, seed, games, *, check_choices=False):
    """Replay each game under the referee, compare what was counted, and return the rounds."""
    played = play_games(table, seed, games, logged=True)
    assert played.fault is None
    stories = {game: [] for game in games}
    for round_ in played.log:
        stories[round_.game].append(RoundStory.of(round_, table.seats))
    for game, outcome in zip(games, played.outcomes.tolist(), strict=True):
        clockwise = table.orders[game // table.seats % len(table.orders)]
        thresholds = [table.bots[entrant].values for entrant in clockwise] if check_choices else None
        referee, events = Referee(table.rules, table.seats, game % table.seats), dict.fromkeys(EVENTS, 0)
        for story in stories[game]:
            turns = [(seat, plain(move)) for seat, move in story.turns]
            assert story.palifico == referee.palifico
            assert story.outcome == referee.follow_round(story.cups, turns, thresholds)
            is_dudo, surplus = turns[-1][1] == "dudo", story.outcome.matches - turns[-2][1][0]
            events["rounds"] += 1
            events["bids"] += len(turns) - 1
            events["dudos"] += is_dudo
            events["right_dudos"] += is_dudo and surplus < 0
            events["exact_dudos"] += is_dudo and surplus == 0
            events["right_calzas"] += not is_dudo and surplus == 0
        assert outcome[WINNER] == clockwise[referee.winner]
        assert events == {name: events_in(outcome[TALLY], index) for index, name in enumerate(EVENTS)}
    return [story for rounds in stories.values() for story in rounds]
