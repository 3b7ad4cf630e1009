# Include in .gitlab-ci.yml. It expects a checkout of karmadapn in tools/karmadapn, as a submodule.
placement:
  image: golang:1.26
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: normal
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - go install -C tools/karmadapn ./cmd/karmadapn
    - flags="-f manifests --state state --base git:$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - karmadapn check $flags -o junit > placement.xml || true
    - karmadapn diff $flags
    - karmadapn check $flags
  artifacts:
    when: always
    reports:
      junit: placement.xml
