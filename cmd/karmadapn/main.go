// Command karmadapn predicts where Karmada will place replicas.
package main

import (
	"os"

	"github.com/karmadapn/karmadapn/internal/cli"
)

func main() { os.Exit(cli.Main()) }
