// Package collector puts the first garbage collection at 16 MiB instead of 4, and so past initialisation.
// It stands apart from startup, which its imports would delay.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
)

func init() {
	const startPercent = 400
	if os.Getenv("GOGC") != "" { // as it is in a worker
		return
	}
	usual := debug.SetGCPercent(startPercent)
	// Nothing holds the object, so this runs after the first collection.
	runtime.AddCleanup(new([64]byte), func(usual int) { debug.SetGCPercent(usual) }, usual)
}
