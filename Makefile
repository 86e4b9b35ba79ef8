PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-all lint gate bench quality

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

tests/node_modules/ready: tests/package.json
	cd tests && npm install --no-package-lock --no-audit --no-fund
	touch $@

demo: .venv/ready
	PATH="$(CURDIR)/$(BIN):$$PATH" sh fixtures/discount/demo.sh

test: .venv/ready
	$(BIN)/pytest -q -n auto -m 'not tools'

# Also needs Node 26, chromium and actionlint on PATH.
test-all: test tests/node_modules/ready
	$(BIN)/pytest -q -n auto -m tools

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

gate: .venv/ready
	PATH="$(CURDIR)/$(BIN):$$PATH" hollow check --uncommitted

bench: .venv/ready
	$(BIN)/python -m benchmarks.speed.python
	$(BIN)/python -m benchmarks.speed.scale
	$(BIN)/python -m benchmarks.speed.javascript

quality: .venv/ready
	$(BIN)/python -m benchmarks.quality.survivors
	$(BIN)/python -m benchmarks.quality.verify
	$(BIN)/python -m benchmarks.quality.weakened
	$(BIN)/python -m benchmarks.quality.find
