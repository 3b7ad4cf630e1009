#!/usr/bin/env bash
# The GitHub Action's work: the check as annotations, in the job summary and, if asked, in a comment.
# It keeps to bash 3.2, which macOS has.
set -eo pipefail

# flags has the arguments for karmadapn.
flags=()

# Only comment.sh gets the token.
export -n INPUT_TOKEN

# report is the Markdown for the job summary and the comment.
report=$(mktemp)
trap 'rm -f "$report"' EXIT

# annotate LEVEL MESSAGE
annotate() {
  local message=${2//%/%25}
  echo "::$1 title=karmadapn::$message"
}

# publish shows the report. A comment that cannot be written does not change the verdict.
publish() {
  local problem
  # With no report, the comment of an earlier commit would go on saying that the check passed.
  if [ ! -s "$report" ]; then
    printf '%s\n\n%s\n' "### Karmada placement · The check could not run." "The job's log says why." >"$report"
  fi
  cat "$report" >>"$GITHUB_STEP_SUMMARY"
  if [ -z "$comment" ] || [ -z "$PULL_NUMBER" ]; then return; fi
  problem=$(INPUT_TOKEN=$INPUT_TOKEN bash "$GITHUB_ACTION_PATH/ci/comment.sh" "$comment" "$report" 2>&1) ||
    annotate warning "The comment was not written: ${problem##*$'\n'}. The job summary has the same text."
}

refuse() {
  annotate error "$1"
  publish
  exit 2
}

# add_lines PREFIX TEXT adds an argument for each line that is not blank.
add_lines() {
  local line
  while read -r line; do
    if [ -n "$line" ]; then flags+=("$1$line"); fi
  done <<<"${2//$'\r'/}"
}

# add_words LINE adds the arguments in one line of args. Nothing in it is evaluated.
# Quotes group words, at the start of a word or after "=". A value without quotes runs
# up to the next flag, so "--exclude=old apps" is one argument and "-n shop" is two.
add_words() {
  local rest=$1 in_value=false gap word
  local next='^([[:space:]]*)([^[:space:]].*)$' plain='^([^[:space:]]+)(.*)$' flag='^--?[[:alpha:]]'
  local before_quote="^([^[:space:]\"']*=)?"
  local quoted="$before_quote(\"([^\"]*)\"|'([^']*)')([^[:space:]]*)(.*)\$" opened="${before_quote}[\"']"
  while [[ $rest =~ $next ]]; do
    gap=${BASH_REMATCH[1]}
    rest=${BASH_REMATCH[2]}
    if [[ $rest == \#* || $rest == \\ ]]; then
      return # a comment, or a shell's mark that the command goes on
    elif [[ $rest =~ $quoted ]]; then
      flags+=("${BASH_REMATCH[1]}${BASH_REMATCH[3]}${BASH_REMATCH[4]}${BASH_REMATCH[5]}")
      rest=${BASH_REMATCH[6]}
      in_value=false
    elif [[ $rest =~ $opened ]]; then
      refuse "args has a quote that is not closed: $1"
    elif [[ $rest =~ $plain ]]; then
      word=${BASH_REMATCH[1]}
      rest=${BASH_REMATCH[2]}
      if [[ $word =~ $flag ]]; then
        flags+=("$word")
        if [[ $word == *=* ]]; then in_value=true; else in_value=false; fi
      elif $in_value; then
        flags[${#flags[@]} - 1]+=$gap$word
      else
        flags+=("$word")
        in_value=true
      fi
    fi
  done
}

has_commit() { git cat-file -e "$1^{commit}" 2>/dev/null; }

is_shallow() { [ "$(git rev-parse --is-shallow-repository)" = true ]; }

fetch() { git fetch --quiet --no-tags --no-recurse-submodules "$@"; }

# use_ancestor COMMIT makes an ancestor of HEAD the base, and fetches it if a shallow checkout lacks it.
use_ancestor() {
  # Fetching HEAD's parents joins them to it, so that git knows them as ancestors.
  has_commit "$1" || fetch --depth=2 origin "$(git rev-parse HEAD)" || true
  has_commit "$1" || fetch --depth=1 origin "$1" ||
    refuse "the base commit $1 cannot be fetched; give actions/checkout fetch-depth: 0"
  base=git:$1
}

# use_fork_point makes the base the commit at which a checkout of a pull request's head left the target branch.
use_fork_point() {
  local fork_point tip=refs/remotes/origin/$GITHUB_BASE_REF
  if is_shallow; then
    fetch --unshallow origin "$(git rev-parse HEAD)" ||
      refuse "the pull request's history cannot be fetched; give actions/checkout fetch-depth: 0"
  fi
  # pull_request_target checks out the target branch, where there is no change to find.
  git merge-base --is-ancestor "$PULL_HEAD_COMMIT" HEAD 2>/dev/null ||
    refuse "the checkout does not hold the pull request; check out its merge commit or its head, or set base"
  # The event's base commit can lag behind the branch, which the pull request may have merged since.
  if [ -n "$GITHUB_BASE_REF" ] && ! has_commit "$tip"; then
    fetch origin "+refs/heads/$GITHUB_BASE_REF:$tip" || true
  fi
  # Once the pull request is merged the branch holds it, and only the event says what it changed.
  if ! has_commit "$tip" || git merge-base --is-ancestor "$PULL_HEAD_COMMIT" "$tip"; then
    tip=$BASE_COMMIT
    has_commit "$tip" || fetch origin "$tip" || true
  fi
  fork_point=$(git merge-base "$tip" HEAD) ||
    refuse "git finds no commit that the pull request shares with its target branch; set base"
  base=git:$fork_point
}

# find_base sets base for a pull request or a merge queue.
find_base() {
  local parents
  has_commit HEAD || refuse "the workspace is not a git checkout; run actions/checkout first, or set base"
  # git log shows no parents in a checkout of depth 1, but the commit itself names them.
  read -r -a parents <<<"$(git cat-file commit HEAD | sed -n '1,/^$/s/^parent //p' | tr '\n' ' ')"
  if [ -z "$PULL_HEAD_COMMIT" ]; then
    use_ancestor "$BASE_COMMIT"
  elif [ "${parents[1]}" = "$PULL_HEAD_COMMIT" ]; then
    use_ancestor "${parents[0]}"
  else
    use_fork_point
  fi
}

# comment is the name of the comment to keep, if any. It goes into a hidden marker, so it may hold no markup.
comment=
if [[ $INPUT_COMMENT == *[![:alnum:]._-]* ]]; then
  refuse "comment must be true, false, or a name of letters, digits, dots, dashes and underscores"
fi
case $INPUT_COMMENT in
false | False | FALSE) ;;
*) comment=$INPUT_COMMENT ;;
esac

add_lines --filename= "$INPUT_PATH"
add_lines --state= "$INPUT_STATE"
while read -r line; do add_words "$line"; done <<<"${INPUT_ARGS//$'\r'/}"
add_lines --rules= "$INPUT_RULES"
add_lines --fail-on= "$INPUT_FAIL_ON"
add_lines --undecided= "$INPUT_UNDECIDED"

base_in_args=false
for flag in "${flags[@]}"; do
  if [[ $flag == --base || $flag == --base=* ]]; then base_in_args=true; fi
done

# A push has no base. Compared with the push before, a fault would pass as soon as anything followed it.
base=$INPUT_BASE
if [ -z "$base" ] && [ -n "$BASE_COMMIT" ] && ! $base_in_args; then find_base; fi
if [ "${base//[[:space:]]/}" != none ]; then add_lines --base= "$base"; fi

# The second run decides the step, and its notices go to the log.
"$KARMADAPN" check "${flags[@]}" -o markdown >"$report" 2>/dev/null || true
publish
"$KARMADAPN" check "${flags[@]}" -o github
