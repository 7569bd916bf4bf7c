# `make test-prometheus3` puts the tests of the rules through the promtool of Prometheus 3. `make test` uses that of 2.42.

PROMTOOL3 := .tools/bin/promtool-3

.PHONY: test-prometheus3
test-prometheus3: $(PROMTOOL3)
	CI=true scripts/install-tools alertmanager
	CI=true go test -count=1 ./alerts -promtool promtool-3

# It has a module of its own, so that nothing else downloads or builds it. It takes some eight minutes, too long for CI.
$(PROMTOOL3): tools/promtool/go.mod
	go -C tools/promtool build -o "$(CURDIR)/$@" github.com/prometheus/prometheus/cmd/promtool
	touch $@
