# Generates, lints and tests the TypeScript, Go, Java and Rust clients.
# `make test LANGUAGES=go` does one. A missing toolchain is skipped, but fails if CI is set.

LANGUAGES ?= typescript go java rust
NEEDS_typescript := node npm
NEEDS_go := go
NEEDS_java := java mvn
NEEDS_rust := cargo

ROOT := $(abspath ..)
BUF := $(ROOT)/tools/node_modules/.bin/buf
DRIVERS := $(ROOT)/tests/clients/drivers
MVN := mvn --batch-mode --quiet
AZUL_BIN := $(ROOT)/.venv/bin/azul
export AZUL_COMMAND := env '$(AZUL_BIN)'
# A server that got this would not start: the examples' own servers must not inherit it.
test-%: export AZUL_TLS_CERT := missing.pem
# The crate, its generator and its driver share what they compile.
export CARGO_TARGET_DIR := $(CURDIR)/rust/target
# Maven's runs are too short to gain from the optimizing compiler.
export MAVEN_OPTS ?= -XX:TieredStopAtLevel=1

missing = $(strip $(foreach tool,$(NEEDS_$1),$(if $(shell command -v $(tool)),,$(tool))))
PRESENT := $(foreach language,$(LANGUAGES),$(if $(call missing,$(language)),,$(language)))
ABSENT := $(filter-out $(PRESENT),$(LANGUAGES))
each = $(addprefix $1-,$(PRESENT))
# The languages go side by side, since a first build spends much of its time on downloads.
together = $(if $(PRESENT),$(MAKE) --no-print-directory -j $(call each,$1))

.PHONY: test lint generate build toolchains

test: build $(AZUL_BIN)
	$(call together,test)
	cd $(ROOT) && CLIENT_LANGUAGES='$(strip $(PRESENT))' .venv/bin/pytest -q -n auto --dist loadfile tests/clients

lint: toolchains
	$(call together,lint)
	@for language in $(filter-out java,$(LANGUAGES)); do \
		$(CONTRACT_SUM) | cmp -s - $$language/.generated || \
		{ echo "The $$language stubs are stale: run make -C clients generate"; exit 1; }; \
	done

generate: toolchains $(call each,generate)

# Each driver is an outside project that depends on its client. tests/clients runs them.
build: toolchains
	$(call together,build)

toolchains:
	@$(foreach language,$(ABSENT),echo '$(if $(CI),Cannot check,Skipping) $(language): $(call missing,$(language)) not found';) \
		test -z '$(and $(CI),$(ABSENT))'

# Comparing a sum spares lint the building of three generators.
CONTRACT_SUM := (cd $(ROOT)/proto/azul/v1 && cat $(sort $(notdir $(wildcard $(ROOT)/proto/azul/v1/*.proto)))) | cksum

$(AZUL_BIN):
	$(MAKE) -C $(ROOT) build

$(BUF):
	cd $(ROOT)/tools && npm ci

%/node_modules: %/package-lock.json
	cd $* && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

generate-typescript: $(BUF) typescript/node_modules
	cd typescript && $(BUF) generate $(ROOT)/proto
	$(CONTRACT_SUM) > typescript/.generated

lint-typescript: typescript/node_modules
	cd typescript && npm run --silent lint
	cd $(DRIVERS)/typescript && $(CURDIR)/typescript/node_modules/.bin/biome check

build-typescript: typescript/node_modules $(DRIVERS)/typescript/node_modules
	cd typescript && npm run --silent prepare

test-typescript: $(AZUL_BIN) typescript/node_modules
	cd typescript && npm test --silent

generate-go: $(BUF)
	cd go && $(BUF) generate $(ROOT)/proto
	$(CONTRACT_SUM) > go/.generated

lint-go:
	! gofmt -l go $(DRIVERS)/go | grep .
	cd go && go vet ./...

build-go:
	cd go && go build -o ../.build/go-bot ./examples/bot
	cd go && go build -o ../.build/go-farm ./examples/farm
	cd $(DRIVERS)/go && go build -o $(CURDIR)/.build/go-driver

test-go: $(AZUL_BIN)
	cd go && go test -count=1 ./...

# Maven generates the stubs at each build.
generate-java:

lint-java:
	cd java && $(MVN) spotless:check test-compile

build-java:
	cd java && $(MVN) install -DskipTests
	cd $(DRIVERS)/java && $(MVN) compile

test-java: $(AZUL_BIN)
	cd java && $(MVN) test

generate-rust: $(BUF)
	$(BUF) build $(ROOT)/proto --as-file-descriptor-set -o - | \
		cargo run --quiet --manifest-path rust/generate/Cargo.toml rust/src/generated
	$(CONTRACT_SUM) > rust/.generated

lint-rust:
	cd rust && cargo fmt --check && cargo clippy --quiet --all-targets -- -D warnings

build-rust:
	cd rust && cargo build --quiet --examples
	cd $(DRIVERS)/rust && cargo build --quiet

test-rust: $(AZUL_BIN)
	cd rust && cargo test --quiet --tests
