kube() { kubectl --context="${KARMADA_CONTEXT:-}" "$@"; }

# apply_from KIND NAME NAMESPACE applies one of the objects on stdin, which keeps a Secret's values out of this script.
# kubectl's complaints about the others are dropped, since they can quote such values.
apply_from() {
  kube create --dry-run=client --validate=false --namespace="$3" -f - -o 'jsonpath={.kind}/{.metadata.name} {@}{"\n"}' 2>/dev/null |
    WANTED="$1/$2 " awk 'index($0, ENVIRON["WANTED"]) == 1 { print substr($0, length(ENVIRON["WANTED"]) + 1) }' |
    kube apply -f -
}

# await COMMAND... repeats a command until it prints nothing. What it prints says what is still missing.
await() {
  deadline=$(($(date +%s) + TIMEOUT_SECONDS))
  while missing=$("$@" || echo 'Karmada has not reported on it'); [ -n "$missing" ]; do
    if [ "$(date +%s)" -ge "$deadline" ]; then
      printf 'Gave up on %s after %s s: %s\n' "$3" "$TIMEOUT_SECONDS" "$missing" >&2
      exit 1
    fi
    sleep 1
  done
}

# get NAMESPACE OBJECT FORMAT
get() { found=$(kube get --namespace="$1" "$2" -o "$3" 2>/dev/null) && printf '%s' "$found"; }

# placed NAMESPACE BINDING POLICY_NAMESPACE POLICY: the binding has the policy's placement.
placed() {
  has=$(get "$1" "$2" 'jsonpath={.spec.placement}') || return
  wanted=$(get "$3" "$4" 'jsonpath={.spec.placement}') || return
  [ "$has" = "$wanted" ] || echo "it does not have the placement of its policy"
}

# settled NAMESPACE TEMPLATE BINDING applied|healthy|rolled-out|counted
settled() {
  healthy=true counted=false replicas=-1
  case $4 in
  applied) healthy=false ;;
  rolled-out | counted)
    template=$(get "$1" "$2" 'go-template={{if eq .metadata.generation .status.observedGeneration}}{{or .spec.replicas 0}}{{end}}') || return
    if [ -z "$template" ]; then
      echo 'some clusters have not reported on its latest generation'
      return
    fi
    if [ "$4" = counted ]; then counted=true replicas=$template; fi
    ;;
  esac
  # shellcheck disable=SC2016 # these are the template's variables
  get "$1" "$3" 'go-template={{$healthy := '$healthy'}}{{$counted := '$counted'}}{{$replicas := '"$replicas"'}}
    {{- $scheduled := false}}{{$applied := not .spec.clusters}}
    {{- range .status.conditions}}{{if eq .status "True"}}
      {{- if eq .type "Scheduled"}}{{$scheduled = true}}{{else if eq .type "FullyApplied"}}{{$applied = true}}{{end}}
    {{- end}}{{end}}
    {{- if or (not $scheduled) (ne .metadata.generation .status.schedulerObservedGeneration)}}it is not scheduled
    {{- else if and $counted (ne (or .spec.replicas 0) $replicas)}}its binding has another number of replicas
    {{- else if not $applied}}it is not applied in every cluster
    {{- else if $healthy}}{{range $target := .spec.clusters}}{{$ready := false}}{{$share := or $target.replicas 0}}
      {{- range $.status.aggregatedStatus}}{{if and (eq .clusterName $target.name) (eq .health "Healthy")}}
        {{- $ready = or (not $counted) (and (eq (or .status.readyReplicas 0) $share) (eq (or .status.replicas 0) $share))}}
      {{- end}}{{end}}
      {{- if not $ready}}its pods are not ready in {{$target.name}}. {{end}}
    {{- end}}{{end}}'
}

# gone NAMESPACE BINDING
gone() {
  found=$(kube get --namespace="$1" "$2" --ignore-not-found -o name) || return
  [ -z "$found" ] || echo 'it is still in some cluster'
}

# count_pods adds up the pods on nodes that the clusters' summaries show. Karmada writes 1000 as 1k.
count_pods() {
  counts=$(kube get clusters.cluster.karmada.io -o 'jsonpath={.items[*].status.resourceSummary.allocated.pods}') || return
  echo "$counts" | awk '{ for (i = 1; i <= NF; i++) sum += $i * ($i ~ /k$/ ? 1000 : 1) } END { print sum + 0 }'
}

# await_summaries PODS waits for a refresh of every summary, and until they show so many pods in all.
# Other pods come and go too, so it goes on without that count after SUMMARY_SECONDS.
await_summaries() {
  sleep "$REFRESH_SECONDS"
  deadline=$(($(date +%s) + SUMMARY_SECONDS))
  while sleep 1; shown=$(count_pods); [ "$shown" != "$1" ]; do
    if [ "$(date +%s)" -ge "$deadline" ]; then
      echo "The summaries show $shown pods, not $1. Taking the difference to be other workloads'." >&2
      return
    fi
  done
}
