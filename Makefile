PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

KERNEL := $(wildcard server/azul/rules/*.py) \
	$(shell find plugins/azul_bots -name '*.py' -not -path '*/training/*')

.PHONY: build generate

build: .venv/built

.venv/installed: constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -c constraints.txt -e '.[dev]'
	touch $@

.venv/built: .venv/installed $(KERNEL)
	AZUL_REQUIRE_COMPILED=1 flock .venv/lock $(BIN)/python setup.py -q build_ext --inplace
	touch $@

generate:
	$(BIN)/python tools/generate.py
