name: karmadapn
description: Check where Karmada will place replicas before a change is merged
inputs:
  path:
    description: Manifests to be applied; one file or directory on each line
    required: true
  state:
    description: What the control plane holds now, such as a snapshot; one path on each line
    default: ""
  base:
    description: The manifests before the change, as a path or git:REF. On a pull request it defaults to the base commit. "none" judges everything
    default: ""
  rules:
    description: A rules file
    default: ""
  args:
    description: More flags for both check and diff, one on each line
    default: ""
  fail-on:
    description: The least severity that fails the step
    default: error
  undecided:
    description: What an undecided check does, fail or warn
    default: fail
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v5
      with:
        go-version: "1.26"
        cache: false
    - name: Build karmadapn
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/karmadapn" ./cmd/karmadapn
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
        BASE_COMMIT: ${{ github.event.pull_request.base.sha }}
      run: bash "$GITHUB_ACTION_PATH/ci/action.sh"
