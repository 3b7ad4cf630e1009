// Command karmadapn predicts where Karmada will place replicas.
package main

import (
	"os"

	"github.com/karmadapn/karmadapn/internal/cli"
	_ "github.com/karmadapn/karmadapn/internal/common/collector"
)

func main() { os.Exit(cli.Main()) }
