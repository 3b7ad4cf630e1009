package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// snapshots times snapshot on every shape, whose objects a stand-in for Karmada's API server holds.
func snapshots(b *bench) {
	chosen := regexp.MustCompile(*wanted)
	for _, s := range shapes {
		if !chosen.MatchString(s.name + " snapshot") {
			continue
		}
		small, large := b.snapshotOf(s, 1), b.snapshotOf(s, 10)
		// The memory would include the server's, since a child's peak starts from this process's.
		show(s.name, fmt.Sprintf("%.3f s, %.1fx the time", large.time.Seconds(), large.over(small)))
	}
}

func (b *bench) snapshotOf(s shape, tenths int) cost {
	dir := b.shape(s, tenths)
	stored := []string{filepath.Join(dir, "state")}
	if !s.bound { // a bound state has its apps already
		stored = append(stored, filepath.Join(dir, "apps"))
	}
	api := newAPIServer(stored)
	defer api.Close()

	out, err := os.MkdirTemp("", "karmadapn-snapshot")
	must(err)
	defer os.RemoveAll(out)
	kubeconfig := filepath.Join(out, "kubeconfig")
	must(os.WriteFile(kubeconfig, api.kubeconfig(), 0o600))

	took := measureWithin(quickly, *binary, "snapshot", "--kubeconfig", kubeconfig, "--nodes", "--out", out)
	text, err := os.ReadFile(filepath.Join(out, "snapshot.yaml"))
	must(err)
	if !strings.Contains(string(text), "app-00002") {
		must(fmt.Errorf("the snapshot of %s lacks its workloads", dir))
	}
	return took
}
