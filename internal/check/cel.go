package check

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"

	"github.com/karmadapn/karmadapn/internal/model"
	"github.com/karmadapn/karmadapn/internal/policy"
)

// expression is a CEL expression that must be true of every outcome.
type expression struct {
	text    string
	program cel.Program
	// clusters caches the variable of that name for each analysis.
	clusters sync.Map
}

// maxCost stops an expression that loops over the fleet many times over.
const maxCost = 1_000_000

var environment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("workload", cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable("status", cel.StringType),
		cel.Variable("placement", cel.MapType(cel.StringType, cel.IntType)),
		cel.Variable("clusters", cel.MapType(cel.StringType, cel.MapType(cel.StringType, cel.DynType))),
		cel.OptionalTypes(),
	)
})

func compile(text string) (*expression, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("column %d: %s", first.Location.Column()+1, first.Message)
	}
	if t := ast.OutputType(); t != cel.BoolType && t != cel.DynType {
		return nil, errors.New("must be true or false, but is of type " + t.String())
	}
	program, err := env.Program(ast, cel.CostLimit(maxCost))
	return &expression{text: strings.TrimSpace(text), program: program}, err
}

// against returns a function that says how an outcome of w fails the
// expression. One that cannot be evaluated fails.
func (e *expression) against(a *model.Analysis, w *model.Workload) func(*policy.Outcome) string {
	clusters, known := e.clusters.Load(a)
	if !known {
		byName := map[string]any{}
		for _, s := range a.Sites {
			byName[s.Name] = map[string]any{"labels": s.Labels, "region": s.Spec.Region, "zones": s.Spec.Zones, "provider": s.Spec.Provider, "ready": s.Ready()}
		}
		clusters, _ = e.clusters.LoadOrStore(a, byName)
	}
	workload := map[string]any{"kind": w.Kind, "namespace": w.Namespace, "name": w.Name, "labels": w.Labels, "replicas": int64(w.Spec.Replicas)}
	return func(o *policy.Outcome) string {
		placement := map[string]int64{}
		for _, t := range (intent{a, w}).present(o) {
			placement[a.Sites[t.Cluster].Name] = int64(t.Replicas)
		}
		value, _, err := e.program.Eval(map[string]any{"workload": workload, "status": o.Status.String(), "placement": placement, "clusters": clusters})
		if err != nil {
			return fmt.Sprintf("%s cannot be evaluated: %v", e.text, err)
		}
		if value.Value() != true {
			return e.text + " is false"
		}
		return ""
	}
}
