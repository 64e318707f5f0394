PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable

.PHONY: help sweep test lint verify notebook notebooks bench expert results lock clean

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z]+:.*## / {printf "  make %-10s %s\n", $$1, $$2}' Makefile

sweep: .venv/core.done ## Reproduce the threshold study into results/threshold-study
	$(BIN)/perudo sweep experiments/threshold-study.toml

test: .venv/dev.done ## Run the tests
	$(BIN)/pytest --numprocesses 2 --dist loadfile --ignore tests/slow

lint: .venv/dev.done ## Check style and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

verify: .venv/verify.done ## Run the slow checks; they need node
	$(BIN)/pytest -m slow -s

notebook: .venv/notebook.done ## Open the win-rates notebook; JUPYTER_FLAGS go to JupyterLab
	$(BIN)/jupyter lab $(JUPYTER_FLAGS) notebooks/win-rates.ipynb

notebooks: .venv/notebook.done ## Run the notebooks again and store their outputs
	$(BIN)/jupyter nbconvert --to notebook --execute --inplace \
		--ExecutePreprocessor.record_timing=False notebooks/*.ipynb

bench: .venv/bench.done ## Time every feature; ONLY="bots tables" picks some
	$(BIN)/python experiments/benchmarks/run.py $(ONLY)

expert: .venv/learn.done ## Train the built-in expert again
	$(BIN)/perudo train experiments/expert.toml
	$(BIN)/python experiments/install_expert.py

results: sweep ## Run every shipped experiment
	for name in challenge-curve confidence-curve levels-by-table threshold-exact cross-table bluffing; do \
		$(BIN)/perudo sweep experiments/$$name.toml || exit; done
	$(BIN)/perudo audit results/threshold-study/bots.json || test $$? = 1  # Its levels are out of order.
	$(BIN)/perudo tune experiments/tune-thresholds.toml
	$(BIN)/perudo calibrate experiments/ladder.toml

lock: ## Pin every dependency again (needs uv)
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

clean: ## Remove the environment and the checkpoints
	rm -rf .venv results/*/.checkpoints

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv

EXTRAS_dev := [dev,dask,learn,envs]
EXTRAS_verify := [dev,dask,learn,envs,verify]
EXTRAS_learn := [learn]
EXTRAS_notebook := [notebook]
EXTRAS_bench := [bench,learn,envs]

.venv/%.done: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.$(EXTRAS_$*)'
	@touch $@
