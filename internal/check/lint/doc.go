// Package lint reports what is wrong or unknown in the input, whichever run Karmada takes.
//
// A prediction goes in, and findings come out, with their default severities. They are called advisories: fields that
// do nothing, clusters that do not exist, surprising claims, and whatever affects placement and is not modelled.
// Every command can show them. Package check adds the findings that depend on the run, and reaches a verdict.
//
// Advisories gives them all. NewAdvisories gives those that a change brings. It compares the two sides by a key, which
// is the rule, the object and a subject (key.go), so that a message can be reworded freely. AboutState gives the doubts
// about a snapshot, which both sides of a change share and so are never compared.
//
// Files needs no prediction, and runs only the steps that hold for any fleet. Unusable gives what could not be read.
//
// Start reading at lint.go, which lists the steps in order. Each other file looks at one kind of thing.
package lint
