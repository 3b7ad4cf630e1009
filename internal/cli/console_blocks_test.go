package cli_test

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// TestConsoleBlocks runs the commands in a page's console blocks, one after another in an empty directory.
// Each must succeed and print what is shown, where "..." stands for any text.
func TestConsoleBlocks(t *testing.T) {
	for _, page := range []string{"README.md", "docs/guide.md"} {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile("../../" + page)
			if err != nil {
				t.Fatal(err)
			}
			dir, ran := t.TempDir(), 0
			for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
				for _, shown := range strings.Split("\n"+block[1], "\n$ ")[1:] {
					command, want, _ := strings.Cut(shown, "\n")
					runAsShown(t, dir, command, strings.TrimSpace(want))
					ran++
				}
			}
			if ran < 3 {
				t.Errorf("only %d commands were found", ran)
			}
		})
	}
}

// runAsShown relies on TestMain, which has put karmadapn on the PATH.
func runAsShown(t *testing.T, dir, command, want string) {
	t.Helper()
	shell := exec.CommandContext(t.Context(), "sh", "-c", command)
	shell.Dir = dir
	shell.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.test",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.test")
	got, err := shell.CombinedOutput()
	pattern := strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, "(?s:.*)")
	if err != nil || !regexp.MustCompile(`\A`+pattern+`\s*\z`).Match(got) {
		t.Errorf("%s ends with %v, and prints\n%s\nbut the page shows\n%s", command, err, got, want)
	}
}
