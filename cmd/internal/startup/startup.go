// Package startup shortens the start of the program, most of which is the initialisation of
// Kubernetes' and the schema validator's packages. It works by being imported: Go initialises packages
// in the order of their paths, as far as their own imports allow. So it must import nothing that comes later than os.
package startup

import "github.com/chartfit/chartfit/cmd/internal/worker/launch"

func init() {
	if !launch.IsWorker() {
		launch.Ahead() // nearly every command needs a worker, which can then initialise side by side with this process
	}
}
