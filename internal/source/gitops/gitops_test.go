package gitops

import (
	"reflect"
	"testing"

	"sigs.k8s.io/kustomize/api/types"
)

func TestSameAddress(t *testing.T) {
	const remote = "https://git.example.test/shop/deploy.git"
	for address, want := range map[string]bool{
		"git@git.example.test:shop/deploy.git":             true,
		"ssh://git@git.example.test:2222/shop/deploy":      true,
		"https://user:token@GIT.example.test/shop/Deploy/": true,
		"https://git.example.test/shop/deploy-old.git":     false,
		"https://git.example.test/other/deploy.git":        false,
		"https://mirror.example.test/shop/deploy.git":      false,
		"": false,
	} {
		if got := sameAddress(address, remote); got != want {
			t.Errorf("%q: got %v, want %v", address, got, want)
		}
	}
}

func TestParseImage(t *testing.T) {
	for text, want := range map[string]types.Image{
		"web:2":               {Name: "web", NewTag: "2"},
		"host:5000/web":       {Name: "host:5000/web"},
		"web=host:5000/app:2": {Name: "web", NewName: "host:5000/app", NewTag: "2"},
		"web@sha256:ab":       {Name: "web", Digest: "sha256:ab"},
		"web=app:2@sha256:ab": {Name: "web", NewName: "app", NewTag: "2", Digest: "sha256:ab"},
	} {
		if got := parseImage(text); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestChooseDestinations(t *testing.T) {
	plain := func(destination string) *App { return &App{Destination: destination, hasOthers: true} }
	withPolicies := func(destination string) *App {
		return &App{Destination: destination, hasOthers: true, hasPolicies: true}
	}
	for name, test := range map[string]struct {
		apps           []*App
		given, earlier []string
		// want is nil for a refusal.
		want []string
	}{
		"the only one":       {apps: []*App{plain("hub"), {Destination: inCluster}}, want: []string{"hub"}},
		"by its policies":    {apps: []*App{withPolicies("hub"), plain("edge")}, want: []string{"hub"}},
		"by its name":        {apps: []*App{plain("karmada"), plain(inCluster)}, want: []string{"karmada"}},
		"a member's name":    {apps: []*App{plain("hub"), plain("karmada-member1")}},
		"nothing to go by":   {apps: []*App{plain("hub"), plain("edge")}},
		"two with policies":  {apps: []*App{withPolicies("prod"), withPolicies("staging")}},
		"perhaps an alias":   {apps: []*App{withPolicies("hub"), plain("https://192.0.2.1")}},
		"policies move away": {apps: []*App{plain("hub"), withPolicies("edge")}, earlier: []string{"hub"}},
		"its last app goes":  {apps: []*App{plain(inCluster)}, earlier: []string{"hub"}, want: []string{"hub"}},
		"given and mistyped": {apps: []*App{plain("hub")}, given: []string{"hbu"}},
		"given in other words": {
			apps:  []*App{plain(inCluster), withPolicies("hub")},
			given: []string{"https://kubernetes.default.svc/"},
			want:  []string{inCluster},
		},
	} {
		got, err := ChooseDestinations(test.apps, test.given, test.earlier)
		if err != nil {
			got.Karmada = nil
		}
		if !reflect.DeepEqual(got.Karmada, test.want) || (err != nil) != (test.want == nil) {
			t.Errorf("%s: got %v and %v, want %v", name, got.Karmada, err, test.want)
		}
	}
}
