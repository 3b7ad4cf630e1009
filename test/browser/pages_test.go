package browser

import (
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/karmadapn/karmadapn/test/fleetgen"
)

const (
	shop     = "../../testdata/manifests/shop"
	rows     = "document.querySelectorAll('.heat .workload').length"
	names    = "[...document.querySelectorAll('.heat .name')].map(name => name.innerText.split('/').pop())"
	charts   = "Object.keys(Chart.instances).length"
	pageTone = "getComputedStyle(document.body).backgroundColor"
)

// filter types into the filter, in place of what it has.
func (b tab) filter(text string) {
	b.eval("filter.value = ''")
	b.do(chromedp.SendKeys("#filter", text))
}

func TestPredict(t *testing.T) {
	b := open(t, "predict", "-f", shop)
	b.theme("light")
	b.is(names, "gateway,cache,search,web,indexer")
	b.shows("#problems", "pods pending: 1 pods may be pending: 1 placement varies: 2")
	b.shows("#summary", "5 workloads on 3 clusters: 1 has pods pending")
	b.shows("#next", "karmadapn explain Deployment/shop/gateway")
	b.shows("#causes", "To avoid it, choose a count")
	b.shows("#use", "112% of 4, over capacity")
	b.is(charts, "4")
	b.is(pageTone, "rgb(255, 255, 255)")
	b.shoot("predict")
	b.theme("dark")
	b.is(pageTone, "rgb(20, 24, 30)")
	b.shoot("predict-dark")

	b.do(chromedp.Click(".heat tr:nth-child(4) .name"))
	b.shows(".notes", "of runs: alder 2, birch 1")
	b.shows(".notes", "karmadapn explain Deployment/shop/web")
	b.onAPhone("predict")

	b.do(chromedp.Click("#problems button:last-child"))
	b.is(names, "search,web")
	b.do(chromedp.Click("#problems button:last-child"), chromedp.Click("#flagged"))
	b.is(names, "gateway,cache,search,web")
	b.filter("CEDAR")
	b.is(rows, "2")
	b.is("document.querySelectorAll('.heat thead th').length", "2")
}

func TestCheck(t *testing.T) {
	// Only the rule has anything against indexer.
	rules := write(t, "rules.yaml", []byte("rules: [{name: spread, workloads: [shop/indexer], minClusters: 2}]"))
	b := open(t, "check", "-f", shop, "--rules", rules)
	b.shows("#summary", "Check failed")
	b.shows("#findings", "Fix: Remove what stops the pods")
	b.unfold(".finding details")
	b.shows("#findings ol", "cedar places the pods that fit")
	b.shoot("check")
	b.onAPhone("check")
	b.do(chromedp.Click("#flagged"))
	b.is(names, "gateway,cache,indexer,search,web")
	for text, want := range map[string]string{
		"error": "gateway,cache,indexer", "spread": "indexer", "web.yaml": "web", "scheduled tie": "web", "error cedar": "gateway,cache",
	} {
		b.filter(text)
		b.is(names, want)
	}
	b.filter("indexer.yaml")
	b.shows("#findings", "Findings (1 of 3)")
	open(t, "check", "-f", "missing.yaml").shows("#findings", "[bad-input]")
	open(t, "lint", "-f", shop).shows("#lists", "lint reads only the files")
}

func TestDiff(t *testing.T) {
	b := open(t, "diff", "-f", shop, "--base", shop+"/clusters.yaml")
	b.shows("#heat", "Deployment/shop/indexer Scheduled; added added 0 → 4")
	b.shoot("diff")
	b.onAPhone("diff")
}

func TestAScenario(t *testing.T) {
	const steps = "steps: [fail: {cluster: alder}, expect: {}, scale: {workload: indexer, replicas: 1}]"
	b := open(t, "whatif", "-f", shop, "--scenario", write(t, "steps.yaml", []byte(steps)))
	b.shows("#title", "Step 2: expect: failed")
	b.shows("#heat", "Deployment/shop/indexer No pod serves; stranded 4")
	b.shows("#heat thead", "alder not Ready")
	b.shows("#use", "alder not Ready")
	b.shoot("whatif")
	b.do(chromedp.SendKeys("#steps tr:nth-child(3) button", kb.Enter))
	b.shows("#title", "Step 3: scale indexer to 1")
	b.shows("#about", "The expectation of step 2 failed")
	b.is("document.activeElement.innerText", "3. scale indexer to 1")
	b.onAPhone("whatif")
}

func TestASweep(t *testing.T) {
	b := open(t, "whatif", "-f", shop, "--fail-each", "cluster")
	b.shows("#summary", "Of 3 failures, 2 can leave a workload with no running pod (dark). The worst is alder")
	b.shoot("sweep")
	b.do(chromedp.Click("#failures .name"))
	b.is(names, "indexer,search,gateway,web")
	b.shows("#heat", "4 lost 0 left can go dark")
	b.unfold("#failures details")
	b.shows("#failures li", "Deployment/shop/indexer")
	b.onAPhone("sweep")
}

func TestSimulate(t *testing.T) {
	b := open(t, "simulate", "--nodes", "100")
	b.is(charts, "13")
	b.shows("#means", "Imbalance lower is better")
	b.shows("#measures", "The variance of the servers")
	b.shows("#title", "Tick 199")
	b.shoot("simulate")
	b.theme("dark")
	b.shoot("simulate-dark")
	b.unfold("#servers")
	const servers = "JSON.stringify(views[0].parameters.data.datasets[1].data)"
	const values = "document.querySelector('#servers table').innerText"
	lastServers, lastValues := b.eval(servers), b.eval(values)
	b.do(chromedp.Click("#play"))
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool]("slider.value >= 2 && slider.value < frames - 1 && (toggle(), true)"))
	b.must(err)
	if b.eval(servers) == lastServers || b.eval(values) == lastValues {
		t.Error("the servers do not move")
	}
	b.onAPhone("simulate")
}

func TestNamesStayText(t *testing.T) {
	name := `</script><img src=x onerror=alert(1)><!--` + strings.Repeat("long", 50)
	web := fleetgen.Deployment("shop", name+"\u202e", 1, nil)
	clusters, _ := fleetgen.Estate{Clusters: 1, Machines: 1}.Members()
	fleetgen.Dig(clusters[0], "metadata")["name"] = name
	b := open(t, "check", "--state", write(t, "<b>.yaml", append(clusters, web).YAML()))
	b.shows("#heat", name+`\u202e`)
	b.shows("#heat thead", name)
	b.shows("#findings", "<b>.yaml")
	b.do(chromedp.Click(".heat .name"))
	b.shows(".notes", "karmadapn explain 'Deployment/shop/</script>")
	b.is("document.querySelectorAll('img, script').length", "2")
	b.onAPhone("long-names")
}

// Timing belongs to benchmarks. What keeps the page quick is that it never holds more than one page of cells.
func TestALargeFleet(t *testing.T) {
	dir := t.TempDir()
	if err := (fleetgen.Estate{Seed: 1, Clusters: 100, Apps: 2000, Machines: 60, Used: 30}).Write(dir); err != nil {
		t.Fatal(err)
	}
	const refused = `
{apiVersion: policy.karmada.io/v1alpha1, kind: PropagationPolicy, metadata: {name: lost, namespace: zoo},
 spec: {resourceSelectors: [{apiVersion: apps/v1, kind: Deployment}],
   placement: {clusterAffinity: {labelSelector: {matchLabels: {a: b}}}}}}`
	last := fleetgen.Fleet{fleetgen.Deployment("zoo", "zebra", 1, nil)}.YAML()
	b := open(t, "predict", "-f", dir, "-f", write(t, "zebra.yaml", last), "-f", write(t, "policy.yaml", []byte(refused)))
	b.is(names+"[0]", "zebra")
	b.shows("#rows-pages", "rows 1 to 25 of 2001")
	b.shoot("large")
	b.do(chromedp.SendKeys("#rows-pages button:last-child", kb.Enter))
	b.shows("#rows-pages", "rows 26 to 50")
	if elements, _ := strconv.Atoi(b.eval("document.querySelectorAll('*').length")); elements > 15_000 {
		t.Errorf("the page has %d elements", elements)
	}
	const timings = "Math.round(performance.getEntriesByType('navigation')[0].duration) + ' ' + " +
		"(start => (draw(), main.offsetHeight, Math.round(performance.now() - start)))(performance.now())"
	t.Log("loading, and drawing again with layout, in ms:", strings.Fields(b.eval(timings)))

	b.filter("NoClusterFit")
	b.is(names, "zebra")
	b.filter("app-0199")
	b.is(rows, "10")

	// The focus stays on the button, even at the last page.
	b.filter("app-019")
	b.do(chromedp.SendKeys("#rows-pages button:last-child", strings.Repeat(kb.Enter, 5)))
	b.shows("#rows-pages", "rows 76 to 100 of 100")
	b.is("document.activeElement.ariaLabel", "Next rows")
}
