version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, gocognit, misspell, nilerr, nolintlint, predeclared, revive, unconvert, unparam, wastedassign]
  settings:
    # Imports point one way. docs/architecture.md has the layers.
    depguard:
      rules:
        no-karmada:
          files: ["!**/test/conformance/**"]
          deny: [{pkg: github.com/karmada-io/karmada, desc: the product imports only karmada-io/api}]
        common:
          files: ["**/internal/common/*.go", "**/internal/common/**/*.go", "**/internal/net/*.go", "**/internal/result/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/karmadapn/karmadapn/internal/, desc: these know no stage}]
          allow:
          - github.com/karmadapn/karmadapn/internal/common/
        source:
          files: ["**/internal/source/*.go", "**/internal/source/**/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/karmadapn/karmadapn/internal/, desc: source is the first stage}]
          allow:
          - github.com/karmadapn/karmadapn/internal/common/
          - github.com/karmadapn/karmadapn/internal/source
        manifest:
          files: ["**/internal/manifest/*.go", "**/internal/manifest/**/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/karmadapn/karmadapn/internal/, desc: manifest knows only source}]
          allow:
          - github.com/karmadapn/karmadapn/internal/common/
          - github.com/karmadapn/karmadapn/internal/source
          - github.com/karmadapn/karmadapn/internal/manifest
        rules:
          files: ["**/internal/policy/*.go", "**/internal/policy/**/*.go", "**/internal/member/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/karmadapn/karmadapn/internal/, desc: the rules are pure functions of manifests}]
          allow:
          - github.com/karmadapn/karmadapn/internal/common/
          - github.com/karmadapn/karmadapn/internal/manifest
          - github.com/karmadapn/karmadapn/internal/policy
          - github.com/karmadapn/karmadapn/internal/member$
          - github.com/karmadapn/karmadapn/internal/result$
        state:
          files: ["**/internal/state/*.go", "**/internal/state/**/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/karmadapn/karmadapn/internal/, desc: state knows no later stage}]
          allow:
          - github.com/karmadapn/karmadapn/internal/common/
          - github.com/karmadapn/karmadapn/internal/source
          - github.com/karmadapn/karmadapn/internal/manifest
          - github.com/karmadapn/karmadapn/internal/policy
          - github.com/karmadapn/karmadapn/internal/state
        resolve:
          files: ["**/internal/resolve/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/karmadapn/karmadapn/internal/, desc: resolve knows no later stage}]
          allow:
          - github.com/karmadapn/karmadapn/internal/common/
          - github.com/karmadapn/karmadapn/internal/manifest
          - github.com/karmadapn/karmadapn/internal/policy
          - github.com/karmadapn/karmadapn/internal/member$
          - github.com/karmadapn/karmadapn/internal/state$
          - github.com/karmadapn/karmadapn/internal/result$
        lower-page:
          files: ["**/internal/model/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/karmadapn/karmadapn/internal/, desc: the lower page knows neither the upper one nor a later stage}]
          allow:
          - github.com/karmadapn/karmadapn/internal/common/
          - github.com/karmadapn/karmadapn/internal/manifest
          - github.com/karmadapn/karmadapn/internal/policy
          - github.com/karmadapn/karmadapn/internal/member$
          - github.com/karmadapn/karmadapn/internal/state$
          - github.com/karmadapn/karmadapn/internal/result$
          - github.com/karmadapn/karmadapn/internal/resolve$
          - github.com/karmadapn/karmadapn/internal/net$
        upper-page:
          files: ["**/internal/model/control/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/karmadapn/karmadapn/internal/, desc: the upper page is given its predictions}]
          allow:
          - github.com/karmadapn/karmadapn/internal/common/
          - github.com/karmadapn/karmadapn/internal/manifest
          - github.com/karmadapn/karmadapn/internal/policy
          - github.com/karmadapn/karmadapn/internal/member$
          - github.com/karmadapn/karmadapn/internal/state$
          - github.com/karmadapn/karmadapn/internal/result$
          - github.com/karmadapn/karmadapn/internal/net$
        predict:
          files: ["**/internal/predict/*.go", "**/internal/predict/**/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/karmadapn/karmadapn/internal/, desc: predict knows no capability}]
          allow:
          - github.com/karmadapn/karmadapn/internal/common/
          - github.com/karmadapn/karmadapn/internal/manifest
          - github.com/karmadapn/karmadapn/internal/policy
          - github.com/karmadapn/karmadapn/internal/member$
          - github.com/karmadapn/karmadapn/internal/state$
          - github.com/karmadapn/karmadapn/internal/result$
          - github.com/karmadapn/karmadapn/internal/resolve$
          - github.com/karmadapn/karmadapn/internal/net$
          - github.com/karmadapn/karmadapn/internal/model
          - github.com/karmadapn/karmadapn/internal/predict
        report:
          files: ["**/internal/report/*.go", "!$test"]
          list-mode: lax
          deny: [{pkg: github.com/karmadapn/karmadapn/internal/, desc: a report decides nothing}]
          allow:
          - github.com/karmadapn/karmadapn/internal/common/
          - github.com/karmadapn/karmadapn/internal/result$
          - github.com/karmadapn/karmadapn/internal/net$
        capabilities:
          files: ["**/internal/{check,change,explain,render,verify,whatif,capacity,advise,plan,rebalance,simulate}/**", "!$test"]
          deny:
          - {pkg: github.com/karmadapn/karmadapn/internal/model$, desc: a capability sees only the Prediction}
          - {pkg: github.com/karmadapn/karmadapn/internal/predict/bounds, desc: a capability sees only the Prediction}
          - {pkg: github.com/karmadapn/karmadapn/internal/predict/search, desc: a capability sees only the Prediction}
          - {pkg: github.com/karmadapn/karmadapn/internal/predict/podfit, desc: a capability sees only the Prediction}
          - {pkg: github.com/karmadapn/karmadapn/internal/cli, desc: only main calls the command line}
          - {pkg: github.com/karmadapn/karmadapn/internal/report, desc: "a capability returns a result, and the command line prints it"}
        no-test-code:
          files: ["**/internal/**", "!$test"]
          deny: [{pkg: github.com/karmadapn/karmadapn/test/, desc: it is for tests}]
    gocognit:
      min-complexity: 35
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [color, neighbor, behavior]
    errcheck:
      exclude-functions: ["(*os.File).Close", os.RemoveAll]
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: unused-parameter
        - name: indent-error-flow
        - name: var-naming
  exclusions:
    rules:
      # Property tests walk every workload, cluster and marking.
      - path: _test\.go
        linters: [gocognit]
