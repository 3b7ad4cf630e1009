package advise

import (
	"cmp"
	"context"
	"slices"

	"github.com/karmadapn/karmadapn/internal/advise/patch"
	"github.com/karmadapn/karmadapn/internal/change"
	"github.com/karmadapn/karmadapn/internal/check"
	"github.com/karmadapn/karmadapn/internal/check/lint"
	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/internal/predict"
	"github.com/karmadapn/karmadapn/internal/result"
)

// maxRecommendations keeps the list short enough to read.
const maxRecommendations = 5

// shortlist returns a few candidates from evenly along the front, the best by the first objective first.
func (s *search) shortlist() []*candidate {
	slices.SortStableFunc(s.front, func(a, b *candidate) int {
		return slices.CompareFunc(a.scores, b.scores, func(x, y score) int { return cmp.Compare(x.value, y.value) })
	})
	list := make([]*candidate, min(len(s.front), maxRecommendations))
	gaps := max(1, len(list)-1)
	for i := range list {
		list[i] = s.front[i*(len(s.front)-1)/gaps]
	}
	return list
}

// worthRecommending reports whether a candidate is an edit that passes the check, or has fewer failures than no edit.
func (c *candidate) worthRecommending(unedited *candidate) bool {
	return c != unedited && (c.failures == 0 || c.failures < unedited.failures)
}

// standing adds a prediction's scores to its check.
func (s *search) standing(p *predict.Prediction, checked *result.Check) result.Standing {
	standing := result.Standing{Verdict: checked.Verdict, Findings: checked.Findings, Scores: map[string]float64{}}
	for _, objective := range s.options.Objectives {
		standing.Scores[objective] = s.score(objective, p).value
	}
	return standing
}

// recommend predicts and checks a candidate on the whole input, with the user's own limits, and writes its patch.
// It also returns that prediction. The search starts from the original one's input, with some mends.
func (s *search) recommend(
	ctx context.Context, original *search, c *candidate, mends []lint.Mend,
) (result.Recommendation, *predict.Prediction, error) {
	var r result.Recommendation
	var err error
	after, checked := s.prediction, s.checked
	if c != s.unedited {
		options := s.prediction.Options
		if c.surelyFails { // a long search would only add detail to a check that fails
			options.Budget = options.Budget.WithMarkings(s.limits.AdviceMarkings)
		}
		after, err = predict.Predict(ctx, s.editedInput(ctx, c), options)
		if err != nil {
			return r, nil, err
		}
		checked = check.Run(ctx, after, s.options.Check)
	}
	edits, changes := s.editsOf(original, c, mends)
	r.Patch, err = patch.Make(ctx, s.options.Reader, edits)
	if err != nil {
		return r, nil, err
	}
	diff, err := (&change.Change{Base: original.prediction, Head: after}).Diff(ctx)
	if err != nil {
		return r, nil, err
	}
	r.Standing = s.standing(after, checked)
	r.Changes = changes
	r.Workloads = diff.Workloads
	r.Clusters = after.ClusterUse()
	return r, after, nil
}

// editsOf returns one edit for each object that a candidate or a mend changes, and the changes in words.
func (s *search) editsOf(original *search, c *candidate, mends []lint.Mend) ([]patch.Edit, []result.Change) {
	var changes []result.Change
	for _, m := range mends {
		changes = append(changes, result.Change{Object: m.Object.Head().String(), Text: m.Text})
	}
	var edits []patch.Edit
	edited := map[manifest.Key]bool{}
	for _, i := range c.choice.policies() {
		v := s.variant(i, c.choice[i])
		edit := s.policies[i].edit(v)
		// The spec already has any mend. The patch must start from the policy as the user wrote it.
		edit.Object = original.prediction.Fleet.Object(edit.Key())
		edits = append(edits, edit)
		edited[edit.Key()] = true
		for _, t := range v.tweaks {
			changes = append(changes, result.Change{Object: edit.Key().String(), Text: t.text})
		}
	}
	for _, edit := range original.editsFor(mends) {
		if !edited[edit.Key()] {
			edits = append(edits, edit)
		}
	}
	return edits, changes
}
