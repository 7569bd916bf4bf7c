# `make karpenter` puts random pools and pods to a real Karpenter with a simulated cloud, and compares the
# pods that it launches a node for with those that the exporter says a pool may take. It is no part of CI.
#
# Karpenter listens on every interface, so the whole test runs in a network namespace that has only a loopback.
# That takes Linux, unshare and ip.

KARPENTER := .tools/bin/karpenter-kwok
KARPENTER_TEST := .tools/build/karpenter.test
KARPENTER_EXPORTER := $(CURDIR)/.tools/build/karpenter-exporter
SEED ?= 1
CASES ?= 200

.PHONY: karpenter
karpenter: $(KARPENTER)
	CI=true scripts/install-tools kubernetes etcd
	go build -o "$(KARPENTER_EXPORTER)" ./cmd/taint-exporter
	go test -c -o $(KARPENTER_TEST) ./test/karpenter
	module="$$(go -C tools/karpenter list -m -f '{{.Dir}}' sigs.k8s.io/karpenter)" && cd test/karpenter && \
	TAINT_EXPORTER_BINARY="$(KARPENTER_EXPORTER)" unshare --net --map-root-user sh -c 'ip link set lo up && exec "$$@"' sh \
		"$(CURDIR)/$(KARPENTER_TEST)" -test.v -karpenter "$(CURDIR)/$(KARPENTER)" -module "$$module" -seed $(SEED) -cases $(CASES)

# It has a module of its own, so that nothing else downloads or builds it. It takes minutes.
$(KARPENTER): tools/karpenter/go.mod
	go -C tools/karpenter build -o "$(CURDIR)/$@" sigs.k8s.io/karpenter/kwok
	touch $@
