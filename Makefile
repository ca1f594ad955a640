# Each target sets up what it needs in .venv, from Python and pip alone.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test lint docs bench

demo: $(VENV)/has-core
	$(BIN)/iae-fast demo

test: $(VENV)/has-test
	$(BIN)/pytest -q

lint: $(VENV)/has-lint $(VENV)/has-test $(VENV)/has-neural
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

docs: $(VENV)/has-core
	$(BIN)/python -m docs.generate

bench: $(VENV)/has-bench
	$(BIN)/pytest bench -q --benchmark-columns=min $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
