package worker

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
)

// Pool starts workers as they are needed and reuses them.
type Pool struct {
	limits Limits
	slots  chan struct{}

	mutex sync.Mutex
	idle  []*process
}

// NewPool returns a pool that runs at most size jobs at once.
func NewPool(size int, limits Limits) *Pool {
	return &Pool{limits: limits, slots: make(chan struct{}, size)}
}

// Size is the number of jobs that can run at once.
func (p *Pool) Size() int {
	if p == nil {
		return 1
	}
	return cap(p.slots)
}

// Close ends the idle workers. Jobs that still run end with their context.
func (p *Pool) Close() {
	if p == nil {
		return
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, worker := range p.idle {
		worker.stop()
	}
	p.idle = nil
}

func (p *Pool) run(ctx context.Context, job request) (json.RawMessage, error) {
	if p == nil {
		result := perform(job)
		if result.Error != "" {
			return nil, result.err()
		}
		return result.Output, nil
	}
	job.Limits = p.limits
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	output, err := p.runOnce(ctx, job)
	// A worker that dies cannot say where it was. Jobs change nothing, so a second one can find that out.
	if stopped, ok := errors.AsType[*StoppedError](err); ok && stopped.isSudden {
		job.EachFile = true
		return p.runOnce(ctx, job)
	}
	return output, err
}

func (p *Pool) runOnce(ctx context.Context, job request) (json.RawMessage, error) {
	worker, err := p.take()
	if err != nil {
		return nil, err
	}
	output, err := worker.run(ctx, job)
	if !worker.stopped {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.idle = append(p.idle, worker)
	}
	return output, err
}

func (p *Pool) take() (*process, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if len(p.idle) == 0 {
		return start()
	}
	worker := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return worker, nil
}

// Wider returns a pool of one worker whose limits are higher by more.
func (p *Pool) Wider(more Limits) *Pool {
	if p == nil {
		return nil
	}
	return NewPool(1, Limits{Time: p.limits.Time + more.Time, Memory: p.limits.Memory + more.Memory})
}
