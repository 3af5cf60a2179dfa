package worker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/chartfit/chartfit/cmd/internal/worker/launch"
)

// process is the parent's end of a worker.
type process struct {
	*launch.Process
	replies *json.Decoder
	stopped bool
}

func start() (*process, error) {
	started, err := launch.Start()
	if err != nil {
		return nil, fmt.Errorf("cannot start a worker: %w", err)
	}
	return &process{Process: started, replies: json.NewDecoder(started.Output)}, nil
}

func (p *process) stop() (state *os.ProcessState, stderr string) {
	p.stopped = true
	p.Kill()
	return p.Wait()
}

// run sends one job and waits for its end. The worker watches its own limits; the timers here are
// for one that no longer can.
func (p *process) run(ctx context.Context, job request) (json.RawMessage, error) {
	limited, expire := context.WithCancelCause(ctx)
	defer expire(nil)
	timer := func(cause Cause, factor int64) *time.Timer {
		return time.AfterFunc(time.Duration(factor)*job.Limits.Time, func() { expire(&StoppedError{Cause: cause}) })
	}
	defer timer(OutOfJobTime, jobTimeFactor).Stop()
	renderTimer := timer(OutOfTime, busyTimeFactor+1)
	renderTimer.Stop()
	defer renderTimer.Stop()

	cancelKill := context.AfterFunc(limited, p.Kill)
	file := ""
	last, err := p.exchange(job, func(next string) {
		if next == "" {
			renderTimer.Stop()
		} else if file == "" {
			renderTimer.Reset((busyTimeFactor + 1) * job.Limits.Time)
		}
		file = next
	})
	if cancelKill() && err == nil && last.Stopped == "" {
		if last.Error != "" {
			return nil, last.err()
		}
		return last.Output, nil
	}

	state, stderr := p.stop()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	stopped := &StoppedError{Cause: last.Stopped, Limits: job.Limits, File: cmp.Or(last.StoppedAt, file), Detail: last.Error}
	if expired, ok := errors.AsType[*StoppedError](context.Cause(limited)); ok {
		stopped.Cause = expired.Cause
	} else if stopped.Cause == "" {
		stopped.Cause, stopped.Detail = crashCause(state, stderr)
		stopped.isSudden = true
	}
	return nil, stopped
}

func (p *process) exchange(job request, progress func(file string)) (reply, error) {
	if err := json.NewEncoder(p.Input).Encode(job); err != nil {
		return reply{}, err
	}
	releaseAfter(job.Input)
	for {
		var next reply
		if err := p.replies.Decode(&next); err != nil || next.File == nil {
			return next, err
		}
		progress(*next.File)
	}
}

// crashCause reads what the Go runtime printed as the worker died.
func crashCause(state *os.ProcessState, printed string) (Cause, string) {
	switch {
	case strings.Contains(printed, "stack exceeds"):
		return OutOfStack, ""
	case strings.Contains(printed, "out of memory"), strings.Contains(printed, "cannot allocate memory"):
		return OutOfMemory, ""
	case printed == "":
		return Crashed, state.String()
	}
	first, _, _ := strings.Cut(printed, "\n")
	return Crashed, first
}
