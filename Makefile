# `make run` and `make test` need only Python 3.11 or later: each sets up the rest itself.

PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/$(BIN):$(PATH):$(CURDIR)/.tools/bin
# Installs leave compiling to first use, and the tests start many processes that need the result.
unexport PYTHONDONTWRITEBYTECODE
# The requirements files are complete, so there is nothing for pip to resolve.
INSTALL := $(BIN)/pip install --quiet --no-compile --no-deps

.PHONY: run demo test browsers lint tools debian-browsers lock

run: .venv/installed
	$(BIN)/pawlab serve $(ARGS)

demo: .venv/installed
	$(BIN)/pawlab demo $(ARGS)

test: tools .venv/compiled
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 4 --dist loadfile $(ARGS)

browsers: tools
	$(BIN)/python scripts/test_tools.py --browsers
	$(BIN)/pytest tests/other_browsers $(ARGS)

lint: tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run check

tools: .venv/installed-dev .venv/built debian-browsers
	$(BIN)/python scripts/test_tools.py
	npm ci --no-audit --no-fund

# These need no environment, so with --jobs they are fetched while that is made.
debian-browsers:
	$(PYTHON) scripts/test_tools.py --debian-only

lock:
	uv pip compile --quiet --universal --no-header --python-version 3.11 \
		pyproject.toml --output-file requirements.txt
	uv pip compile --quiet --universal --no-header --no-annotate --python-version 3.11 \
		pyproject.toml --extra dev --constraint requirements.txt --output-file requirements-dev.txt

.venv/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Pawlab needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt .venv/built
	$(INSTALL) --requirement requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt | .venv/pyvenv.cfg
	$(INSTALL) --requirement requirements-dev.txt
	touch $@

.venv/built: pyproject.toml package-lock.json | .venv/pyvenv.cfg
	@echo "Installing Pawlab into .venv. This takes about a minute, once."
	$(INSTALL) --editable .
	touch $@

# Otherwise every process of the first test run would compile every library for itself.
.venv/compiled: .venv/installed-dev | .venv/built
	$(BIN)/pytest --collect-only > /dev/null || true
	touch $@
