PYTHON ?= python3
# Not `?=`: some shells export HOST as the machine's name.
HOST = 127.0.0.1
PORT ?= 8000

# Tests start hundreds of processes, and each would compile the sources anew.
unexport PYTHONDONTWRITEBYTECODE

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --disable-pip-version-check --constraint constraints.txt
PYTEST := $(BIN)/pytest --quiet --numprocesses 3 --dist loadfile --no-loadscope-reorder

.PHONY: run test test-slow lint bench

run: .venv/.server
	@exec $(BIN)/blocker-inbox serve --host $(HOST) --port $(PORT)

test: .venv/.dev
	$(PYTEST) -m 'not slow'

test-slow: .venv/.dev
	$(PYTEST) -m slow
	TEST_DATABASE=postgres $(PYTEST) -m database

# The checks load Django's settings, which must not touch anyone's real inbox.
lint: export INBOX_DATA_DIR := .venv/lint-inbox
lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

bench: .venv/.dev
	$(BIN)/python -m bench $(ONLY)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.server: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing into .venv. This takes a minute, once." >&2
	$(INSTALL) --editable .
	@touch $@

.venv/.dev: pyproject.toml agents/pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]' --editable agents
	@touch $@ .venv/.server
