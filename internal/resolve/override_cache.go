package resolve

import (
	"reflect"
	"slices"
	"sync"

	"github.com/karmadapn/karmadapn/internal/common/karmadaconfig"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy"
	"github.com/karmadapn/karmadapn/internal/policy/override"
)

// OverrideCache remembers what overrides make of templates. Applying them is most of the work of resolving, and a
// command that tries many edits would do that again for every template that it has not edited.
// It is safe for concurrent use.
type OverrideCache struct {
	karmada karmadaconfig.Config
	mutex   sync.Mutex
	answers map[overrideQuestion][]overrideAnswer
}

// overrideQuestion is something to be found out about a template with its overrides. It has the template's content and
// not its address, since each step of a plan or a scenario copies the objects.
type overrideQuestion struct {
	about     overrideTopic
	key       manifest.Key
	json      string
	replicas  int32
	isTrimmed bool
}

func questionAbout(about overrideTopic, t *manifest.Template) overrideQuestion {
	question := overrideQuestion{about: about, key: t.Key, json: string(t.JSON), isTrimmed: t.Trimmed()}
	if t.Pods != nil {
		question.replicas = t.Pods.Replicas() // an update can keep a count that its JSON lacks
	}
	return question
}

type overrideTopic int

const (
	renderedWhole overrideTopic = iota
	renderedWithShare
	refusedFields
	podTemplateChanges
)

// overrideAnswer holds for a cluster that had the rules before, and gets the rules after.
type overrideAnswer struct {
	before, after []override.Rule
	value         any
}

// For returns the cache itself if it was filled for the same Karmada, and otherwise an empty one. c may be nil.
func (c *OverrideCache) For(karmada karmadaconfig.Config) *OverrideCache {
	if c != nil && reflect.DeepEqual(c.karmada, karmada) {
		return c
	}
	return &OverrideCache{karmada: karmada, answers: map[overrideQuestion][]overrideAnswer{}}
}

// cachedForOverrides calls find unless the question has been answered for the same rules. Either chain may be nil.
func cachedForOverrides[T any](
	f *Fleet, about overrideTopic, t *manifest.Template, before, after *override.Chain, cluster policy.ClusterID,
	find func() T,
) T {
	if f.Interpreters.For(&t.Header) != nil {
		return find() // the answer depends on the interpreter too
	}
	cache, question := f.Config.OverrideCache, questionAbout(about, t)
	answer := overrideAnswer{before: before.PossibleRules(cluster), after: after.PossibleRules(cluster)}

	cache.mutex.Lock()
	answers := cache.answers[question]
	cache.mutex.Unlock()
	for _, known := range answers {
		if areSameRules(known.before, answer.before) && areSameRules(known.after, answer.after) {
			return known.value.(T)
		}
	}

	value := find()
	answer.value = value
	cache.mutex.Lock()
	defer cache.mutex.Unlock()
	cache.answers[question] = append(cache.answers[question], answer)
	return value
}

// areSameRules is true also of the rules of a policy and of its copy, which share their overriders.
func areSameRules(some, others []override.Rule) bool {
	return slices.EqualFunc(some, others, func(a, b override.Rule) bool { return a.Overriders == b.Overriders })
}
