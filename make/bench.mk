# Measurements on a real API server, which are no part of CI. `make bench BENCHFLAGS=-h` lists the flags.
#
#   make bench         the exporter against kube-state-metrics, and on bad days
#   make soak          memory and series under steady churn
#   make bench-hold    a filled control plane to profile against, until interrupted

BENCH := .tools/build/bench
BENCH_EXPORTER := $(CURDIR)/.tools/build/bench-exporter
RUN_BENCH = TAINT_EXPORTER_BINARY="$(BENCH_EXPORTER)" exec $(BENCH)
PEER := .tools/bin/kube-state-metrics

.PHONY: bench soak bench-hold bench-programs

bench: bench-programs $(PEER)
	$(RUN_BENCH) compare $(BENCHFLAGS)

soak: bench-programs
	$(RUN_BENCH) soak $(BENCHFLAGS)

bench-hold: bench-programs
	$(RUN_BENCH) hold $(BENCHFLAGS)

bench-programs:
	CI=true scripts/install-tools kubernetes etcd etcd-streaming
	go build -o "$(BENCH_EXPORTER)" ./cmd/taint-exporter
	go build -o $(BENCH) ./test/bench

# The peer has a module of its own, so that nothing else downloads or builds it. It takes minutes.
$(PEER): tools/peer/go.mod
	go -C tools/peer build -o "$(CURDIR)/$@" k8s.io/kube-state-metrics/v2
	touch $@
