package manifest

import (
	"encoding/json"
	"html"
	"strings"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/secret"
)

// FilledSecrets gathers the values that apps have taken from Secrets. An app can fill one into any field, such as a
// name or a selector, from where it can reach any message. So they are taken out of the finished output.
type FilledSecrets struct {
	mutex sync.Mutex
	sets  []*Set
}

func (f *FilledSecrets) learn(set *Set) {
	if f == nil {
		return
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.sets = append(f.sets, &Set{Objects: set.Objects, Rendering: set.Rendering})
}

// Hider returns a function that hides the values in a text, or nil if there are none.
func (f *FilledSecrets) Hider() func(string) string {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	values := f.values()
	if len(values) == 0 {
		return nil
	}
	var forms []string
	for value := range f.withoutPublicNames(values) {
		quoted, _ := json.Marshal(value) // any string can be marshalled
		forms = append(forms, value, string(quoted[1:len(quoted)-1]), html.EscapeString(value))
	}
	return secret.NewReplacer(forms).Replace
}

func (f *FilledSecrets) values() map[string]bool {
	values := map[string]bool{}
	for _, set := range f.sets {
		if set.Rendering == nil {
			continue
		}
		for _, app := range set.Rendering.Apps {
			for _, value := range app.SecretValues {
				if value = strings.TrimSpace(value); len(value) >= secret.ShortestCopy {
					values[value] = true
				}
			}
		}
	}
	return values
}

// withoutPublicNames drops the values that also name something which no Secret went into. A Secret often holds the name
// of a cluster or of an environment, and a report that could not say those would be of no use.
func (f *FilledSecrets) withoutPublicNames(values map[string]bool) map[string]bool {
	for _, set := range f.sets {
		for _, object := range set.Objects {
			if h := object.Head(); h.SecretValues == nil {
				delete(values, h.Name)
				delete(values, h.Namespace)
			}
		}
	}
	return values
}

// WithoutQuotedSecrets hides the values of any length that an app has taken from Secrets, where a message about one of
// its objects quotes them.
func (h *Header) WithoutQuotedSecrets(message string) string {
	for _, value := range h.SecretValues {
		message = strings.ReplaceAll(message, `"`+value+`"`, secret.Hidden)
	}
	return message
}
