version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, gocritic, gocognit, misspell, nilerr, nolintlint, predeclared, revive, unconvert, unparam, wastedassign]
  settings:
    gocognit:
      min-complexity: 35
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [color, neighbor]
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
