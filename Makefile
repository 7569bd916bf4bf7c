# `make test` installs what it needs and runs everything. docs/contributing.md describes the rest.

# Packages that mostly wait for real programs, so more of them run at once than there are cores.
E2E := ./test/...
PACKAGES_AT_ONCE ?= 4

# Everything is compiled under this one set of flags, so that the dependencies are compiled once.
# `make test RACE=` does without the race detector, and so without a C compiler.
RACE ?= -race

# Results depend on programs that the test cache cannot see, hence -count=1. `make lint` runs vet.
GO_TEST = test $(RACE) -count=1 -vet=off -p $(PACKAGES_AT_ONCE) -parallel 24 -timeout 15m $(TESTFLAGS)

UNDER_TEST := $(CURDIR)/.tools/build/taint-exporter-under-test
TEST_TOOLS := kubernetes etcd etcd-streaming helm prometheus alertmanager chromium
LINT = GOFLAGS="$$(go env GOFLAGS) $(RACE)" $(CURDIR)/.tools/bin/golangci-lint run --config $(CURDIR)/.golangci.yml

# Has the tests run on a Kubernetes release other than the pinned one.
export KUBERNETES_VERSION

.DEFAULT_GOAL := build
.PHONY: build test test-e2e lint generate tools under-test

build:
	go build -o bin/taint-exporter ./cmd/taint-exporter

# The slow packages are named first, so that the quick ones run while they wait.
test: under-test
	@status=0; \
	TAINT_EXPORTER_BINARY="$(UNDER_TEST)" go $(GO_TEST) $(E2E) ./... || status=1; \
	PATH="$(CURDIR)/.tools/bin:$$PATH" go -C tools $(GO_TEST) ./... || status=1; \
	cat .tools/missing >&2; exit $$status

test-e2e: under-test
	@status=0; \
	TAINT_EXPORTER_BINARY="$(UNDER_TEST)" go $(GO_TEST) $(E2E) || status=1; \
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
