// Package launch starts a copy of this program as a worker. It does without os/exec, so that it can do so
// before the other packages are initialised.
package launch

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
)

const workerVariable = "CHARTFIT_WORKER"

// inherited is all that a worker sees of the environment, which in CI is full of credentials.
var inherited = []string{"SYSTEMROOT", "TMPDIR", "TMP", "TEMP", "TZ", "GOCOVERDIR"}

// Process is a worker that runs. It ends when its input is closed, at the latest with its parent.
type Process struct {
	Input, Output *os.File

	process *os.Process
	stderr  chan string
}

// IsWorker reports whether this process was started as one.
func IsWorker() bool { return os.Getenv(workerVariable) != "" }

var ahead atomic.Pointer[Process]

// Ahead starts the worker that the next call of Start returns.
func Ahead() {
	if p, err := Start(); err == nil { // Start fails again when the worker is needed
		ahead.Store(p)
	}
}

// Start returns a new worker.
func Start() (*Process, error) {
	if p := ahead.Swap(nil); p != nil {
		return p, nil
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	// A concurrent collector would count what a job allocates meanwhile as live, and so against the limit.
	// Each job sets when it collects, so it need not run while the worker starts.
	env := []string{workerVariable + "=1", "GODEBUG=gcstoptheworld=1", "GOGC=off"}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	p := &Process{stderr: make(chan string, 1)}
	var stdin, stdout, stderr, printed *os.File // the first three are the worker's ends
	var errs [4]error
	stdin, p.Input, errs[0] = os.Pipe()
	p.Output, stdout, errs[1] = os.Pipe()
	printed, stderr, errs[2] = os.Pipe()
	defer closeAll(stdin, stdout, stderr)
	if errors.Join(errs[:]...) == nil {
		attributes := &os.ProcAttr{Env: env, Files: []*os.File{stdin, stdout, stderr}, Sys: processAttributes()}
		p.process, errs[3] = os.StartProcess(program, []string{program}, attributes)
	}
	if err := errors.Join(errs[:]...); err != nil {
		closeAll(p.Input, p.Output, printed)
		return nil, err
	}
	go func() {
		defer closeAll(printed)
		const kept = 1024
		start, _ := io.ReadAll(io.LimitReader(printed, kept))
		_, _ = io.Copy(io.Discard, printed)
		p.stderr <- string(start)
	}()
	return p, nil
}

// Kill ends the worker at once.
func (p *Process) Kill() { _ = p.process.Kill() } // it may have ended by itself

// Wait tells how the worker ended, and the start of what it printed on stderr. Call it once.
func (p *Process) Wait() (state *os.ProcessState, stderr string) {
	defer closeAll(p.Input, p.Output)
	state, _ = p.process.Wait() // a nil state prints as such
	return state, <-p.stderr
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
