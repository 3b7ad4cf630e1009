package main

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/karmadapn/karmadapn/internal/manifest"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

func planning(b *bench) {
	batch := fleetgen.Batch{Seed: 1, Clusters: 4, Apps: 50, Full: 50}
	batch.Strategies = []manifest.Strategy{manifest.Aggregated, manifest.DynamicWeights}
	for _, name := range []string{"totals", "models"} {
		batch.Models = name == "models"
		batch.Nodes = batch.Models
		write := func(dir string) error { return batch.Fleet().Write(filepath.Join(dir, "all.yaml")) }
		dir := b.input("plan-"+name, write)
		args := []string{"plan", "-f", dir}
		expect(args, "Check passed")
		us := ours(args...)
		target(fmt.Sprintf("by %s: %s", name, us), "2 s", us.time < 2*time.Second)
	}
}
