PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
BUF := $(CURDIR)/tools/node_modules/.bin/buf
export PATH := $(BIN):$(PATH)
# The tests start thousands of processes, and each would compile every module again.
unexport PYTHONDONTWRITEBYTECODE

KERNEL := $(wildcard server/azul/rules/*.py) $(shell grep -o 'server/azul/.*\.py' setup.py) \
	$(shell find plugins/azul_bots -name '*.py' -not -path '*/training/*' -not -path '*/llm/*')
PYTEST := $(BIN)/pytest -q -n auto --dist worksteal --ignore tests/clients

.PHONY: demo build dev test test-slow test-clients test-web test-install test-windows \
	test-release lint bench release generate generate-web snapshot clean

demo: build
	@$(BIN)/azul demo

build: .venv/built

dev: .venv/built .venv/dev

# Compiled modules lie beside their source, and would hide an edit.
.venv/built: constraints.txt pyproject.toml setup.py $(KERNEL)
	@echo 'Installing into .venv and compiling the rules; this takes a minute or two.'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q --disable-pip-version-check -c constraints.txt -e .
	touch $@

.venv/dev: constraints.txt | .venv/built
	$(BIN)/pip install -q --disable-pip-version-check -r constraints.txt
	touch $@

# The C compiler for other systems' wheels. It is large, so only they ask for it.
.venv/zig: | .venv/dev
	$(BIN)/pip install -q --disable-pip-version-check ziglang==0.17.1
	touch $@

$(BUF): tools/package-lock.json
	cd tools && npm ci
	touch $@

clients/web/node_modules: clients/web/package-lock.json
	cd clients/web && npm ci --no-audit --no-fund
	touch $@

test: dev
	$(PYTEST) -m 'not slow'

test-slow: dev
	$(PYTEST) -m slow $(ARGS)

test-clients: dev
	$(MAKE) -C clients lint test

test-web: dev clients/web/node_modules
	cd clients/web && npm run lint && npm test

test-install: dev
	$(BIN)/python tools/check_install.py $(WAYS)

test-windows: .venv/zig
	$(BIN)/python tools/check_windows.py

test-release: dev
	$(BIN)/python tools/check_release.py

lint: dev $(BUF)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports
	tools/node_modules/.bin/dockerfile-utils lint deploy/Dockerfile
	$(BUF) lint proto
	$(BUF) format --diff --exit-code proto
	$(BUF) breaking proto --against tests/promises/contract.binpb
	$(BIN)/python tools/generate.py --check

# One after another, since each must have the machine to itself.
bench: dev
	$(BIN)/python bench/kernel.py
	$(BIN)/python bench/env.py
	$(BIN)/python bench/tournament.py speed
	$(BIN)/python bench/search.py
	$(BIN)/python bench/starters.py

# Every file of a release, in dist/. PYTHONS=3.11 builds the wheels of one Python only.
release: .venv/zig
	$(BIN)/python tools/release.py $(PYTHONS)

generate: dev
	$(MAKE) generate-web
	$(MAKE) -C clients generate

# The quick part: all that Python and the web table need, without the other clients' stubs.
generate-web: clients/web/node_modules
	$(BIN)/python tools/generate.py
	node clients/web/bundle.js

# Records the public surface as it now is. Run it after changing that surface.
snapshot: dev $(BUF)
	$(BUF) build proto --exclude-source-info -o tests/promises/contract.binpb
	$(BIN)/python -m tests.promises.surface

clean:
	find server plugins \( -name '*.so' -o -name '*.pyd' \) -delete
	rm -rf .venv build dist *.egg-info
