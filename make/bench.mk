# Measurements, which are no part of CI. BENCHFLAGS=-h lists a target's flags.
#
#   make bench           the next four
#   make bench-shapes    clusters that are hard by their variety or their constraints, read from files
#   make bench-check     the cost of `check`, against that of reading the cluster
#   make bench-questions the largest what-ifs, preflight and a roll, on a cluster with every kind of constraint
#   make bench-compare   the exporter against kube-state-metrics, and on bad days, on a real API server
#   make soak            memory and series under steady churn
#   make bench-hold      a filled control plane to profile against, until interrupted

BENCH := .tools/build/bench
BENCH_EXPORTER := $(CURDIR)/.tools/build/bench-exporter
RUN_BENCH = TAINT_EXPORTER_BINARY="$(BENCH_EXPORTER)" exec $(BENCH)
PEER := .tools/bin/kube-state-metrics

.PHONY: bench bench-shapes bench-check bench-questions bench-compare soak bench-hold bench-programs bench-servers

# One after the other even under -j, and all even if one misses a target.
bench:
	$(MAKE) -j1 --keep-going bench-shapes bench-check bench-questions bench-compare

bench-shapes: bench-programs
	$(RUN_BENCH) shapes $(BENCHFLAGS)

bench-check: bench-programs
	$(RUN_BENCH) check $(BENCHFLAGS)

bench-questions: bench-programs
	$(RUN_BENCH) questions $(BENCHFLAGS)

bench-compare: bench-programs bench-servers $(PEER)
	$(RUN_BENCH) compare $(BENCHFLAGS)

soak: bench-programs bench-servers
	$(RUN_BENCH) soak $(BENCHFLAGS)

bench-hold: bench-programs bench-servers
	$(RUN_BENCH) hold $(BENCHFLAGS)

bench-programs:
	go build -o "$(BENCH_EXPORTER)" ./cmd/taint-exporter
	go build -o $(BENCH) ./test/bench

bench-servers:
	CI=true scripts/install-tools kubernetes etcd etcd-streaming

# The peer has a module of its own, so that nothing else downloads or builds it. It takes minutes.
$(PEER): tools/peer/go.mod
	go -C tools/peer build -o "$(CURDIR)/$@" k8s.io/kube-state-metrics/v2
	touch $@
