package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/karmadapn/karmadapn/internal/source"
)

// addRendering adds the flags for charts, and for what Argo CD and Flux deploy.
func addRendering(f *pflag.FlagSet, o *source.RenderOptions) {
	f.StringArrayVar(&o.Destinations, "destination", nil,
		"Argo CD's `NAME` or address for Karmada, or Flux's kubeconfig Secret, where apps go to several; repeatable")
	o.Copies = map[string]string{}
	f.Var(copiesFlag(o.Copies), "repository",
		"`URL=PATH` with a local copy of another git or chart repository; repeatable")
	f.StringArrayVar(&o.ValuesFiles, "values", nil, "values `FILE` for the charts that no app deploys; repeatable")
	f.StringArrayVar(&o.Set, "set", nil, "`KEY=VALUE` for the charts that no app deploys; repeatable")
	f.StringVar(&o.ReleaseName, "release-name", "", "release `NAME` for the charts that no app deploys (default: the chart's)")
}

// copiesFlag has local paths by the addresses that they stand for.
type copiesFlag map[string]string

func (copiesFlag) String() string { return "" }
func (copiesFlag) Type() string   { return "stringArray" }

func (c copiesFlag) Set(text string) error {
	address, path, _ := strings.Cut(text, "=")
	if address == "" || path == "" {
		return errors.New("write URL=PATH")
	}
	c[address] = path
	_, err := os.Stat(path)
	return err
}
