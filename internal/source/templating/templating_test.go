package templating

import (
	"errors"
	"strings"
	"testing"
	"text/template"
	"time"
)

func execute(text string) (string, error) {
	t, err := template.New("").Funcs(Sprig()).Funcs(NewRun().Functions()).Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = t.Execute(&out, nil)
	return out.String(), err
}

func TestFunctionsGiveTheSameTextEachTime(t *testing.T) {
	const text = `{{ randAlphaNum 9 }} {{ randAlphaNum 9 }} {{ randAscii 9 }} {{ randNumeric 9 }} {{ randBytes 9 }}
		{{ randInt 1 99999 }} {{ uuidv4 }} {{ shuffle "abcdefgh" }} {{ now | date "2006-01-02 15:04:05.000000" }}
		{{ (genCA "a" 1).Cert }} {{ htpasswd "a" "b" }} {{ keys (dict "a" 1 "b" 2 "c" 3 "d" 4 "e" 5 "f" 6) }}`
	first, err := execute(text)
	if err != nil {
		t.Fatal(err)
	}
	if second, _ := execute(text); first != second {
		t.Errorf("got\n%s\nand then\n%s", first, second)
	}
	if words := strings.Fields(first); words[0] == words[1] {
		t.Errorf("two calls both gave %s", words[0])
	}
}

func TestLimits(t *testing.T) {
	for text, want := range map[string]string{
		`{{ until 3 }} {{ untilStep 0 7 3 }} {{ seq 2 4 }} {{ repeat 2 "ab" }}`: "[0 1 2] [0 3 6] 2 3 4 abab",
		`{{ until 9000000000 }}`: "limit of 1000000 items",
		`{{ range until 2000 }}{{ range until 2000 }}{{ end }}{{ end }}`: "limit of 1000000 items",
		`{{ seq -9000000000 }}`:        "limit of 1000000 items",
		`{{ repeat 9000000000 "ab" }}`: "limit of 67108864 bytes",
		`{{ randAlpha 9000000000 }}`:   "limit of 67108864 bytes",
	} {
		got, err := execute(text)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func TestWatchGivesUp(t *testing.T) {
	release := make(chan int)
	defer close(release)
	w := &Watchdog{patience: time.Millisecond}
	_, err := Watch(w, "web", func() (int, error) { return <-release, nil })
	const want = "web: the templates run past the limit of 1ms; leave it out with --exclude"
	if err == nil || err.Error() != want || !errors.Is(w.Runaway(), err) {
		t.Errorf("got %v and then %v, want %s", err, w.Runaway(), want)
	}
}
