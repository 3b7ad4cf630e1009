name: karmadapn
description: Check where Karmada will place replicas before a change is merged
# No input has a default, so that what a workflow leaves out comes from .karmadapn.yaml.
inputs:
  path:
    description: Manifests to be applied; one file or directory on each line
  state:
    description: What the control plane holds now, such as a snapshot; one path on each line
  base:
    description: The manifests before the change, as a path or git:REF. Pull requests and merge queues find their own, unless this is "none"
  rules:
    description: A rules file
  args:
    description: More flags, on one line or several. Quotes group words, and nothing is expanded
  fail-on:
    description: The least severity that fails the step
  undecided:
    description: What an undecided check does, fail or warn
  comment:
    description: true keeps one comment on the pull request up to date, and needs pull-requests write. Jobs that each want a comment give a name instead
  token:
    description: The token that writes the comment, in place of the workflow's own
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - name: Build karmadapn
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -tags kustomize_disable_go_plugin_support -o "$RUNNER_TEMP/karmadapn" ./cmd/karmadapn
    - name: Check placements
      shell: bash
      # Inputs go through the environment, so that none is ever read as shell code.
      env:
        KARMADAPN: ${{ runner.temp }}/karmadapn
        INPUT_PATH: ${{ inputs.path }}
        INPUT_STATE: ${{ inputs.state }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_RULES: ${{ inputs.rules }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_UNDECIDED: ${{ inputs.undecided }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_TOKEN: ${{ inputs.token || github.token }}
        PULL_NUMBER: ${{ github.event.pull_request.number }}
        BASE_COMMIT: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        PULL_HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
      run: bash "$GITHUB_ACTION_PATH/ci/action.sh"
