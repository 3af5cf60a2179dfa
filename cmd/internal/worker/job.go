// Package worker runs jobs in pooled copies of this program, because a chart can hang or kill the
// process that renders it.
package worker

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
)

// Job is a function that runs in a worker. Its input and output travel as JSON.
type Job[In, Out any] struct{ name string }

var handlers = map[string]func(json.RawMessage) (any, error){}

// Define makes a job. Call it to initialise a package variable, so that workers know the job too.
func Define[In, Out any](name string, run func(In) (Out, error)) Job[In, Out] {
	handlers[name] = func(data json.RawMessage) (any, error) {
		var input In
		if err := json.Unmarshal(data, &input); err != nil {
			return nil, fmt.Errorf("decoding the input of %s: %w", name, err)
		}
		return run(input)
	}
	return Job[In, Out]{name}
}

// Run waits for a free worker and runs the job there. The error is a *StoppedError if the worker
// did not survive. Of an error that the job returns, only the text arrives.
// With a nil pool the job runs in this process, under no limits, which is for tests.
func (j Job[In, Out]) Run(ctx context.Context, pool *Pool, input In) (Out, error) {
	var output Out
	data, err := json.Marshal(input)
	if err != nil {
		return output, fmt.Errorf("encoding the input of %s: %w", j.name, err)
	}
	releaseAfter(data)
	if data, err = pool.run(ctx, request{Job: j.name, Input: data}); err != nil {
		return output, err
	}
	if err := json.Unmarshal(data, &output); err != nil {
		return output, fmt.Errorf("decoding the result of %s: %w", j.name, err)
	}
	return output, nil
}

// releaseAfter gives back the memory that encoding a large input took, so that it does not add to the worker's.
func releaseAfter(input []byte) {
	if len(input) > 4<<20 {
		runtime.GC() // the encoder's pooled buffer outlives one collection
		debug.FreeOSMemory()
	}
}

// SkippedError says that a job's input cannot be checked, which is no fault. Unlike other errors, it keeps its type on the way to the parent.
type SkippedError struct {
	Reason string
	// Gist, if set, is what the reasons of its kind have in common.
	Gist string
}

func (e *SkippedError) Error() string { return e.Reason }

// err is the error that the job returned.
func (r reply) err() error {
	if r.Skipped != nil {
		return r.Skipped
	}
	return errors.New(r.Error)
}

type request struct {
	Job    string
	Input  json.RawMessage
	Limits Limits
	// EachFile asks for a reply at each file of a render, and not only at its first.
	EachFile bool
}

// reply is one message from a worker. Every kind but File ends the job.
type reply struct {
	File    *string         `json:",omitempty"`
	Output  json.RawMessage `json:",omitempty"`
	Error   string          `json:",omitempty"`
	Skipped *SkippedError   `json:",omitempty"`
	Stopped Cause           `json:",omitempty"`
	// StoppedAt is the file that the worker was at.
	StoppedAt string `json:",omitempty"`
}
