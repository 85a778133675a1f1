PYTHON ?= python3
BIN := .venv/bin
# Only from the command line: some shells export HOST, and the app must not leave loopback unasked.
HOST :=
PORT :=

.PHONY: run test lint benchmark

run: .venv/app
	$(BIN)/deepwalk-viz $(if $(HOST),--host $(HOST)) $(if $(PORT),--port $(PORT))

test: .venv/tools
	$(BIN)/pytest

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/tools
	env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE $(BIN)/python -m benchmarks $(TOPICS)

.venv/app: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/tools: .venv/app
	$(BIN)/pip install --quiet -e ".[test,lint]"
	touch $@
