// Chartfit lints Helm charts and rightsizes them from Prometheus history.
package main

import (
	"os"

	"github.com/chartfit/chartfit/cmd/internal/command"
	_ "github.com/chartfit/chartfit/cmd/internal/startup"
	_ "github.com/chartfit/chartfit/cmd/internal/startup/collector"
)

func main() {
	os.Exit(command.Main(os.Args, os.Stdin, os.Stdout, os.Stderr))
}
