# The lint version is pinned here only.
LINT_VERSION := v2.12.2
LINT := $(CURDIR)/.tools/golangci-lint-$(LINT_VERSION)/golangci-lint
MODULES := . test/conformance
CASES ?= 20000

.PHONY: build test lint conformance bench

build:
	CGO_ENABLED=0 go build -trimpath -o bin/karmadapn ./cmd/karmadapn

test:
	go test ./...

$(LINT):
	GOBIN=$(dir $(LINT)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

lint: $(LINT)
	@unformatted=$$(gofmt -l cmd internal test); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	for module in $(MODULES); do (cd $$module && go vet ./... && $(LINT) run --config $(CURDIR)/.golangci.yaml) || exit 1; done

conformance:
	cd test/conformance && go test -v -timeout 2h . -cases $(CASES)

bench: build
	cd test/conformance && go run ./bench $(BENCH)
