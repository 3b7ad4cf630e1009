// Package e2e holds karmadapn against a real Karmada control plane, with three
// members and their own schedulers, all on loopback. Run it with make e2e.
package e2e
