# `make test` installs what it needs and runs everything. docs/contributing.md describes the rest.

# The tests that go by the clock mostly wait, and fail on a busy machine. So they run in groups of their own:
# those that take minutes, those that take one, and those that allow a controller only a second or two.
LONG_WAITS := faults outage
SHORT_WAITS := alerting devices events
TO_THE_SECOND := countdowns
TIMED := $(LONG_WAITS) $(SHORT_WAITS) $(TO_THE_SECOND)
# The others keep the cores busy. Those that take longest come first, so that none is left to run alone at the end.
LONGEST := rehearsals signals page verdicts deploy
UNTIMED := $(LONGEST) $(filter-out $(TIMED) $(LONGEST),$(notdir $(wildcard test/*)))
PACKAGES_AT_ONCE ?= 3

# Everything is compiled under this one set of flags, so that the dependencies are compiled once.
# `make test RACE=` does without the race detector, and so without a C compiler.
RACE ?= -race

# Results depend on programs that the test cache cannot see, hence -count=1. `make lint` runs vet.
GO_TEST = test $(RACE) -count=1 -vet=off -parallel 24 -timeout 15m $(TESTFLAGS)

UNDER_TEST := $(CURDIR)/.tools/build/taint-exporter-under-test
TEST_TOOLS := kubernetes etcd etcd-streaming helm prometheus alertmanager chromium
# A cache that checkouts share gives findings the paths of another, where their nolint comments cannot be found.
export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache
LINT = GOFLAGS="$$(go env GOFLAGS) $(RACE)" $(CURDIR)/.tools/bin/golangci-lint run --config $(CURDIR)/.golangci.yml

# Has the tests run on a Kubernetes release other than the pinned one.
export KUBERNETES_VERSION

.DEFAULT_GOAL := build
.PHONY: build test test-e2e lint generate tools under-test

build:
	go build -o bin/taint-exporter ./cmd/taint-exporter

# The unit tests are those of every package outside test/.
UNIT = $(shell go list ./... | grep -v /test/)

# Runs the packages under test/, and those of $(1) beside the untimed ones.
define run-tests
export TAINT_EXPORTER_BINARY="$(UNDER_TEST)"; status=0; \
go $(GO_TEST) -p $(words $(LONG_WAITS)) $(LONG_WAITS:%=./test/%) || status=1; \
go $(GO_TEST) -p $(words $(SHORT_WAITS)) $(SHORT_WAITS:%=./test/%) || status=1; \
go $(GO_TEST) $(TO_THE_SECOND:%=./test/%) || status=1; \
go $(GO_TEST) -p $(PACKAGES_AT_ONCE) $(UNTIMED:%=./test/%/...) $(1) || status=1
endef

test: under-test
	@$(call run-tests,$(UNIT)); \
	PATH="$(CURDIR)/.tools/bin:$$PATH" go -C tools $(GO_TEST) ./... || status=1; \
	cat .tools/missing >&2; exit $$status

test-e2e: under-test
	@$(call run-tests); \
	cat .tools/missing >&2; exit $$status

lint:
	CI=true scripts/install-tools golangci-lint
	go vet $(RACE) ./...
	go -C tools vet $(RACE) ./...
	$(LINT) ./...
	cd tools && $(LINT) ./...

# The chart holds copies of other generated files, so it goes once more at the end.
generate: tools
	UPDATE_GOLDEN=1 go test -count=1 -run '^TestGenerated' ./...
	UPDATE_GOLDEN=1 go test -count=1 -run '^TestGenerated' ./test/deploy

tools:
	scripts/install-tools $(TEST_TOOLS)

under-test: tools
	go build $(RACE) -o "$(UNDER_TEST)" ./cmd/taint-exporter

-include make/*.mk
