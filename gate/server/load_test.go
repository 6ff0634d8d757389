package server

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"gate/gate"
)

const clients = 200

// load makes some decisions, each on a connection of its own, from many clients at once.
func (r *rig) load(decisions int) {
	var running sync.WaitGroup
	var made atomic.Int64
	call := callOf("note.write", `{"title":"Lunch","body":"Book a table for four."}`)
	for range clients {
		running.Go(func() {
			for made.Add(1) <= int64(decisions) {
				if answer, err := r.Check(context.Background(), call); err != nil || answer.Verdict != gate.Auto {
					r.t.Errorf("got %+v, %v", answer, err)
					return
				}
			}
		})
	}
	running.Wait()
}

func liveMiB() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc+m.StackInuse) / (1 << 20)
}

// BenchmarkClients fails if a decision is not logged, or if memory grows after
// the first tenth. The clients share the process, and so the cores, with the server.
func BenchmarkClients(b *testing.B) {
	r := serve(b)
	r.load(1)
	before := r.records()
	b.ResetTimer()
	r.load(b.N / 10)
	early := liveMiB()
	r.load(b.N - b.N/10)
	b.StopTimer()
	late := liveMiB()
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "decisions/s")
	b.ReportMetric(early, "MiB-early")
	b.ReportMetric(late, "MiB-late")
	if logged := r.records() - before; logged != int64(b.N) {
		b.Errorf("%d records for %d decisions", logged, b.N)
	}
	if b.N >= 100_000 && late > early+4 {
		b.Errorf("memory grew from %.1f to %.1f MiB", early, late)
	}
}
