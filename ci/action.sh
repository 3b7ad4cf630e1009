#!/usr/bin/env bash
# The GitHub Action's work: a diff in the job summary, and the check as annotations.
set -euo pipefail

args=()
add() { # add PREFIX LINES: one argument for each line that is not empty
  while IFS= read -r line; do
    if [ -n "$line" ]; then args+=("$1$line"); fi
  done <<<"$2"
}
add --filename= "$INPUT_PATH"
add --state= "$INPUT_STATE"
add "" "$INPUT_ARGS"

base=$INPUT_BASE
if [ -z "$base" ] && [ -n "$BASE_COMMIT" ]; then
  git cat-file -e "$BASE_COMMIT^{commit}" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$BASE_COMMIT"
  base=git:$BASE_COMMIT
fi
if [ -n "$base" ] && [ "$base" != none ]; then
  add --base= "$base"
  # Bad input fails the check below, which says why.
  "$KARMADAPN" diff "${args[@]}" -o markdown >>"$GITHUB_STEP_SUMMARY" 2>/dev/null || true
fi

add --rules= "$INPUT_RULES"
exec "$KARMADAPN" check "${args[@]}" --fail-on "$INPUT_FAIL_ON" --undecided "$INPUT_UNDECIDED" -o github
