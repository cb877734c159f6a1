# Each target sets up what it needs in $(VENV). ARGS goes to the target's command: make generate ARGS=--refresh
PYTHON ?= python3
VENV ?= .venv
CONFIG ?= spec/mcp/revgen.toml
BUILD ?= pure

BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

.PHONY: generate wheel test conformance bench diff lint

generate: $(VENV)/.generator
	$(BIN)/revgen generate -c $(CONFIG) $(ARGS)

# A compiled wheel of the package, in dist/. It needs a C compiler.
wheel: $(VENV)/.generator
	$(BIN)/revgen wheel -c $(CONFIG) $(ARGS)

test: $(VENV)/.tests
	$(BIN)/python -m pytest -n auto --dist loadfile $(ARGS)

# The official MCP suite, against the HTTP example on loopback. It needs Node 22 or later.
conformance: $(VENV)/.tests
	PYTHONPATH=$(CURDIR)/generated:$(CURDIR)/examples:$(CURDIR)/tests $(BIN)/python -m conformance

# BUILD=compiled times the wheel, which is built first if the package has changed.
FOLDER_OF_pure := generated
FOLDER_OF_compiled := build/compiled
bench: $(VENV)/.tests $(or $(FOLDER_OF_$(BUILD)),$(error BUILD is pure or compiled))
	PYTHONPATH=$(CURDIR)/$(FOLDER_OF_$(BUILD)) $(BIN)/python -m benchmarks $(ARGS)

build/compiled: $(shell find generated/mcp_codec -name '*.py' -o -name '*.pxd') | $(VENV)/.generator
	rm -rf $@ $@-wheel
	$(BIN)/revgen wheel -c $(CONFIG) -o $@-wheel
	$(BIN)/python -m pip install --quiet --no-deps --target $@ $@-wheel/*.whl

# The two newest revisions, or OLD and NEW. A breaking change is an answer here, unless ARGS has a --fail-on.
diff: $(VENV)/.generator
	$(BIN)/revgen diff -c $(CONFIG) $(OLD) $(NEW) --fail-on none $(ARGS)

lint: $(VENV)/.tests
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

$(VENV)/.generator: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "revgen needs Python 3.11 or later: set PYTHON")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.tests: $(VENV)/.generator
	$(BIN)/python -m pip install --quiet --editable '.[test]'
	@touch $@
