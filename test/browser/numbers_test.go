package browser

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/karmadapn/karmadapn/internal/result"
	"github.com/karmadapn/karmadapn/test/fleetgen"
)

// These tests read what a page shows, turning all its pages, and hold it equal to the same command's JSON.

// grid is the text of a table's cells, by the names of their row and column. It has no empty cell.
type grid map[string]map[string]string

func (g grid) set(row, column, text string) {
	if g[row] == nil {
		g[row] = map[string]string{}
	}
	if text != "" {
		g[row][column] = text
	}
}

// readGrid is a function of a selector. The lines of a cell are joined by semicolons.
const readGrid = `(selector => {
  const section = document.querySelector(selector);
  const pager = section.querySelector('.pager');
  const turn = button => button && !pager.hidden && button.ariaDisabled !== 'true' && (button.click(), true);
  const lines = element => element.innerText.trim().split('\n');
  const grid = {};
  while (turn(pager?.firstChild));
  do {
    const [header, ...rows] = section.querySelector('table').rows;
    const columns = [...header.cells].map(cell => lines(cell)[0]);
    for (const {cells} of rows) {
      const texts = [...cells].map((cell, i) => [columns[i], lines(cell).join('; ')]);
      const status = cells[0].querySelector('.status');
      texts[0] = ['status', status?.innerText];
      grid[lines(cells[0])[0]] = Object.fromEntries(texts.filter(([, text]) => text));
    }
  } while (turn(pager?.lastChild));
  return JSON.stringify(grid);
})`

func (b tab) grid(selector string) grid {
	b.Helper()
	var g grid
	b.must(json.Unmarshal([]byte(b.eval(readGrid+"('"+selector+"')")), &g))
	return g
}

// take removes a column, and returns it by row.
func (g grid) take(column string) map[string]string {
	taken := map[string]string{}
	for row, cells := range g {
		taken[row] = cells[column]
		delete(cells, column)
	}
	return taken
}

func (b tab) same(what string, got, want grid) {
	b.Helper()
	if len(got) != len(want) {
		b.Errorf("%s has %d rows, and the JSON %d", what, len(got), len(want))
	}
	for row := range want {
		if !reflect.DeepEqual(got[row], want[row]) {
			b.Fatalf("%s has for %s\n%q, and the JSON\n%q", what, row, got[row], want[row])
		}
	}
}

func runJSON[T any](t *testing.T, args ...string) *T {
	var value T
	if err := json.Unmarshal(run(t, "json", args...), &value); err != nil {
		t.Fatal(err)
	}
	return &value
}

// input is a fleet with the name of one of its clusters.
type input struct {
	flags   []string
	cluster string
	// bounded is true if there are too many runs to list.
	bounded bool
}

func (in input) command(words ...string) []string { return slices.Concat(words, in.flags) }

// forEachInput runs a test on a fleet with exact ranges and odds, and on a crowded one with bounds.
func forEachInput(t *testing.T, test func(*testing.T, input)) {
	t.Run("exact", func(t *testing.T) { test(t, input{flags: []string{"-f", shop}, cluster: "birch"}) })
	t.Run("bounded", func(t *testing.T) {
		dir := t.TempDir()
		if err := (fleetgen.Estate{Seed: 1, Clusters: 24, Apps: 60, Machines: 2, Used: 50}).Write(dir); err != nil {
			t.Fatal(err)
		}
		flags := []string{"-f", dir, "--max-markings", "10"}
		test(t, input{flags: flags, cluster: "cluster-008", bounded: true})
	})
}

// cellText is how a cell shows the numbers that the JSON has for it.
func cellText(before string, value, least, most int32, exact bool, pending, maxPending int64) string {
	text := before + fmt.Sprint(value)
	switch {
	case least == most:
	case exact:
		text += fmt.Sprintf("; %d–%d", least, most)
	default:
		text += fmt.Sprintf("; [%d–%d]", least, most)
	}
	if maxPending > 0 {
		text += fmt.Sprintf("; %d pending%s", pending, unless(maxPending, pending, ", up to "))
	}
	return text
}

// unless writes a number after some words, unless it is the usual one.
func unless[T int | int64](value, usual T, words string) string {
	if value == usual {
		return ""
	}
	return words + fmt.Sprint(value)
}

func placementText(w *result.Workload, c result.ClusterPlacement) string {
	var before string
	if c.Before != 0 && c.Before != c.Replicas {
		before = fmt.Sprint(c.Before, " → ")
	}
	text := cellText(before, c.Replicas, c.Min, c.Max, w.Exact, c.Pending, c.MaxPending)
	text += unless(c.Effective, int64(c.Replicas), "; runs ")
	if c.Likely != nil && c.Min != c.Max {
		text += fmt.Sprintf("; %d %s", c.LikelyReplicas, inRuns(c.LikelyProbability))
	}
	if c.Likely != nil && c.PendingProbability != nil && c.MaxPending > 0 {
		text += "; pending " + inRuns(*c.PendingProbability)
	}
	return text
}

func placementGrid(workloads []result.Workload, clusters []result.ClusterUse) grid {
	g := grid{}
	for _, w := range workloads {
		name := w.String()
		g.set(name, "", "")
		for _, c := range clusters {
			if w.ElsewhereMax > 0 {
				g.set(name, c.Name, fmt.Sprint("≤", w.ElsewhereMax))
			}
			if w.ElsewhereMaxPending > 0 {
				g[name][c.Name] += fmt.Sprintf("; ≤%d pending", w.ElsewhereMaxPending)
			}
		}
		for _, c := range w.Clusters {
			g.set(name, c.Name, placementText(&w, c))
		}
		for _, removed := range w.RemovedFrom {
			g.set(name, removed.Cluster, fmt.Sprint(removed.Replicas, " → 0; removed"))
		}
	}
	return g
}

// sameUse compares the table of cluster use, and the bars of its last page.
func (b tab) sameUse(clusters []result.ClusterUse) {
	b.Helper()
	got := b.grid("#use")
	var bars map[string]map[string][2]float64
	const readBars = `JSON.stringify(Object.fromEntries(clusterUse.bars.map(({resource, chart: {data}}) => [
	  resource, Object.fromEntries(data.labels.map((name, i) => [name.split(' ')[0], data.datasets.map(set => set.data[i].x)])),
	])))`
	b.must(json.Unmarshal([]byte(b.eval(readBars)), &bars))
	if len(got) != len(clusters) || len(bars["pods"]) == 0 {
		b.Errorf("the page has %d of %d clusters, and the bars %v", len(got), len(clusters), bars)
	}
	for _, c := range clusters {
		row := got[c.Name]
		if row["Pods pending"] != unless(c.Pending, 0, "") || (row["State"] == "") != c.Ready {
			b.Errorf("%+v shows as %q", c, row)
		}
		for _, r := range c.Resources {
			before, after := float64(r.Before)/float64(r.Allocatable), float64(r.After)/float64(r.Allocatable)
			want := fmt.Sprintf("%.0f%%", 100*float64(r.Before)/float64(r.Allocatable))
			if r.After != r.Before {
				want += fmt.Sprintf(" → %.0f%%", 100*float64(r.After)/float64(r.Allocatable))
			}
			if text := row[r.Name]; !strings.HasPrefix(text, want+" ") || strings.HasSuffix(text, "over capacity") != (after > 1) {
				b.Errorf("%s: %+v shows as %q", c.Name, r, text)
			}
			if bar, drawn := bars[r.Name][c.Name]; drawn && bar != [2]float64{before, after} {
				b.Errorf("%s: %+v is drawn as %v", c.Name, r, bar)
			}
		}
	}
}

// sameFindings requires every finding, with its place and its odds.
func (b tab) sameFindings(findings []result.Finding) {
	b.Helper()
	var shown []string
	b.must(json.Unmarshal([]byte(b.eval(`(() => {
	  const texts = [], next = document.querySelector('#findings .pager').lastChild;
	  do texts.push(...[...document.querySelectorAll('.finding')].map(finding => finding.textContent));
	  while (next.ariaDisabled !== 'true' && (next.click(), true));
	  return JSON.stringify(texts);
	})()`)), &shown))
	if len(shown) != len(findings) {
		b.Errorf("the page has %d findings, and the JSON %d", len(shown), len(findings))
	}
	for _, f := range findings {
		parts := []string{"[" + f.Rule + "] " + f.Object + " " + f.File + unless(f.Line, 0, ":"), f.Message}
		if f.Probability != nil {
			parts = append(parts, result.InRuns(*f.Probability, f.Runs))
		}
		hasAll := func(text string) bool {
			return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
		}
		if !slices.ContainsFunc(shown, hasAll) {
			b.Errorf("no finding has %q", parts)
		}
	}
}

func (b tab) samePlacements(workloads []result.Workload, clusters []result.ClusterUse) (statuses map[string]string) {
	b.Helper()
	got := b.grid("#heat")
	statuses = got.take("status")
	b.same("the heat map", got, placementGrid(workloads, clusters))
	b.sameUse(clusters)
	return statuses
}

func TestPredictAndCheckEqualTheJSON(t *testing.T) {
	forEachInput(t, func(t *testing.T, in input) {
		p := runJSON[result.Prediction](t, in.command("predict")...)
		hasOnlyABound := slices.ContainsFunc(p.Workloads, func(w result.Workload) bool { return w.ElsewhereMax > 0 })
		hasOdds := slices.ContainsFunc(p.Workloads, func(w result.Workload) bool { return len(w.Odds) > 1 })
		if hasOnlyABound != in.bounded || !hasOdds {
			t.Fatalf("the input no longer tests what it should: bounds %t, odds %t", hasOnlyABound, hasOdds)
		}
		b := open(t, in.command("predict")...)
		statuses := b.samePlacements(p.Workloads, p.Clusters)
		for _, w := range p.Workloads {
			if !strings.HasPrefix(statuses[w.String()], w.Status) {
				t.Errorf("%s is %s, and shows as %q", w, w.Status, statuses[w.String()])
			}
		}
		b.sameFindings(p.Findings)

		c := runJSON[result.Check](t, in.command("check")...)
		b = open(t, in.command("check")...)
		b.shows("#summary", fmt.Sprintf("Check %s: %d workloads", c.Verdict, c.Workloads))
		b.sameFindings(c.Findings)
		b.samePlacements(p.Workloads, p.Clusters)
	})
}

func TestDiffEqualsTheJSON(t *testing.T) {
	forEachInput(t, func(t *testing.T, in input) {
		args := in.command("diff", "--base", in.flags[1]+"/clusters.yaml")
		d := runJSON[result.Diff](t, args...)
		want := grid{}
		var added int64
		for _, w := range d.Workloads {
			added += w.Added
			want.set(w.String(), "", "")
			for _, c := range w.Clusters {
				var before string
				if c.Before != c.After {
					before = fmt.Sprint(c.Before, " → ")
				}
				want.set(w.String(), c.Name, cellText(before, c.After, c.Min, c.Max, w.Exact, c.Pending, c.MaxPending))
			}
		}
		b := open(t, args...)
		b.shows("#summary", fmt.Sprint(added, " added"))
		got := b.grid("#heat")
		got.take("status")
		b.same("the heat map", got, want)
		b.sameUse(d.Clusters)
		b.sameFindings(d.Findings)
	})
}

func TestAScenarioEqualsTheJSON(t *testing.T) {
	forEachInput(t, func(t *testing.T, in input) {
		steps := fmt.Sprintf("steps: [fail: {cluster: %[1]s}, expect: {}, recover: {cluster: %[1]s}]", in.cluster)
		args := in.command("whatif", "--scenario", write(t, "steps.yaml", []byte(steps)))
		s := runJSON[result.ScenarioResult](t, args...)
		b := open(t, args...)
		list := b.grid("#steps")
		for i, step := range s.Steps {
			b.eval(fmt.Sprintf("document.querySelectorAll('#steps button')[%d].click()", i))
			var workloads []result.Workload
			for _, w := range step.Workloads {
				workloads = append(workloads, w.Workload)
			}
			statuses := b.samePlacements(workloads, step.Clusters)
			b.sameFindings(step.Findings)
			var stranded, dark, serving, minServing int64
			for _, w := range step.Workloads {
				serving += w.Serving
				minServing += w.MinServing
				stranded += w.Stranded
				want := "No pod serves"
				switch {
				case w.Serving == 0:
					dark++
				case w.MinServing < w.Serving:
					want = fmt.Sprint("at least ", w.MinServing)
				default:
					want = fmt.Sprint("serving ", w.Serving)
				}
				got := statuses[w.String()]
				if !strings.Contains(got, want) || !strings.Contains(got, unless(w.Stranded, 0, "stranded ")) {
					t.Errorf("step %d: %s shows as %q, without %q or its %d stranded", i+1, w, got, want, w.Stranded)
				}
			}
			row := list[fmt.Sprintf("%d. %s", i+1, step.Step)]
			got := []string{row["Expectation"], row["Dark"], row["Pods stranded"], row["Pods running"]}
			running := fmt.Sprint(serving, unless(minServing, serving, ", at least "))
			want := []string{string(step.Verdict), unless(dark, 0, ""), unless(stranded, 0, ""), running}
			if !slices.Equal(got, want) {
				t.Errorf("step %d is listed with %q, not %q", i+1, got, want)
			}
		}
	})
}

func TestASweepEqualsTheJSON(t *testing.T) {
	forEachInput(t, func(t *testing.T, in input) {
		args := in.command("whatif", "--fail-each", "cluster")
		s := runJSON[result.Sweep](t, args...)
		b := open(t, args...)
		failures, heat := b.grid("#failures"), b.grid("#heat")
		beforeIsABound := false
		for _, f := range s.Failures {
			name := f.Failed[0]
			var lost, mostLost, dark int64
			for _, w := range f.Workloads {
				cell := heat[w.String()][name]
				var expected, most int64
				_, _ = fmt.Sscanf(cell, "%d lost, up to %d", &expected, &most) // the second is there only if it differs
				lost += expected
				mostLost += cmp.Or(most, expected)
				want := fmt.Sprint("; ", w.Expected, " left", unless(w.Serving, w.Expected, ", at least "), ";")
				if !strings.Contains(cell+";", want) {
					t.Errorf("%s without %s shows as %q, not %q", w, name, cell, want)
				}
				saysDark := strings.Contains(cell, "can go dark")
				if saysDark {
					dark++
				}
				if w.Expected == 0 && expected > 0 && !saysDark || w.Serving > 0 && saysDark {
					t.Errorf("%+v without %s shows as %q", w, name, cell)
				}
				beforeIsABound = beforeIsABound || w.Before < w.Expected
			}
			if lost != f.ExpectedLost || mostLost != f.Lost {
				t.Errorf("the cells of %s add up to %d and %d, not %d and %d", name, lost, mostLost, f.ExpectedLost, f.Lost)
			}
			row := failures[name]
			got := []string{row["Replicas lost"], row["Workloads hit"], row["Can go dark"], row["Clusters that fill up"]}
			want := []string{
				fmt.Sprint(f.ExpectedLost, unless(f.Lost, f.ExpectedLost, ", up to ")), strconv.Itoa(len(f.Workloads)),
				unless(dark, 0, ""), unless(len(f.Full), 0, ""),
			}
			if !slices.Equal(got, want) {
				t.Errorf("%s is listed with %q, not %q", name, got, want)
			}
		}
		if beforeIsABound != in.bounded {
			t.Error("the input no longer tests what it should")
		}
		b.sameUse(s.Clusters)
		b.sameFindings(s.Findings)
	})
}

func TestASimulationEqualsTheJSON(t *testing.T) {
	args := []string{"simulate", "--nodes", "20", "--arrivals", "30", "--ticks", "30", "--series"}
	s := runJSON[result.Simulation](t, args...)
	means, curve := grid{}, grid{}
	for _, r := range s.Runs {
		for column, value := range map[string]float64{
			"CPU": r.Centroid.CPU, "Memory": r.Centroid.Memory, "Entropy": r.Entropy, "Temperature": r.Temperature, "Momentum": r.Momentum,
		} {
			means.set(r.Strategy, column, fmt.Sprintf("%.3f", value))
		}
		means.set(r.Strategy, "Imbalance", fmt.Sprintf("%.5f", r.Imbalance))
		means.set(r.Strategy, "Refused", fmt.Sprintf("%.1f", r.Refused))
		means.set(r.Strategy, "Migrations", fmt.Sprintf("%.1f", r.Migrations))
		for _, tick := range r.Series {
			curve.set(strconv.Itoa(tick.Tick), r.Strategy, fmt.Sprintf("%.5f", tick.Entropy))
		}
	}
	b := open(t, args...)
	b.same("the means", b.grid("#means"), means)
	b.unfold("#entropy")
	b.same("the entropy", b.grid("#entropy"), curve)
}

func inRuns(probability float64) string {
	if probability == 1 {
		return "in all sampled runs"
	}
	return "in " + result.Percent(probability) + " of runs"
}
