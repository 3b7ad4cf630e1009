package cli_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const (
	workflowToken = "workflow-token"
	workflowUser  = "github-actions[bot]"
)

type issueComment struct {
	ID   int               `json:"id"`
	User map[string]string `json:"user"`
	Body string            `json:"body"`
}

// gitHub stands in for the part of GitHub's API that holds the comments of pull request 7.
type gitHub struct {
	url string

	mutex    sync.Mutex
	comments []issueComment
	requests int
	// refuses is the method that gets a 403.
	refuses string
}

func newGitHub(t *testing.T) *gitHub {
	for _, program := range []string{"curl", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(program + " is not installed")
		}
	}
	g := &gitHub{}
	users := map[string]string{"Bearer " + workflowToken: workflowUser, "Bearer robot-token": "robot"}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g.mutex.Lock()
		defer g.mutex.Unlock()
		g.requests++
		status, answer := g.answer(r, users[r.Header.Get("Authorization")])
		w.WriteHeader(status)
		if err := json.NewEncoder(w).Encode(answer); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	g.url = server.URL
	return g
}

func (g *gitHub) answer(r *http.Request, user string) (status int, answer any) {
	const list = "/repos/acme/fleet/issues/7/comments"
	var sent issueComment
	_ = json.NewDecoder(r.Body).Decode(&sent) // a GET has no body
	edited, _ := strconv.Atoi(strings.TrimPrefix(r.URL.Path, "/repos/acme/fleet/issues/comments/"))
	switch {
	case user == "":
		return http.StatusUnauthorized, nil
	case r.URL.Path == "/graphql":
		return http.StatusOK, map[string]any{"data": map[string]any{"viewer": map[string]string{"login": user}}}
	case r.Method == g.refuses:
		return http.StatusForbidden, map[string]string{"message": "Resource not accessible by integration"}
	case r.Method == http.MethodGet && r.URL.Path == list:
		size, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
		page, _ := strconv.Atoi(r.URL.Query().Get("page"))
		rest := g.comments[min(len(g.comments), size*(page-1)):]
		return http.StatusOK, append([]issueComment{}, rest[:min(len(rest), size)]...)
	case r.Method == http.MethodPost && r.URL.Path == list:
		g.add(user, sent.Body)
		return http.StatusCreated, sent
	case r.Method == http.MethodPatch && edited > 0: // a token that can write may edit anyone's comment
		g.comments[edited-1].Body = sent.Body
		return http.StatusOK, sent
	}
	return http.StatusNotFound, nil
}

func (g *gitHub) add(user, body string) {
	g.comments = append(g.comments, issueComment{len(g.comments) + 1, map[string]string{"login": user}, body})
}

// bodies returns what one user has written.
func (g *gitHub) bodies(user string) []string {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	var bodies []string
	for _, c := range g.comments {
		if c.User["login"] == user {
			bodies = append(bodies, c.Body)
		}
	}
	return bodies
}

// event has the contexts of a pull request, and then some more names with their values.
func (g *gitHub) event(more ...string) map[string]string {
	values := map[string]string{
		"inputs.path": "manifests", "inputs.state": "state", "inputs.base": "git:HEAD", "inputs.comment": "true",
		"github.api_url": g.url, "github.graphql_url": g.url + "/graphql", "github.repository": "acme/fleet",
		"github.token": workflowToken, "github.event.pull_request.number": "7", "github.event.pull_request.head.sha": "abc1234",
	}
	for pair := range slices.Chunk(more, 2) {
		values[pair[0]] = pair[1]
	}
	return values
}

func TestActionKeepsOneCommentUpToDate(t *testing.T) {
	c := newRepository(t)
	g := newGitHub(t)
	const marker = "<!-- karmadapn: true -->\n"
	for range 200 { // the Action's own comment comes to stand on the third page
		g.add("stranger", marker+"All is well.")
	}
	g.add(workflowUser, "Another action quotes "+marker)

	expect := func(wantStatus int, want string, inputs ...string) {
		t.Helper()
		output, status, summary := c.action(g.event(inputs...))
		wantBody := marker + summary + "\n<sub>For commit abc1234.</sub>\n"
		own := g.bodies(workflowUser)[1:]
		if status != wantStatus || !strings.Contains(summary, want) || !slices.Equal(own, []string{wantBody}) {
			t.Errorf("want exit %d and %q, got exit %d and %q\n%s", wantStatus, want, status, own, output)
		}
	}
	c.scale("web", 20)
	expect(1, "| `Deployment/default/web` | 18 added | `a` | 2 | 20 |")
	c.scale("web", 3)
	expect(0, "Check passed")
	expect(2, "could not run", "inputs.args", "--no-such-flag")
	c.write("manifests/web.yaml", "kind: [")
	expect(2, "Bad input")
	expect(2, "could not run", "inputs.args", `-n "shop`)
	if others := slices.Compact(g.bodies("stranger")); len(others) != 1 {
		t.Errorf("a stranger's comment was edited: %q", others)
	}
}

func TestActionKeepsACommentForEachNameAndUser(t *testing.T) {
	c := newRepository(t)
	g := newGitHub(t)
	for range 2 {
		c.action(g.event("inputs.comment", "prod-eu"))
		c.action(g.event("inputs.comment", "prod"))
		c.action(g.event("inputs.comment", "prod", "inputs.token", "robot-token"))
	}
	if len(g.bodies(workflowUser)) != 2 || len(g.bodies("robot")) != 1 {
		t.Errorf("the comments are %v", g.comments)
	}
}

func TestActionCommentsOnlyWhenAsked(t *testing.T) {
	c := newRepository(t)
	g := newGitHub(t)
	for _, test := range []struct {
		name, value string
		status      int
	}{
		{"inputs.comment", "", 0},
		{"inputs.comment", "false", 0},
		{"inputs.comment", "a --> b", 2},
		{"github.event.pull_request.number", "", 0},
	} {
		if output, status, _ := c.action(g.event(test.name, test.value)); status != test.status || g.requests > 0 {
			t.Errorf("%s %q: exit %d after %d requests\n%s", test.name, test.value, status, g.requests, output)
		}
	}
	c.write("bin/karmadapn", "#!/bin/sh\nenv\n")
	if output, _, _ := c.action(g.event("runner.temp", filepath.Join(c.dir, "bin"))); strings.Contains(output, workflowToken) {
		t.Errorf("the token reaches karmadapn:\n%s", output)
	}
}

func TestActionKeepsItsVerdictIfItCannotComment(t *testing.T) {
	for name, test := range map[string]struct {
		refuses, token, want string
		replicas, status     int
	}{
		"a fork that passes": {http.MethodPost, workflowToken, "403. The job needs pull-requests: write", 3, 0},
		"a fork that fails":  {http.MethodPost, workflowToken, "403. The job needs pull-requests: write", 20, 1},
		"no list":            {http.MethodGet, workflowToken, "403", 3, 0},
		"a wrong token":      {"", "wrong", "401", 3, 0},
	} {
		t.Run(name, func(t *testing.T) {
			c := newRepository(t)
			g := newGitHub(t)
			g.refuses = test.refuses
			c.scale("web", test.replicas)
			output, status, summary := c.action(g.event("inputs.token", test.token))
			warned := strings.Contains(output, "::warning title=karmadapn::The comment was not written: GitHub answers "+test.want)
			if status != test.status || !warned || g.bodies(workflowUser) != nil || !strings.Contains(summary, "What moves") {
				t.Errorf("exit %d with the comments %v\n%s", status, g.comments, output)
			}
		})
	}
}
