// Package verify compares a prediction with the bindings that really resulted.
//
// It takes a prediction that was made from the state before an apply, and the ResourceBindings and Pods that were
// observed afterwards. It asks two things of each workload. Is the binding among the predicted outcomes? If not, the
// prediction was wrong, and the observation is called impossible. And how near is it to the expected outcome? Karmada
// breaks ties by a workload's UID, which is not known before the apply, so for this question the prediction is made
// again with the observed UIDs.
//
// Start at Verify in verify.go. accuracy.go has the distances and their means, and odds.go scores the odds.
package verify
