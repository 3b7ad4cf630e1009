package lint

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"
	policyv1 "github.com/karmada-io/api/policy/v1alpha1"

	"github.com/karmadapn/karmadapn/internal/check/finding"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/policy/override"
	"github.com/karmadapn/karmadapn/internal/result"
)

// The causes of selects-nothing in an override's rules.
const (
	noTargetCluster cause = "noTargetCluster"
	noContainers    cause = "noContainers"
	noSuchContainer cause = "noSuchContainer"
	noSuchKey       cause = "noSuchKey"
)

// idleOverriders reports the rules and overriders that Karmada applies without an error, and without an effect.
func (l *linter) idleOverriders(o *manifest.Override, s *selection) {
	isApplied := func(t *manifest.Template) bool { return !t.Stored }
	if o.Deleting || o.Trimmed() || o.Stored && !slices.ContainsFunc(s.templates, isApplied) {
		return
	}
	for _, rule := range o.Rules {
		if !o.Stored && l.knowsClusters {
			l.idleTarget(o, rule.TargetCluster)
		}
		l.unreachedContainers(o, s, &rule.Overriders)
		for _, overrider := range slices.Concat(rule.Overriders.CommandOverrider, rule.Overriders.ArgsOverrider) {
			l.unknownContainer(o, s, overrider.ContainerName)
		}
		l.nothingToReplace(o, s, "labels", rule.Overriders.LabelsOverrider)
		l.nothingToReplace(o, s, "annotations", rule.Overriders.AnnotationsOverrider)
	}
}

// idle reports something once, however many of an override's rules have it.
func (l *linter) idle(s subject, o *manifest.Override, format string, args ...any) {
	for _, earlier := range slices.Backward(l.advisories) {
		if earlier.finding.Object != o.String() {
			break
		}
		if earlier.subject == s {
			return
		}
	}
	l.addAbout(s, finding.SelectsNothing, o, o.FieldSource("overrideRules"), format, args...)
}

// unreachedContainers reports an overrider of images, commands or arguments on a kind in which Karmada finds none.
// A Service that is selected along with its Deployment is no such case.
func (l *linter) unreachedContainers(o *manifest.Override, s *selection, all *policyv1.Overriders) {
	hasPredicate := func(i policyv1.ImageOverrider) bool { return i.Predicate != nil }
	var field string
	fix := "Use a plaintext overrider"
	switch {
	case len(all.ImageOverrider) > 0 && !slices.ContainsFunc(all.ImageOverrider, hasPredicate):
		field = "imageOverrider"
		fix = "Give it a predicate with the path of the image"
	case len(all.CommandOverrider) > 0:
		field = "commandOverrider"
	case len(all.ArgsOverrider) > 0:
		field = "argsOverrider"
	default:
		return
	}
	reachesAny := slices.ContainsFunc(o.Selectors, func(selector policyv1.ResourceSelector) bool {
		return override.FindsContainers(selector.Kind)
	})
	for _, t := range s.templates {
		if override.FindsContainers(t.Kind) {
			continue
		}
		if !reachesAny || t.Pods != nil || t.CronPods != nil || len(t.Containers()) > 0 {
			l.idle(about(noContainers, field, t.Kind), o,
				"its %s does nothing to %s: Karmada looks for no containers in a %s. %s", field, t, t.Kind, fix)
		}
	}
}

// unknownContainer reports a containerName that nothing selected has. Under a selector that can match more objects in
// future, it takes an init container of that name, or a similar name, to show a mistake.
func (l *linter) unknownContainer(o *manifest.Override, s *selection, name string) {
	var names []string
	isInit := false
	for _, t := range s.templates {
		if !override.FindsContainers(t.Kind) || t.Pods == nil {
			continue
		}
		for _, container := range t.Pods.Spec.Containers {
			names = append(names, container.Name)
		}
		for _, container := range t.Pods.Spec.InitContainers {
			isInit = isInit || container.Name == name
		}
	}
	if names == nil || slices.Contains(names, name) || slices.Contains(names, "") || l.mayBeAdded(name) {
		return
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch subject := about(noSuchContainer, name); {
	case isInit:
		l.idle(subject, o, "containerName %q is an init container, which Karmada passes over. "+
			"Use a plaintext overrider", name)
	case s.isComplete() || manifest.Suggest(name, names) != "":
		l.idle(subject, o, "nothing that it selects has a container named %q, so that overrider changes nothing. "+
			"There is %s", name, result.Enumerate(names, "containers"))
	}
}

// nothingToReplace reports the operator replace on a label or annotation that nothing selected has.
func (l *linter) nothingToReplace(
	o *manifest.Override, s *selection, field string, overriders []policyv1.LabelAnnotationOverrider,
) {
	for _, overrider := range overriders {
		if overrider.Operator != policyv1.OverriderOpReplace || !s.isComplete() {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(overrider.Value)) {
			mayHave := func(t *manifest.Template) bool {
				return t.Trimmed() || manifest.ValueAt(t.AsStored(), "metadata", field, name) != nil
			}
			if !slices.ContainsFunc(s.templates, mayHave) && !manifest.IsKarmadaKey(name) && !l.mayBeAdded(name) {
				l.idle(about(noSuchKey, field, name), o,
					"nothing that it selects has %s among its own %s, so replace changes nothing. Use add", name, field)
			}
		}
	}
}

// isComplete reports whether all that can ever be selected is in the input.
func (s *selection) isComplete() bool {
	isOpen := func(selector policyv1.ResourceSelector) bool { return selector.Name == "" }
	return len(s.selectors) > 0 && len(s.templates) >= len(s.selectors) && !slices.ContainsFunc(s.selectors, isOpen)
}

// mayBeAdded reports whether any override may add a container, a label or an annotation of some name.
func (l *linter) mayBeAdded(name string) bool {
	patches := func(p policyv1.PlaintextOverrider) bool {
		isKey := strings.HasSuffix(p.Path, "/"+jsonpointer.Escape(name))
		return isKey || bytes.Contains(p.Value.Raw, []byte(strconv.Quote(name)))
	}
	adds := func(overrider policyv1.LabelAnnotationOverrider) bool {
		_, named := overrider.Value[name]
		return named && overrider.Operator == policyv1.OverriderOpAdd
	}
	for _, o := range manifest.All[*manifest.Override](l.fleet.State.Set) {
		for _, rule := range o.Rules {
			metadata := slices.Concat(rule.Overriders.LabelsOverrider, rule.Overriders.AnnotationsOverrider)
			if slices.ContainsFunc(rule.Overriders.Plaintext, patches) || slices.ContainsFunc(metadata, adds) {
				return true
			}
		}
	}
	return false
}
