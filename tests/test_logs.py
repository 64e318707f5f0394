import gzip
import json
from pathlib import Path

import pandas as pd
import pytest

import harness
from harness.logs import facts, json_games

from helpers.paths import ROOT

BOTS = ["steady", "random", "jumpy:bluff=0.3", "minimal"]
HOUSES = [
    "perudo",
    "strict:loss=difference",
    "classic:loss=bluff,aces=plain",
    "perudo:calza_by=anyone,calza_reward=others-pay",
    "perudo:calza_by=anyone,calza_reward=bidder-pays,raises=never-lower",
]
# With two dice each. Cy has no turn in round 1, so only round 2 shows that Bo's dudo was wrong.
SHORT = """game,round,player,cup,move
a,1,Ann,23,one five
a,1,Bo,44,dudo
a,2,Bo,6,one six
a,2,Cy,16,two sixes
a,2,Ann,66,three sixes
a,2,Bo,6,dudo
a,3,Cy,12,one two
"""


def recorded(games=30, bots=BOTS, **settings):
    result = harness.match(bots, games=games, records="log", force=True, **settings)
    return result, pd.read_parquet("log/moves.parquet")


def replays(games, **settings):
    return [harness.replay(BOTS, game=game, **settings).to_dict() for game in range(games)]


def by_name(game):
    """A game's story, whoever is called seat 0."""
    names = game["players"]
    rounds = [
        (
            dict(zip(names, round_["cups"], strict=True)),
            [(names[turn["seat"]], turn["move"]) for turn in round_["moves"]],
            round_["outcome"]["matches"],
        )
        for round_ in game["rounds"]
    ]
    return rounds, names[game["winner"]]


def dice_held(game):
    return [dict(zip(game.players, map(len, story.cups), strict=True)) for story in game.rounds]


@pytest.mark.parametrize("rules", HOUSES)
def test_a_matchs_records_are_a_log_of_its_games(rules):
    _, moves = recorded(rules=rules, dice=3)
    log = harness.read_log("log")
    assert log.counts == {"games": 30, "abandoned": 0, "moves": moves["move"].count(), "set_aside": 0}
    for number, game in enumerate(replays(30, rules=rules, dice=3)):
        assert by_name(harness.replay_log(log, number).to_dict()) == by_name(game)


@pytest.mark.parametrize("rules", HOUSES)
def test_seats_and_outcomes_are_found_from_the_moves_alone(rules):
    _, moves = recorded(60, [*BOTS, "patient", "jumpy"], rules=rules)
    moves.dropna().to_csv("moves.csv", index=False)
    whole, bare = harness.read_log("log"), harness.read_log("moves.csv", rules=rules)
    for number in range(60):
        assert dice_held(harness.replay_log(bare, number)) == dice_held(harness.replay_log(whole, number))


def test_a_hidden_cup_is_shown_as_hidden_and_read_back(perudo, write):
    shown = perudo("replay", write("short.csv", SHORT), "--dice", 2).out
    assert "Cy    ?  ?" in shown
    assert "The count is hidden against one five: the bid was true. A die is lost by Bo (1 left)." in shown
    assert "The game stops here." in shown
    game = perudo("replay", "short.csv", "--dice", 2, "--json").json
    assert (game["rounds"][0]["cups"], game["rounds"][0]["outcome"]) == ([[2, 3], [4, 4], None], None)
    assert perudo("replay", write("short.json", json.dumps(game))).out == shown


def test_a_last_call_that_hidden_dice_decide_has_no_outcome(write):
    write("cut.csv", SHORT[: SHORT.index("a,2")] + "a,1,Cy,,\n")
    assert harness.replay_log("cut.csv", dice=2).rounds[0].outcome is None


def test_games_count_as_far_as_they_went():
    _, moves = recorded(200)
    moves = moves.dropna()
    cut = moves[moves.groupby("game").cumcount() <= moves["game"] // 2]
    cut.to_parquet("cut.parquet")
    unfinished = (cut.groupby("game").size() < moves.groupby("game").size()).sum()
    expected = {"games": 200, "abandoned": unfinished, "moves": len(cut), "set_aside": 0}
    assert harness.read_log("cut.parquet").counts == expected


def test_replay_reads_its_own_json_in_every_wrapping(perudo, write):
    games = replays(3, rules="classic:loss=bluff", dice=4)
    bare = [
        game | {"rounds": [{key: round_[key] for key in ("cups", "moves")} for round_ in game["rounds"]]}
        for game in games
    ]
    write("list.json", json.dumps(json.loads(json.dumps(games), parse_int=float), indent=1))
    write("joined.JSON", "\ufeff" + "".join(json.dumps(game, indent=2) + "\r\n" for game in games))
    write("bare.jsonl", "\n\n".join(json.dumps(game | {"server": "eu", "winner": None}) for game in bare))
    Path("packed.ndjson.gz").write_bytes(gzip.compress(Path("bare.jsonl").read_bytes()))
    for number, game in enumerate(games):
        write(f"folder/{number}.json", json.dumps(game))
    for source in ("list.json", "joined.JSON", "bare.jsonl", "packed.ndjson.gz", "folder"):
        assert perudo("replay", source, "--game", 2, "--json").json == games[2]


def test_a_json_file_is_read_in_pieces(monkeypatch, write):
    games = replays(20, dice=1)
    games[-1]["winner"] = (games[-1]["winner"] + 1) % 4
    texts = [json.dumps(game, indent=1) for game in games]
    monkeypatch.setattr(json_games, "_LONGEST_GAME", max(map(len, texts)))
    line = 1 + sum(text.count("\n") + 1 for text in texts[:-1])
    with pytest.raises(harness.InputError, match=rf"line {line} \(game 19\).*the winner.*1 of 20"):
        harness.read_log(write("log.json", "\n".join(texts)))


def test_a_record_of_play_is_a_log():
    record = ROOT / "tests/stored/format-1/game.json"
    assert harness.replay_log(record) == harness.verify(record)


def test_stored_records_are_logs_if_they_have_their_moves():
    stored = ROOT / "tests/stored/format-2/records"
    winners = pd.read_parquet(stored / "games.parquet")["winner"]
    wins = harness.players(stored).set_index("player")["wins"]
    assert wins[["steady", "jumpy", "random"]].tolist() == [(winners == player).sum() for player in range(3)]
    with pytest.raises(harness.InputError, match="Play its match again"):
        harness.read_log(ROOT / "tests/stored/format-1/records")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Friday's games;;\n\n" + text.replace(",", ";").replace("\na;2", "\n;;;;\na;2"),
        lambda text: text.replace(",", "\t").replace("game\tround", " GAME \tRound"),
        lambda text: text.replace("2,Bo", "2, BO ").replace("dudo", "DUDO!").replace("one six", "1x6"),
        lambda text: text.replace(",23,", ',"[3, 2]",').replace(",44,", ",44.0,").replace(",16,", ",6 1,"),
        lambda text: text.replace("a,2,Cy", "game,round,player,cup,move\na,2,Cy"),
        lambda text: "".join(f"x,{line},\n" for line in text.splitlines()),
    ],
)
def test_a_csv_is_read_as_people_save_it(write, change):
    clean = harness.replay_log(write("clean.csv", SHORT), dice=2)
    assert harness.replay_log(write("saved.csv", change(SHORT)), dice=2) == clean


def test_rows_may_be_interleaved_or_numbered_and_rules_may_differ(monkeypatch):
    monkeypatch.setattr(facts, "_ROUNDS_AT_ONCE", 50)
    parts = [
        recorded(10, rules=rules, dice=dice)[1].assign(rules=rules, dice=dice, table=table)
        for table, rules, dice in [("north-", "classic", 5), ("south-", "perudo:aces=plain", 2)]
    ]
    moves = pd.concat(parts, ignore_index=True).assign(
        game=lambda rows: rows["table"] + rows["game"].astype(str)
    )
    moves["turn"] = moves.groupby("game").cumcount()
    moves.sort_values("turn").drop(columns="turn").to_csv("live.csv")
    cups = [list(map(int, str(cup))) for cup in moves["cup"]]
    moves.assign(cup=cups).sample(frac=1, random_state=1).to_parquet("dump.parquet")
    expected = by_name(harness.replay(BOTS, game=7, rules="perudo:aces=plain", dice=2).to_dict())
    for file in ("live.csv", "dump.parquet"):
        assert by_name(harness.replay_log(harness.read_log(file), "south-7").to_dict()) == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (
            "two sixes",
            "one six",
            "line 5 (game a): round 2, move 2 is illegal: one six does not beat one six",
        ),
        ("two sixes", "two sevens", "line 5 (game a): cannot read 'two sevens'"),
        (
            "Ann,66",
            "Ann,666",
            "line 6 (game a): round 2, the cup of Ann: the log has 3 dice, but the rules give",
        ),
        ("Ann,66", "Ann,67", "line 6 (game a): a cup is"),
        ("Ann,66", "Ann,6,6", "line 6 (game a): the row has more cells"),
        ("Ann,66", "Ann,", "line 6 (game a): round 2, move 3: the log never gives the cup of Ann"),
        ("Bo,6,dudo", "Bo,5,dudo", "line 7 (game a): round 2, the cup of Bo: the log gives two"),
        ("Bo,6,dudo", "Cy,16,dudo", "line 7 (game a): round 2, the player of move 4: the log has Cy"),
        ("Bo,6,dudo", "Bo,6,4 6s", "line 8 (game a): round 2, its end: nobody has called"),
        ("a,3,Cy,12", "a,2,Cy,16", "line 8 (game a): round 2, move 5 is illegal: the round was over"),
        ("a,3,Cy", "a,three,Cy", "line 8 (game a): the round must be a whole number"),
        ("a,3,Cy", ",3,Cy", "line 8: the row names no game"),
        ("a,3,Cy", "a,3,", "line 8 (game a): a player needs a name"),
        ("a,3,Cy,12,one two", "a,3,D\na,3,E\na,3,F\na,3,G", "line 11 (game a): a table seats at most 6"),
        (",cup,", ",hand,", "no column called cup"),
        (",move", ",move,Cup", "two columns called cup"),
    ],
)
def test_a_bad_game_is_refused_with_its_file_line_and_cause(write, old, new, cause):
    with pytest.raises(harness.InputError, match=r"^bad\.csv") as error:
        harness.read_log(write("bad.csv", SHORT.replace(old, new)), dice=2)
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.json", b'{"players": [\n"a",,]}', "a.json, line 2: it is not valid JSON"),
        ("a.json", b"[" * 10**5, "no games"),
        ("a.json", b'{"a":' * 10**5, "not valid JSON"),
        ("a.json", b'{"players": ["a", "b"]}', "rounds is missing"),
        ("a.jsonl", b"\n[1]", "line 2 (game 0): a game must be a JSON object"),
        ("a.jsonl", b'{"format": 3}', "Upgrade"),
        ("a.csv", SHORT.encode("utf-16"), "Save it as UTF-8"),
        ("a.csv", b"", "no column called game"),
        ("a.csv.gz", gzip.compress(SHORT.encode())[:-20], "cannot be read"),
        ("a.parquet", b"PAR1", "cannot be read as a parquet"),
        ("a.xlsx", b"", ".csv"),
    ],
    ids=range(11),
)
def test_a_bad_file_gets_one_line(perudo, name, content, cause):
    Path(name).write_bytes(content)
    assert cause in perudo("replay", name).error()


def test_a_log_past_the_limit_is_refused(monkeypatch, write):
    monkeypatch.setattr(facts, "MAX_MOVES", 6)
    with pytest.raises(harness.InputError, match="limit of 6 moves"):
        harness.read_log(write("short.csv", SHORT), dice=2)


def test_bad_games_are_set_aside_and_counted(write):
    games = replays(5)
    games[1]["rounds"][3]["outcome"]["matches"] += 1
    write("log.jsonl", "\n".join(map(json.dumps, games))[:-40])
    with pytest.raises(
        harness.InputError, match=r"line 2 .* round 4, the outcome's matches.*2 of 5.*--skip-bad"
    ):
        harness.read_log("log.jsonl")
    log = harness.read_log("log.jsonl", skip_bad=True)
    assert (log.counts["games"], log.counts["set_aside"]) == (3, 2)
    assert harness.replay_log("log.jsonl", 2).to_dict() == games[2]


@pytest.mark.parametrize(
    ("rules", "dice", "advice"),
    [
        ("perudo:aces=plain", 5, "--rules perudo:aces=plain."),
        ("perudo:loss=difference", 5, "--rules perudo:loss=difference."),
        ("perudo:aces=wild-low,raises=face-first", 5, "--rules perudo:aces=wild-low,raises=face-first."),
        ("perudo:palifico=no", 3, "--rules classic:calza=yes --dice 3."),
        ("perudo:calza_by=anyone", 5, "--rules perudo:calza_by=anyone."),
    ],
)
def test_the_house_rule_that_many_games_keep_is_named(rules, dice, advice):
    recorded(rules=rules, dice=dice)[1].to_csv("house.csv")
    with pytest.raises(harness.InputError) as error:
        harness.read_log("house.csv")
    assert str(error.value).endswith(f"are legal with {advice}")


def test_players_agree_with_the_match_and_with_a_count_by_hand(perudo):
    result, moves = recorded(200)
    found = {row["player"]: row for row in perudo("players", "log", "--json").json["players"]}
    for seat in result.seats:
        row, own = found[seat.bot], moves["move"][moves["player"] == seat.bot]
        assert (row["games"], row["wins"], row["fair_share"]) == (200, seat.wins, 0.25)
        assert (row["ci_low"], row["ci_high"]) == pytest.approx((seat.ci_low, seat.ci_high))
        calzas = own[own.isin(["dudo", "calza"])] == "calza"
        assert row["calza_share_of_calls"] == pytest.approx(calzas.mean())
    assert found["steady"]["lost_share_of_calls"] == 0 < found["random"]["lost_share_of_calls"]


def test_names_stay_text_and_abandoned_games_have_no_win_rate(perudo, write):
    write("names.csv", SHORT.replace("Ann", "[bold]:smile:").replace("Bo", "\x1b[2J").replace("Cy", "007"))
    shown = perudo("players", "names.csv", "--dice", 2).out
    assert all(text in shown for text in ("1 game (1 abandoned), with 7 moves", "[bold]:smile:", "\\x1b[2J"))
    last = perudo("players", "names.csv", "--dice", 2, "--json").json["players"][-1]
    assert (last["player"], last["games"], last["finished"], last["win_rate"]) == ("007", 1, 0, None)


def test_copies_of_a_bot_are_told_apart_in_a_table():
    recorded(5, ["steady", "jumpy", "steady"])
    assert set(harness.players("log")["player"]) == {"steady #0", "jumpy", "steady #2"}
