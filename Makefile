# Each target sets up what it needs in .venv, from Python and pip alone.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint docs bench

demo: .venv/has-core
	$(BIN)/iae-fast demo

test: .venv/has-test
	$(BIN)/pytest -q

lint: .venv/has-lint .venv/has-test .venv/has-neural
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

docs: .venv/has-core
	$(BIN)/python -m docs.generate

bench: .venv/has-bench
	$(BIN)/pytest bench -q --benchmark-columns=min $(ARGS)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
