package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	ServeIfAsked()
	if address := os.Getenv("BE_A_PARENT"); address != "" {
		_, _ = holdJob.Run(context.Background(), NewPool(1, DefaultLimits()), address)
		return
	}
	os.Exit(m.Run())
}

var kept [][]byte

func recurse(depth int) int { return recurse(depth+1) + 1 } //nolint:staticcheck // it is meant to overflow

func spin() {
	for {
		_ = time.Now()
	}
}

var testJob = Define("test", func(behaviour string) (string, error) {
	Progress("chart/values.yaml")
	Progress("chart/" + behaviour)
	defer Progress("")
	switch behaviour {
	case "spin":
		spin()
	case "sleep":
		time.Sleep(time.Hour)
	case "spin after a render":
		defer Timed("chart/Chart.yaml")()
		Progress("")
		spin()
	case "spin between renders":
		Progress("")
		spin()
	case "grow":
		for {
			kept = append(kept, []byte(strings.Repeat("x", 1<<20)))
		}
	case "allocate at once":
		kept = append(kept, []byte(strings.Repeat("x", 4<<30)))
	case "make garbage":
		for range 2000 {
			kept = [][]byte{make([]byte, 1<<20)}
		}
	case "recurse":
		os.Exit(recurse(0))
	case "panic":
		_ = kept[len(kept)]
	case "exit":
		os.Exit(3)
	case "fail":
		return "", errors.New("no such values file")
	case "print":
		log.Print("noise")
		fmt.Println("noise")
	case "environment":
		return strings.Join(os.Environ(), " "), nil
	}
	return fmt.Sprint(os.Getpid()), nil
})

func newTestPool(t *testing.T, limit time.Duration) *Pool {
	pool := NewPool(1, Limits{Time: limit, Memory: 128 << 20})
	t.Cleanup(pool.Close)
	return pool
}

func TestARunawayIsStoppedAndThePoolGoesOn(t *testing.T) {
	for _, test := range []struct {
		behaviour string
		limit     time.Duration
		cause     Cause
		file      string
	}{
		{"spin", 100 * time.Millisecond, OutOfTime, "chart/spin"},
		{"sleep", 100 * time.Millisecond, OutOfTime, "chart/sleep"},
		{"spin after a render", 100 * time.Millisecond, OutOfTime, "chart/Chart.yaml"},
		{"spin between renders", 25 * time.Millisecond, OutOfJobTime, ""},
		{"grow", time.Minute, OutOfMemory, "chart/grow"},
		{"allocate at once", time.Minute, OutOfMemory, "chart/allocate at once"},
		{"recurse", time.Minute, OutOfStack, "chart/recurse"},
		{"exit", time.Minute, Crashed, "chart/exit"},
	} {
		t.Run(test.behaviour, func(t *testing.T) {
			pool := newTestPool(t, test.limit)
			_, err := testJob.Run(t.Context(), pool, test.behaviour)
			stopped, ok := errors.AsType[*StoppedError](err)
			if !ok || stopped.Cause != test.cause || stopped.File != test.file || strings.Contains(err.Error(), "goroutine") {
				t.Errorf("got %#v, want %s at %q", err, test.cause, test.file)
			}
			pool.limits.Time = time.Minute
			if _, err := testJob.Run(t.Context(), pool, "work"); err != nil {
				t.Errorf("the next job: %v", err)
			}
		})
	}
}

func TestAWorkerIsReusedAfterErrorsNoiseAndGarbage(t *testing.T) {
	pool := newTestPool(t, time.Minute)
	first, err := testJob.Run(t.Context(), pool, "print")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := testJob.Run(t.Context(), pool, "fail"); fmt.Sprint(err) != "no such values file" {
		t.Errorf("got the error %v", err)
	}
	if second, err := testJob.Run(t.Context(), pool, "make garbage"); err != nil || second != first {
		t.Errorf("process %s, then %s: %v", first, second, err)
	}
}

func TestAPanicNamesItsLine(t *testing.T) {
	_, err := testJob.Run(t.Context(), newTestPool(t, time.Minute), "panic")
	if stopped, ok := errors.AsType[*StoppedError](err); !ok || !strings.Contains(stopped.Detail, "worker_test.go:") {
		t.Errorf("got %v", err)
	}
}

func TestWorkersSeeNoCredentials(t *testing.T) {
	t.Setenv("DEPLOY_TOKEN", "made-up")
	environment, err := testJob.Run(t.Context(), newTestPool(t, time.Minute), "environment")
	if err != nil || strings.Contains(environment, "made-up") {
		t.Errorf("got %q, %v", environment, err)
	}
}

func TestCancellingEndsTheJob(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(50*time.Millisecond, cancel)
	if _, err := testJob.Run(ctx, newTestPool(t, time.Hour), "spin"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// holdJob holds a connection open for as long as its process lives.
var holdJob = Define("hold", func(address string) (string, error) {
	connection, err := net.Dial("tcp", address)
	if err != nil {
		return "", err
	}
	defer connection.Close()
	spin()
	return "", nil
})

func TestNoWorkerOutlivesAKilledParent(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), "BE_A_PARENT="+listener.Addr().String())
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	connection, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	_ = parent.Process.Kill()
	_ = parent.Wait()
	_ = connection.SetDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(connection); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the worker still runs")
	}
}

// Closing the pipe is what ends a worker on systems that have no signal for a parent's death.
func TestAClosedPipeEndsABusyWorker(t *testing.T) {
	worker, err := start()
	if err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, worker.Kill).Stop()
	job := request{Job: "test", Input: []byte(`"spin"`), Limits: Limits{Time: time.Hour, Memory: 1 << 30}}
	_, _ = worker.exchange(job, func(string) { _ = worker.Input.Close() })
	if state, stderr := worker.Wait(); !state.Success() {
		t.Errorf("the worker did not end by itself: %s: %s", state, stderr)
	}
}
