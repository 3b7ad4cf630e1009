package browser

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/karmadapn/karmadapn/internal/cli"
)

var screenshots = flag.String("screenshots", "", "save a picture of each page into this directory")

// tab is one page in a browser of its own.
type tab struct {
	*testing.T
	ctx context.Context
}

func write(t *testing.T, name string, text []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, text, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// run returns what a command writes in some format.
func run(t *testing.T, format string, args ...string) []byte {
	var out, notices bytes.Buffer
	cli.Run(t.Context(), slices.Concat(args, []string{"--no-config", "-o", format}), nil, &out, &notices)
	if out.Len() == 0 {
		t.Fatalf("no output: %s", &notices)
	}
	return out.Bytes()
}

// open shows the page that a command writes. The test fails if it logs an error or asks for anything else.
func open(t *testing.T, args ...string) tab {
	page := run(t, "html", args...)
	// Nothing resolves, so the browser's own services reach nothing either.
	options := append(
		chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
	)
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, expire := context.WithTimeout(context.Background(), 2*time.Minute)
	ctx, quit := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	var mutex sync.Mutex
	var faults []string
	t.Cleanup(func() {
		closeTab()
		quit()
		expire()
		mutex.Lock()
		defer mutex.Unlock()
		if faults != nil {
			t.Errorf("the page is not clean: %q", faults)
		}
	})
	b := tab{t, ctx}
	url := "file://" + write(t, "page.html", page)
	b.do(chromedp.EmulateViewport(1280, 800))
	b.must(chromedp.Listen(ctx, func(event any) {
		mutex.Lock()
		defer mutex.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, e.ExceptionDetails.Text+e.ExceptionDetails.Exception.Description)
		case *log.EventEntryAdded:
			if e.Entry.Level == "error" {
				faults = append(faults, e.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			if e.Request.URL != url {
				faults = append(faults, "a request for "+e.Request.URL)
			}
		}
	}))
	b.do(chromedp.Navigate(url))
	return b
}

func (b tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, steps...))
}

func (b tab) eval(expression string) string {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	b.must(err)
	return value
}

func (b tab) is(expression, want string) {
	b.Helper()
	if got := b.eval(expression); got != want {
		b.Errorf("%s is %q, not %q", expression, got, want)
	}
}

// shows requires some words in an element, whatever the space between them.
func (b tab) shows(selector, words string) {
	b.Helper()
	text := b.eval("document.querySelector('" + selector + "').innerText")
	got := strings.Join(strings.Fields(text), " ")
	if !strings.Contains(got, words) {
		b.Errorf("%s lacks %q: %.1500s", selector, words, got)
	}
}

func (b tab) theme(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	b.must(err)
	_, err = chromedp.Run(b.ctx, chromedp.Poll[bool](`Chart.defaults.color === colour('--faint')()`))
	b.must(err)
}

// waitForCharts waits until every chart has been painted.
func (b tab) waitForCharts() {
	b.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool](
		"Object.values(Chart.instances).every(({ctx, canvas}) => ctx.getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"))
	b.must(err)
}

// shoot requires that the page is drawn, and saves a picture of it if asked to.
func (b tab) shoot(name string) {
	b.Helper()
	b.waitForCharts()
	if *screenshots != "" {
		// A picture of more than the window would resize the charts while it is taken, and catch them blank.
		var width, height int64
		_, err := fmt.Sscan(b.eval("innerWidth + ' ' + document.documentElement.scrollHeight"), &width, &height)
		b.must(err)
		b.do(chromedp.EmulateViewport(width, height))
		defer b.do(chromedp.EmulateViewport(width, 800))
		b.waitForCharts()
		picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
		b.must(err)
		b.must(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}

// unfold opens a details element, and waits for what it builds.
func (b tab) unfold(selector string) {
	b.do(chromedp.Click(selector + " > summary"))
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool]("document.querySelector('"+selector+"').children.length > 1"))
	b.must(err)
}

// onAPhone requires that the page is no wider than a phone, and that the heat map's names leave room for its numbers.
func (b tab) onAPhone(name string) {
	b.Helper()
	b.do(chromedp.EmulateViewport(390, 800))
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool](
		"Object.values(Chart.instances).every(chart => chart.width < 390) && document.documentElement.scrollWidth <= 390"))
	b.must(err)
	b.is("[...document.querySelectorAll('tr > th:first-child')].every(name => name.offsetWidth < 170)", "true")
	b.shoot(name + "-phone")
}
