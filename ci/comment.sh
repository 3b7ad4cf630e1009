#!/usr/bin/env bash
# comment.sh NAME FILE puts a file into the pull request's comment of that name, and adds the comment if there is none.
# The token is in INPUT_TOKEN. If it fails, its last line on stderr says why. It keeps to bash 3.2, which macOS has.
set -eo pipefail

marker="<!-- karmadapn: $1 -->"
repository=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY
page_size=100

fail() {
  echo "$1" >&2
  exit 1
}

# request METHOD URL [FLAG...] prints GitHub's answer. The token goes through a pipe, since anyone can list arguments.
request() {
  local answer status
  answer=$(curl --silent --show-error --max-time 60 --write-out '\n%{http_code}' --request "$1" --url "$2" \
    --header @<(echo "Authorization: Bearer $INPUT_TOKEN") \
    --header 'Accept: application/vnd.github+json' --header 'Content-Type: application/json' "${@:3}") || exit 1
  status=${answer##*$'\n'}
  case $status in
  2??) echo "${answer%$'\n'*}" ;;
  403 | 404) fail "GitHub answers $status. The job needs pull-requests: write, which a pull request from a fork does not get" ;;
  *) fail "GitHub answers $status" ;;
  esac
}

# own_comment USER prints the id of that user's first comment with the marker. Anyone can write the marker.
own_comment() {
  local page comments id
  for ((page = 1; ; page++)); do
    comments=$(request GET "$repository/issues/$PULL_NUMBER/comments?per_page=$page_size&page=$page") || exit 1
    id=$(jq -r --arg user "$1" --arg marker "$marker" \
      'map(select(.user.login == $user and (.body // "" | startswith($marker))))[0].id // empty' <<<"$comments") || exit 1
    if [ -n "$id" ] || [ "$(jq length <<<"$comments")" != $page_size ]; then
      echo "$id"
      return
    fi
  done
}

for program in curl jq; do
  command -v $program >/dev/null || fail "the runner has no $program"
done

# GET /user refuses a workflow's token and an app's. GraphQL gives the name that REST shows, as in github-actions[bot].
user=$(request POST "$GITHUB_GRAPHQL_URL" --data '{"query": "{ viewer { login } }"}' | jq -r '.data.viewer.login // empty')
[ -n "$user" ] || fail "GitHub does not say whose token it is"

id=$(own_comment "$user")
method=POST url=$repository/issues/$PULL_NUMBER/comments
if [ -n "$id" ]; then method=PATCH url=$repository/issues/comments/$id; fi

# Runs can end out of order, so the comment says which commit it is about.
printf '%s\n%s\n\n<sub>For commit %s.</sub>\n' "$marker" "$(cat "$2")" "$PULL_HEAD_COMMIT" |
  jq --raw-input --slurp '{body: .}' |
  request $method "$url" --data-binary @- >/dev/null
