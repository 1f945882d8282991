# `make demo` and `make test` need only Go. `make help` lists the rest.

GO      ?= go
# GNU Radio's Python is the distribution's own, which may not be the first on the PATH.
PYTHON  ?= /usr/bin/python3
BUILD   ?= .build
PREFIX  ?= /usr/local
export PYTHON

# An archive from `make dist` has no git history, so it carries its version in a file.
VERSION ?= $(shell cat .version 2>/dev/null || git describe --tags --always --dirty 2>/dev/null)
STAMP    = -X github.com/marginrx/marginrx/cmd/internal/build.version=$(VERSION)
COMMAND  = CGO_ENABLED=0 $(GO) build -ldflags '$(STAMP)'

.DEFAULT_GOAL := build
.DELETE_ON_ERROR:
.PHONY: help build demo test soak cross dist clean lint check-generated check-api released \
	test-purego test-race test-integration test-arm test-models test-install

help: ## list these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-18s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## build the command, as .build/marginrx
	$(COMMAND) -o $(BUILD)/marginrx ./cmd/marginrx

demo: build ## learn and decode a built-in link
	$(BUILD)/marginrx demo

# The longest package goes first, and go vet is left to `make lint`.
TEST = GOGC=400 $(GO) test -vet=off
# Go's cache of test results does not notice a change outside the module, as of a capture.
test: ## run the tests that need only Go
ifeq ($(wildcard ../shared),)
	$(TEST) ./receiver ./...
	@echo 'skipped: the tests on measured captures, since there is no ../shared (see docs/results.md)'
else
	$(TEST) -count=1 ./receiver ./...
endif

SOAK ?= 1000000000
soak: ## track a link for SOAK symbols
	$(GO) test ./receiver -run TestSoak -soak $(SOAK) -timeout 0 -v

ARMS := arm64 armv7 armv6
GOENV_arm64 := GOOS=linux GOARCH=arm64
GOENV_armv7 := GOOS=linux GOARCH=arm GOARM=7
GOENV_armv6 := GOOS=linux GOARCH=arm GOARM=6
QEMU_arm64  := qemu-aarch64
QEMU_armv7  := qemu-arm -cpu cortex-a15
QEMU_armv6  := qemu-arm -cpu arm1176

cross: $(ARMS:%=cross-%) ## build the command for arm64, ARMv7 and ARMv6, with no C compiler
cross-%:
	$(GOENV_$*) $(COMMAND) -o $(BUILD)/linux-$*/marginrx ./cmd/marginrx

dist: ## pack the last commit as .build/marginrx-VERSION.tar.gz
	mkdir -p $(BUILD)
	git describe --tags --always >$(BUILD)/.version
	name=marginrx-$$(cat $(BUILD)/.version) && \
		git archive --prefix=$$name/ --add-file=$(BUILD)/.version -o $(BUILD)/$$name.tar.gz HEAD

include cmd/libmarginrx/library.mk

clean: ## remove everything built
	rm -rf $(BUILD)

# The checks below need more than Go; .ci/setup installs it all on Debian.

GOLANGCI ?= $(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0
RUFF     ?= ruff
lint: ## gofmt, go vet, golangci-lint, ruff and mypy
	! gofmt -l cmd fixture linalg pegasos receiver | grep .
	$(GO) vet -tags integration ./...
	CGO_ENABLED=0 $(GO) vet -tags purego ./...
	$(GOENV_arm64) $(GO) vet $(LIBRARY)
	$(GOENV_armv7) $(GO) vet $(LIBRARY)
	$(GOLANGCI) run --allow-parallel-runners ./...
	$(RUFF) check .
	$(RUFF) format --check .
	$(PYTHON) -m mypy

CHECKSUMS := find cmd docs fixture linalg pegasos receiver go.mod go.sum -type f -exec cksum {} + | sort -k 3
check-generated: ## regenerate code, and fail if that changes the tree
	mkdir -p $(BUILD)
	$(CHECKSUMS) >$(BUILD)/checksums
	$(GO) generate ./...
	$(CHECKSUMS) | diff $(BUILD)/checksums -

# Programs written for this commit must go on compiling.
RELEASED := 356265af6816460aa316ddb334e3298790585f7f
APIDIFF  ?= $(GO) run golang.org/x/exp/cmd/apidiff@v0.0.0-20261121134650-e1094eeca1b5
check-api: ## fail if an exported Go name has changed incompatibly since the release
	GO='$(GO)' .ci/api $(RELEASED) $(APIDIFF)
released:
	@echo $(RELEASED)

LIBRARY := ./linalg/... ./pegasos/... ./receiver/...

test-purego: ## test the library without assembly or cgo
	CGO_ENABLED=0 $(TEST) -tags purego ./receiver/...

test-race: ## test concurrent use under the race detector
	$(GO) test -race -run 'Snapshot|Concurrent|Example' ./receiver

test-integration: ## check codebooks against liquid-dsp and GNU Radio, and exported headers against Go
	$(GO) test -tags integration -run 'Peers|Export' ./receiver/codebook ./cmd/internal/cheader

test-arm: $(ARMS:%=test-on-%) ## test the library under qemu on all three ARM targets
test-on-%:
	$(GOENV_$*) CGO_ENABLED=0 $(TEST) -short -exec '$(QEMU_$*)' ./receiver $(LIBRARY)
# ARMv7 has tested the same Go in 32 bits, so this runs what the lack of NEON changes.
ON_ARMV6 = $(GOENV_armv6) CGO_ENABLED=0 $(TEST) -short -exec '$(QEMU_armv6)'
test-on-armv6:
	$(ON_ARMV6) ./receiver/internal/score ./receiver/internal/trellis ./receiver/internal/carrier ./linalg
	$(ON_ARMV6) -run 'Example|Version|SelfTest|Chunk|Resumes|ARest' ./receiver ./receiver/framer ./receiver/ofdm

test-models: build cross ## open each architecture's models on the others
	.ci/models '$(abspath $(BUILD))/marginrx' \
		$(foreach arm,$(ARMS),'$(QEMU_$(arm)) $(abspath $(BUILD))/linux-$(arm)/marginrx')

test-install: dist ## go install, go get and the archive, outside the checkout
	.ci/install $(abspath $(BUILD))/marginrx-$$(cat $(BUILD)/.version).tar.gz

# Measurements, for docs/results.md and docs/performance.md.

.PHONY: results bench-peers count-instructions estimate-cycles test-kernel-generator

results: ## print the error rates of docs/results.md; needs only Go, and RESULTS=-help lists its flags
	$(GO) run ./fixture/results $(RESULTS)

PEERS      := $(BUILD)/peers
PEERS_CODE := $(wildcard fixture/peers/native/*.cpp)

$(PEERS)/%.o: fixture/peers/native/%.cpp $(wildcard fixture/peers/native/*.h)
	mkdir -p $(PEERS)
	$(CXX) -std=c++17 -O2 -DNDEBUG -Wall -Wextra $$(pkg-config --cflags eigen3 | sed 's/-I/-isystem /') -c -o $@ $<

$(PEERS)/native: $(PEERS_CODE:fixture/peers/native/%.cpp=$(PEERS)/%.o)
	$(CXX) -o $@ $^ -lliquid $$(pkg-config --libs gnuradio-digital gnuradio-trellis volk spdlog)

bench-peers: build $(PEERS)/native ## time the library beside liquid-dsp, GNU Radio, Eigen and gonum
	$(GO) build -o $(PEERS)/peers ./fixture/peers
	$(GO) build -tags purego -o $(PEERS)/purego ./fixture/peers
	$(PEERS)/peers -native $(PEERS)/native -purego $(PEERS)/purego -command $(BUILD)/marginrx $(BENCH)

count-instructions: count-on-arm64 count-on-armv7 ## count the instructions of the kernels, live calls and steps under qemu
estimate-cycles: cycles-on-arm64 cycles-on-armv7 ## estimate the kernels' cycles on Cortex-A53 and A9, with llvm-mca

COUNT := ./receiver/internal/score/count
count-on-%: counter-%
	@$(GO) run $(COUNT) $* $(QEMU_$*) $(BUILD)/linux-$*/count
cycles-on-%: counter-%
	@$(GO) run $(COUNT) -cycles $* $(QEMU_$*) $(BUILD)/linux-$*/count
counter-%:
	@$(GOENV_$*) $(GO) build -o $(BUILD)/linux-$*/count $(COUNT)

test-kernel-generator: ## check the assembly against its generator, and its WORDs against the GNU assembler
	$(GO) test -C receiver/internal/score/gen -count=1 .
