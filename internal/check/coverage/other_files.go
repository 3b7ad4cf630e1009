package coverage

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/karmadapn/karmadapn/internal/source"
)

// The names of files by their purpose, in lower case. Each is matched against the end of a path.
var (
	documentation = strings.Fields(`*.md *.markdown *.mdx *.rst *.adoc *.pdf *.png *.jpg *.jpeg *.gif *.svg *.ico *.webp
		*.drawio *.puml readme readme.txt notes.txt license license.txt licence copying notice changelog authors`)

	// toolSettings configure the repository, its CI and its linters.
	toolSettings = strings.Fields(`.gitignore .gitattributes .gitkeep .keep .gitmodules .mailmap .editorconfig .ds_store
		.dockerignore codeowners owners owners_aliases .github/*.* .github/workflows/* .github/issue_template/*
		.github/actions/** .gitlab-ci.yml .gitlab/** .circleci/* .vscode/* .idea/** .devcontainer/** .travis.yml
		azure-pipelines.yml bitbucket-pipelines.yml jenkinsfile .pre-commit-config.yaml .yamllint* .markdownlint*
		.prettier* .golangci.* .kube-linter.yaml .sops.yaml renovate.json* .renovaterc* mkdocs.y*ml catalog-info.y*ml
		package.json package-lock.json .karmadapn.yaml docker-compose*.y*ml compose.y*ml dockerfile`)

	// programs write manifests when another tool runs them, and can read other files as they do.
	programs = strings.Fields(`*.j2 *.jinja *.jinja2 *.gotmpl *.tmpl *.tpl *.template *.jsonnet *.libsonnet *.cue *.tf
		*.hcl *.k *.pkl *.dhall *.nix *.star`)

	// generators are the other inputs of such tools.
	generators = strings.Fields(`*.tfvars *.tgz *.yaml.in *.envsubst values*.y*ml *values.y*ml helmfile*
		skaffold.y*ml fleet.y*ml jsonnetfile*.json .argocd-source*.yaml`)

	// dataFiles can hold the values of a template.
	dataFiles = strings.Fields(`*.yaml *.yml *.json *.toml *.env .env* *.ini *.properties *.csv`)
)

func named(name string, patterns []string) bool {
	name = strings.ToLower(filepath.ToSlash(filepath.Clean(name)))
	for strings.HasPrefix(name, "../") {
		name = name[len("../"):]
	}
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated("**/"+pattern, strings.TrimPrefix(name, "/"))
	})
}

// IsProgram reports whether a file's name is that of a template or a program that writes manifests, such as Jsonnet.
func IsProgram(name string) bool { return named(name, programs) }

func isDocumentation(name string) bool { return named(name, documentation) }

// deploymentWords are signs that some text describes or deploys workloads.
var deploymentWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)apiVersion|replica(?:s|_?count)|nodeSelector|tolerations|` +
		`\b(?:kubectl|karmadactl|kustomize|helm|cpu|memory|affinity|cdk8s|pulumi)\b`)
})

// stateOfOtherFile is for a file from which no object was read. kubectl and kustomize do not apply it, so it can reach
// a cluster only through another program.
func stateOfOtherFile(change source.Change, hasRenderer bool) fileState {
	switch f := change.File(); {
	case isDocumentation(f.Name):
		return noEffect("it is documentation")
	case named(f.Name, toolSettings):
		return noEffect("it configures the repository or its tools")
	case sameData(change):
		return noEffect("only comments or layout change")
	case f.Chart != "":
		return unread(fmt.Sprintf("it lies in the Helm chart %s, and nothing that was rendered reads it", f.Chart),
			"If it has values that are deployed, give it with --values. "+excludeIt)
	case f.NeededBy != "":
		return unread(fmt.Sprintf("%s deploys from it, and that is not rendered", f.NeededBy), renderIt)
	case IsProgram(f.Name) || named(f.Name, generators):
		return unread("it is the input of a program that writes manifests, and that is not run", renderIt)
	case hasRenderer && named(f.Name, dataFiles):
		return unread("it is no Kubernetes object, and may hold the values of a chart or template", excludeIt)
	}
	word, readable := deploymentWord(change)
	switch {
	case !readable:
		return unread("it could not be read", excludeIt)
	case word != "" && change.File().Use == source.Hidden:
		reason := fmt.Sprintf("it speaks of %q, and hidden files are not read", word)
		return unread(reason, "Name it with -f to read it. "+excludeIt)
	case word != "":
		return unread(fmt.Sprintf("it speaks of %q, and no Kubernetes object was read from it", word), excludeIt)
	}
	return noEffect("it holds no Kubernetes object, and nothing here reads it")
}

// deploymentWord returns a sign that a file bears on workloads. In a script only the changed lines count. In data, a
// changed line can stand under any key.
func deploymentWord(change source.Change) (word string, readable bool) {
	before, after, readable := texts(change)
	if named(change.File().Name, dataFiles) || bytes.Contains(before, []byte("apiVersion")) {
		return string(deploymentWords().Find(slices.Concat(after, []byte("\n"), before))), readable
	}
	surplus := map[string]int{}
	for line := range bytes.Lines(before) {
		surplus[string(bytes.TrimSpace(line))]--
	}
	for line := range bytes.Lines(after) {
		surplus[string(bytes.TrimSpace(line))]++
	}
	for line := range bytes.Lines(slices.Concat(after, []byte("\n"), before)) {
		line = bytes.TrimSpace(line)
		if surplus[string(line)] == 0 || bytes.HasPrefix(line, []byte("#")) {
			continue
		}
		if found := deploymentWords().Find(line); found != nil {
			return string(found), readable
		}
	}
	return "", readable
}
