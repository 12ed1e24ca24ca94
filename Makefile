PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint crash-test lock

run: $(VENV)/run.stamp
	@echo "To try it in a browser with no set-up, run: $(BIN)/ownhand demo"
	@$(BIN)/ownhand serve $(ARGS)

test: $(VENV)/dev.stamp
	$(BIN)/pytest -n 2 --dist loadfile -ra $(ARGS)

lint: $(VENV)/dev.stamp
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

crash-test: $(VENV)/dev.stamp
	OWNHAND_TEST_KILLS=100 $(BIN)/pytest -s tests/operations/test_crashes.py -k kill_9 $(ARGS)

# Pin anew after a change to pyproject.toml. ARGS=--upgrade moves to the latest versions.
COMPILE = $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-header --no-annotate $(ARGS)
lock: $(VENV)/dev.stamp
	$(COMPILE) --all-extras --output-file requirements/dev.txt
	$(COMPILE) --extra data --extra fingerprint --constraint requirements/dev.txt --output-file requirements/run.txt

$(VENV)/%.stamp: requirements/%.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement $<
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .
	@touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
