package gitops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/karmadapn/karmadapn/internal/common/prose"
)

const (
	// inCluster is Argo CD's name for the cluster that it runs in. It stands for Flux's own cluster too.
	inCluster = "in-cluster"
	// NoDestination is how a user says that no app goes to Karmada.
	NoDestination = "none"
)

// destinationName returns one name for the ways of writing a destination.
func destinationName(text string) string {
	text = strings.TrimSuffix(text, "/")
	if strings.HasPrefix(text, "https://kubernetes.default.svc") {
		return inCluster
	}
	return text
}

// Destinations is where some apps go.
type Destinations struct {
	// Karmada has those that count, and Others the rest.
	Karmada, Others []string
	// Reason says why, if the user did not choose.
	Reason string
}

// Includes reports whether an app goes to Karmada, or may.
func (d Destinations) Includes(app *App) bool {
	return app.Destination == "" || slices.Contains(d.Karmada, app.Destination)
}

// Concerns reports whether an app's gaps and errors count. One that goes elsewhere may hold apps that do not.
func (d Destinations) Concerns(app *App) bool { return d.Includes(app) || app.mayHoldApps }

// ChooseDestinations says which destinations are Karmada. given has the user's choice, if any. earlier has the choice
// for the base of a change, which holds while the head has those destinations.
func ChooseDestinations(apps []*App, given, earlier []string) (Destinations, error) {
	all := destinationsOf(apps, func(app *App) bool { return app.hasOthers || app.Gaps != nil || app.Err != nil })
	choose := func(karmada []string, reason string) Destinations {
		others := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return slices.Contains(karmada, name) })
		return Destinations{Karmada: karmada, Others: others, Reason: reason}
	}
	if given != nil {
		var names []string
		for _, name := range given {
			names = append(names, destinationName(name))
		}
		chosen := choose(names, "")
		if all != nil && len(chosen.Others) == len(all) && !slices.Contains(given, NoDestination) {
			return chosen, fmt.Errorf("--destination %s: nothing is deployed there. The destinations are %s",
				strings.Join(given, ", "), prose.FirstFew(mostNamed, all))
		}
		return chosen, nil
	}
	if len(all) <= 1 {
		isNew := len(all) == 1 && len(earlier) > 0 && !slices.Contains(earlier, all[0])
		if isNew && all[0] == inCluster { // the last app for Karmada is gone
			return choose(earlier, "the base deploys to it"), nil
		}
		return choose(all, "it is the only one"), nil
	}

	withPolicies := destinationsOf(apps, func(app *App) bool { return app.hasPolicies })
	likely := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		return !isNamedKarmada(name) && !slices.Contains(withPolicies, name) && !slices.Contains(earlier, name)
	})
	if len(likely) != 1 || mayHaveAlias(likely[0], all) {
		return choose(nil, ""), fmt.Errorf("the apps go to several destinations: %s. Say which is Karmada with "+
			"--destination, once for each of its names, or give --destination %s",
			prose.FirstFew(mostNamed, all), NoDestination)
	}
	if withPolicies == nil {
		return choose(likely, "of its name"), nil
	}
	return choose(likely, "the policies go there"), nil
}

// isNamedKarmada is false for the clusters that are often named after it, such as karmada-host and karmada-member1.
func isNamedKarmada(destination string) bool {
	has := func(word string) bool { return strings.Contains(strings.ToLower(destination), word) }
	return has("karmada") && !slices.ContainsFunc([]string{"host", "member", "/proxy"}, has)
}

// mayHaveAlias reports whether some destination is an address where this one is a name, or the reverse. Argo CD takes
// either for one cluster, and only its Secrets say which belong together.
func mayHaveAlias(name string, all []string) bool {
	isAddress := func(destination string) bool { return strings.Contains(destination, "://") }
	return name != inCluster && slices.ContainsFunc(all, func(other string) bool {
		return other != inCluster && isAddress(other) != isAddress(name)
	})
}

func destinationsOf(apps []*App, picks func(*App) bool) (names []string) {
	for _, app := range apps {
		if app.Destination != "" && picks(app) {
			names = append(names, app.Destination)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// mostNamed is how many destinations a message lists.
const mostNamed = 5

// MarkHolders carries over, from the base of a change, which apps hold others. One that the change breaks shows none.
func MarkHolders(apps, earlier []*App) {
	held := map[string]bool{}
	for _, app := range earlier {
		if app.Parent != nil {
			held[app.Parent.String()] = true
		}
	}
	for _, app := range apps {
		app.mayHoldApps = app.mayHoldApps || held[app.String()]
	}
}
