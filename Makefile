PYTHON ?= python3
BIN := .venv/bin
SETTINGS := $(strip $(if $(REPO),"repos=$$REPO") $(if $(LIMIT),"limit=$$LIMIT") $(if $(PRS),"prs=$$PRS"))
# More than two cores can serve, since many tests wait for downloads or Docker.
WORKERS := --numprocesses=3 --dist=loadfile --no-loadscope-reorder

.PHONY: run setup test test-extended test-fast lint

run: setup
	@$(BIN)/mergemine run $(if $(SETTINGS),--config $(SETTINGS))

test: setup
	$(BIN)/pytest $(WORKERS) -m "not extended"

test-extended: setup
	$(BIN)/pytest $(WORKERS) -m extended

test-fast: setup
	$(BIN)/pytest -m "not slow and not docker"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/mypy

# The package runs from the checkout. Its bytecode is kept fresh, since each command starts a new Python.
setup: .venv/installed
	@$(BIN)/python -m compileall -q scripts

# pip compiles on one core. Left to Python, nothing would be kept where PYTHONDONTWRITEBYTECODE is set.
.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "mergemine needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	@echo "Installing into .venv/ ..."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --no-compile --disable-pip-version-check --editable '.[dev]'
	@-$(BIN)/python -m compileall -qq -j0 .venv/lib
	@touch $@
