package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// The bounds and the directed runs were worked out on the seeds below firstBatch.
const firstBatch, batchCount = 1000, 200

// verdicts counts how check ended on some batches. One that takes too long is late, whatever its verdict.
type verdicts struct{ passed, failed, undecided, late int }

func batches(b *bench) {
	withNodes := map[bool]*verdicts{false: {}, true: {}}
	for seed := uint64(firstBatch); seed < firstBatch+batchCount; seed++ {
		batch := fleetgen.RandomModelledBatch(seed)
		dir := b.input(fmt.Sprint("batch-", seed), func(dir string) error {
			return batch.Fleet().Write(filepath.Join(dir, "all.yaml"))
		})
		withNodes[batch.Nodes].check(dir)
	}
	withNodes[false].report("without Nodes")
	withNodes[true].report("with Nodes")
}

func (v *verdicts) check(dir string) {
	const patience = 2 * time.Second
	cmd, start := exec.Command(*binary, "check", "-f", dir), time.Now()
	err := cmd.Run()
	switch code := cmd.ProcessState.ExitCode(); {
	case code != 0 && code != 1 && code != 3:
		must(err)
	case time.Since(start) > patience:
		v.late++
	case code == 0:
		v.passed++
	case code == 1:
		v.failed++
	default:
		v.undecided++
	}
}

func (v *verdicts) report(label string) {
	show(label, fmt.Sprintf("%d pass, %d fail, %d undecided, %d late", v.passed, v.failed, v.undecided, v.late))
	percent := 100 * (v.passed + v.failed) / (v.passed + v.failed + v.undecided + v.late)
	target(fmt.Sprintf("%d%% decided within 2 s", percent), "95%", percent >= 95)
}
