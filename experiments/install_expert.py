"""Put the weights that `perudo train experiments/expert.toml` left into the package."""

from pathlib import Path

from harness.bots.network.policy import EXPERT_FILE
from harness.support.files import read_document, to_json, write_file

(weights,) = read_document(Path("results/expert/bots.json"))["networks"].values()
write_file(EXPERT_FILE, to_json(weights))
