from pathlib import Path

import pytest

import harness
from harness.learn import trainer

from helpers.experiments import table_bytes

SMALL = {"name": "small", "players": 2, "dice": 1, "rules": "classic", "decisions": 100_000, "games": 200}


@pytest.mark.usefixtures("_no_plots")
def test_a_stopped_run_resumes_to_the_same_weights_whatever_the_workers(monkeypatch):
    whole = harness.train(SMALL, out="whole", jobs=1)
    played, play_lessons = [], trainer._play_lessons

    def stopping_once(*arguments):
        played.append(1)
        if len(played) == 5:
            raise KeyboardInterrupt
        return play_lessons(*arguments)

    monkeypatch.setattr(trainer, "_SAVE_EVERY_SECONDS", 0)
    monkeypatch.setattr(trainer, "_play_lessons", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        harness.train(SMALL, out="broken")
    harness.train(SMALL, out="broken")
    assert len(played) == 7 + 2
    assert table_bytes("broken") == table_bytes(whole.folder)
    assert table_bytes(harness.train(SMALL, out="broken", seed=2).folder) != table_bytes("whole")


def test_an_exploiter_learns_towards_the_best_possible_and_can_be_played(perudo):
    arguments = "exploit", "steady", "--rules", "classic", "--dice", 1, "--decisions", "1e6", "--out", "out"
    found = perudo(*arguments, "--json").json
    assert found["curve"][0]["ci_high"] < found["win_rate"] < 7 / 9 + 3 * found["se"]
    assert found["win_rate"] > 0.72
    assert "lower bound" in Path("out/report.md").read_text()
    assert Path("out/learning.png").exists()
    again = harness.match(["out/bots.json:Exploiter", "steady"], games=20_000, seed=77)
    assert again.win_rates[0] == pytest.approx(found["win_rate"], abs=5 * found["se"])


@pytest.mark.usefixtures("_no_plots")
def test_divergence_stops_the_run_and_keeps_good_weights():
    with pytest.raises(harness.PerudoError, match=r"diverged.*after 0 decisions"):
        harness.train(SMALL | {"learning_rate": 9})
    kept = harness.get_bot("results/small/bots.json:Trained")
    assert kept.strategy.data_digest == harness.get_bot("expert").strategy.data_digest


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("players = 2", "decisions is missing"),
        ('decisions = 1e6\nstart = "steady"', "not a network"),
        ('decisions = 1e6\nopponents = ["stedy"]', "Did you mean 'steady'?"),
        ("decisions = 1e6\nsharpness = [1, 0.5]", "sharpness"),
        ("decisions = 1e6\n[rules]\nperudo = 0", "shares above 0"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(perudo, write, text, cause):
    assert cause in perudo("train", write("bad.toml", text)).error()


@pytest.mark.usefixtures("_no_plots")
def test_the_advice_to_train_is_for_those_who_play_the_expert_and_not_those_who_train(caplog):
    rules = "classic:aces=plain,loss=difference"
    harness.train(SMALL | {"rules": rules, "decisions": 1, "games": 5})
    harness.audit(["results/small/bots.json:Trained"], players=2, games=5)
    assert "perudo train" not in caplog.text
    harness.match(["expert", "steady"], rules=rules, games=5)
    assert "perudo train" in caplog.text
