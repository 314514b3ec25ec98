ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
NPM := npm --prefix client-vscode
PROTOCOL := $(BIN)/python client-vscode/scripts/protocol_schema.py
VENV := .venv/.ready
NODE := client-vscode/node_modules/.ready
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup
PROPERTY_TESTS := quick
# Tests that need an editor, a browser, Wine or a download belong in these folders.
SLOW_TESTS := tests/vscode tests/neovim tests/browser tests/packages
# Tests start the server hundreds of times, and would compile it each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-all check vsix screenshot generate bench fuzz

run: $(VENV) $(NODE)
	@$(BIN)/forgeplan-lsp fpf check --all --workspace docs/example
	@$(BIN)/python client-vscode/scripts/open_example.py

test: check
	$(PYTEST) --hypothesis-profile $(PROPERTY_TESTS) $(addprefix --ignore=,$(SLOW_TESTS))

test-all: PROPERTY_TESTS := seeded
test-all: test
	$(PYTEST) $(SLOW_TESTS)

check: $(VENV) $(NODE)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(PROTOCOL) | $(NPM) run --silent types -- --check
	$(NPM) run --silent check

# TARGET is one of vsce's platforms, such as darwin-arm64, or `this`. The default is all five.
vsix: $(VENV) $(NODE)
	$(BIN)/python client-vscode/scripts/build_vsix.py $(if $(TARGET),--target $(TARGET))

screenshot: $(VENV) $(NODE)
	$(BIN)/python -m tests.vscode.screenshot
	$(BIN)/python -m tests.browser.screenshot

generate: $(VENV) $(NODE)
	$(BIN)/forgeplan-lsp schema > docs/config.schema.json
	$(PROTOCOL) | $(NPM) run --silent types

bench: $(VENV)
	$(BIN)/python -m tests.bench $(ARGS)

fuzz: $(VENV)
	$(BIN)/pip install --quiet atheris
	$(BIN)/python -m tests.fuzz $(ARGS)

$(VENV): pyproject.toml server/constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint server/constraints.txt --editable '.[dev,mcp]'
	@touch $@

$(NODE): client-vscode/package-lock.json
	$(NPM) ci --no-audit --no-fund
	@touch $@
