package worker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"path"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/chartfit/chartfit/cmd/internal/worker/launch"
)

// server is the worker's end. It runs one job at a time.
type server struct {
	mutex   sync.Mutex
	replies *json.Encoder
	watch   watch
	// timed is the file that Timed was given.
	timed string
	// file is the last that Progress was told, and eachFile that of the request.
	file     atomic.Value
	eachFile bool
}

var serving *server

// ServeIfAsked never returns in a process that a Pool started. Call it first in main or TestMain.
func ServeIfAsked() {
	if !launch.IsWorker() {
		return
	}
	log.SetOutput(io.Discard)   // Helm logs its warnings
	signal.Ignore(os.Interrupt) // Ctrl-C is the parent's to handle
	serving = &server{replies: json.NewEncoder(os.Stdout)}
	os.Stdout = os.Stderr // a stray print must not break the protocol

	requests := make(chan request)
	go readRequests(requests)
	for job := range requests {
		serving.eachFile = job.EachFile
		serving.file.Store("")
		stopWatching := serving.watch.start(job.Limits, func(cause Cause) {
			serving.send(reply{Stopped: cause, StoppedAt: serving.file.Load().(string)})
			os.Exit(1)
		})
		result := perform(job)
		stopWatching()
		serving.send(result)
	}
}

// readRequests keeps reading during a job. However the parent ends, on any system, that closes the
// pipe and so ends the worker.
func readRequests(requests chan<- request) {
	decoder := json.NewDecoder(os.Stdin)
	for {
		var job request
		if decoder.Decode(&job) != nil {
			os.Exit(0)
		}
		requests <- job
	}
}

// Progress is for render.Options.Progress: it tells which file a load or render is at, and ""
// when that is over. Outside a worker it does nothing.
func Progress(file string) {
	if serving != nil {
		if file == "" {
			serving.watch.setRendering(false) // a chart that is rendered again to try a fix is no slower for it
		}
		file = cmp.Or(file, serving.timed)
		serving.watch.setRendering(file != "")
		// Each reply wakes the parent, which is too costly to do for every template unasked.
		if before := serving.file.Swap(file); serving.eachFile || (before == "") != (file == "") {
			serving.send(reply{File: &file})
		}
	}
}

// Timed puts what happens between renders under the time limit too, as work on file, until the call of end.
func Timed(file string) (end func()) {
	set := func(file string) {
		if serving != nil {
			serving.timed = file
			Progress("")
		}
	}
	set(file)
	return func() { set("") }
}

func (s *server) send(message reply) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.replies.Encode(message) != nil {
		os.Exit(1)
	}
}

func perform(job request) (result reply) {
	defer func() {
		if cause := recover(); cause != nil {
			result = reply{Stopped: Crashed, Error: fmt.Sprintf("a fault of chartfit in %s: %.200v", panicSite(), cause)}
		}
	}()
	handler, ok := handlers[job.Job]
	if !ok {
		return reply{Error: "the worker has no job called " + job.Job}
	}
	output, err := handler(job.Input)
	if err == nil {
		result.Output, err = json.Marshal(output)
	}
	if err != nil {
		skipped, _ := errors.AsType[*SkippedError](err)
		return reply{Error: err.Error(), Skipped: skipped}
	}
	return result
}

// panicSite names the line that panicked, which is all that a bug report needs of the stack.
func panicSite() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s (%s:%d)", path.Base(frame.Function), path.Base(frame.File), frame.Line)
		}
	}
}
