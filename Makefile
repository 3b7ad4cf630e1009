# Tool versions are pinned here only.
LINT_VERSION := v2.12.2
LINT := $(CURDIR)/.tools/golangci-lint-$(LINT_VERSION)/golangci-lint
ACTIONLINT_VERSION := v1.7.12
ACTIONLINT := $(CURDIR)/.tools/actionlint-$(ACTIONLINT_VERSION)/actionlint
MODULES := . test/conformance test/browser
SERVERS := $(CURDIR)/.tools/servers
RENDERERS := $(CURDIR)/.tools/renderers
KARMADA := $(CURDIR)/.tools/karmada
CASES ?= 20000
# karmadapn loads no kustomize plugins, and with cgo their support adds a third to its size.
TAGS := kustomize_disable_go_plugin_support

.PHONY: build test lint lint-action conformance rendering e2e browser bench dist

build:
	CGO_ENABLED=0 go build -tags $(TAGS) -trimpath -o bin/karmadapn ./cmd/karmadapn

dist:
	ci/dist.sh

test:
	go test -timeout 30m ./...

$(LINT):
	GOBIN=$(dir $(LINT)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(ACTIONLINT):
	GOBIN=$(dir $(ACTIONLINT)) go install github.com/rhysd/actionlint/cmd/actionlint@$(ACTIONLINT_VERSION)

# actionlint checks an action through a workflow that uses it, so this lays one out.
lint-action: $(ACTIONLINT)
	@dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && mkdir -p $$dir/.git $$dir/.github/workflows $$dir/tools/karmadapn && \
	cp action.yml $$dir/tools/karmadapn && cp ci/github-workflow.yml $$dir/.github/workflows && cd $$dir && $(ACTIONLINT)

# The linter's shared cache holds paths, and reports findings in another checkout that had the same files.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/lint-cache
lint: $(LINT) lint-action
	@unformatted=$$(gofmt -l cmd internal schema test); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	for module in $(MODULES); do (cd $$module && go vet ./... && $(LINT) run --config $(CURDIR)/.golangci.yaml) || exit 1; done

conformance:
	cd test/conformance && go test -v -timeout 2h . -cases $(CASES)

# Each file is named after its packages, so a change to them installs again.
installed = installed-$(shell echo $(1) | tr ' =' '_-')
SERVER_PACKAGES := etcd=3.4.16 kubernetes-server=1.34.3 kubernetes-client=1.34.3
SERVERS_INSTALLED := $(SERVERS)/$(call installed,$(SERVER_PACKAGES))
RENDERER_PACKAGES := kubernetes-helm=4.2.0 kustomize=5.8.1
RENDERERS_INSTALLED := $(RENDERERS)/$(call installed,$(RENDERER_PACKAGES))

$(SERVERS_INSTALLED): PACKAGES := $(SERVER_PACKAGES)
$(RENDERERS_INSTALLED): PACKAGES := $(RENDERER_PACKAGES)
$(SERVERS_INSTALLED) $(RENDERERS_INSTALLED):
	@command -v micromamba >/dev/null || { echo "micromamba is needed, to install $(PACKAGES) from conda-forge"; exit 1; }
	micromamba $(if $(wildcard $(@D)/conda-meta),install,create) -y -q -p $(@D) -c conda-forge $(PACKAGES)
	touch $@

rendering: $(RENDERERS_INSTALLED)
	cd test/conformance && PATH="$(RENDERERS)/bin:$$PATH" go test -count 1 ./rendering

e2e: $(SERVERS_INSTALLED)
	cd test/conformance && go build -o $(KARMADA)/ tool && PATH="$(SERVERS)/bin:$$PATH" go test -v -count 1 -timeout 3h ./e2e -karmada $(KARMADA) $(E2E)

browser:
	@command -v chromium >/dev/null || command -v google-chrome >/dev/null || { echo "make browser needs Chromium: apt install chromium"; exit 1; }
	cd test/browser && go test -v -count 1 . $(BROWSER_TEST)

bench: build
	cd test/conformance && go run ./bench $(BENCH)
