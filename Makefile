PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python -c constraints.txt
BUILD_INPUTS := pyproject.toml hatch.toml constraints.txt $(wildcard js/*.json jupyter-config/*) \
	$(shell find js/src js/scripts -type f)
PYTEST := $(BIN)/pytest -n 2 --dist loadfile

.PHONY: demo test quick lint setup bench lowest constraints generate

demo: .venv/product
	$(BIN)/measure-widget demo $(ARGS)

test: setup lint
	$(BIN)/npm --prefix js test
	FROM_WHEEL=1 $(PYTEST)

quick: setup
	$(BIN)/npm --prefix js test
	$(PYTEST) -m "not slow"

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/npm --prefix js run check

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

setup: .venv/tools .venv/clients
	.ci/system-packages $(BIN)

# The quick tests again, on the oldest versions that pyproject.toml allows.
lowest: setup
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip compile --quiet --resolution lowest-direct --extra postgres pyproject.toml \
		-o .venv-lowest/lowest.txt
	$(BIN)/uv pip install --quiet --python .venv-lowest -c .venv-lowest/lowest.txt \
		--group dev ".[postgres]"
	.venv-lowest/bin/pytest -n 2 -m "not slow"

# Files that are written from the pydantic models. A test fails if they are out of date.
generate: .venv/tools
	$(BIN)/python -c 'from measure_widget.project.keywords import write; write()'
	$(BIN)/npm --prefix js run types

constraints: $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--extra postgres --group dev pyproject.toml -o constraints.txt $(ARGS)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

# Installing builds the front end, so a change to it can never leave a stale build.
.venv/product: $(BUILD_INPUTS) | $(BIN)/uv
	$(INSTALL) --reinstall-package measure-widget -e ".[postgres]"
	touch $@

.venv/tools: .venv/product
	$(INSTALL) --group dev
	touch $@

.venv/clients: tests/rig/package-lock.json | .venv/tools
	$(BIN)/npm ci --prefix tests/rig --no-audit --no-fund
	touch $@
