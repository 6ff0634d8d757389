package engine

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gate/gate"
	"gate/gate/store"
)

var kills = flag.Int("kills", 50, "how many times TestKills ends a process at a random moment")

// worker starts this test binary again, to do a job in a home.
func worker(home, job string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^TestWorker$")
	cmd.Env = append(os.Environ(), "WORKER_HOME="+home, "WORKER_JOB="+job)
	return cmd
}

// TestWorker is the other process of the tests here. It prints each thing that it is told has happened.
func TestWorker(t *testing.T) {
	home, job := os.Getenv("WORKER_HOME"), os.Getenv("WORKER_JOB")
	if home == "" {
		t.Skip("it runs only as a child of another test")
	}
	e := New(home, "")
	e.Store.LockWait = time.Minute
	say := func(line string) { fmt.Println(line) }
	if job == "race" {
		_, _ = os.Stdin.Read(make([]byte, 1)) // its end is the starting signal
		for _, kind := range []string{"once", "limited"} {
			if a, _ := e.Check(context.Background(), Call{Action: gate.Action{Kind: kind}, Place: Here()}); a.Verdict == gate.Auto {
				say("released " + kind)
			}
		}
		return
	}
	say("ready")
	for i := 0; ; i++ {
		cycle(e, fmt.Sprint(job, "-", i), say)
	}
}

// cycle asks for an action, approves it, and tries twice to spend that.
func cycle(e *Engine, name string, say func(string)) {
	call := Call{Action: gate.Action{Kind: "m", Payload: gate.Bytes(name)}, Place: Here()}
	asked, _ := e.Check(context.Background(), call)
	if _, err := e.Approve(asked.ID, me); err == nil {
		say("approved " + name)
	}
	for range 2 {
		if a, _ := e.Check(context.Background(), call); a.Verdict == gate.Auto {
			say("released " + name)
		}
	}
}

// audit holds what callers were told against the log, and against what can still be released.
func (r *rig) audit(told []string) {
	r.t.Helper()
	r.Store.Now, r.Store.BeforeWrite = time.Now, nil
	for _, line := range told {
		if name, ok := strings.CutPrefix(line, "approved "); ok {
			if a, _ := r.Check(context.Background(), r.call("m "+name)); a.Verdict == gate.Auto {
				told = append(told, "released "+name)
			}
		}
	}
	r.states()
	logged := map[string]int{}
	r.must(r.Records(nil, func(record *store.Record, _ []byte) error {
		if record.Event == store.Approve {
			logged["approved "+string(record.Action.Payload)]++
		} else if record.Verdict == "auto" {
			logged["released "+string(record.Action.Payload)]++
		}
		return nil
	}))
	seen := map[string]bool{}
	for _, line := range told {
		name := line[strings.IndexByte(line, ' ')+1:]
		if seen[line] || logged[line] != 1 || logged["approved "+name] != 1 || logged["released "+name] != 1 {
			r.t.Fatalf("%s: told twice: %t; logged %d approvals and %d releases", line, seen[line], logged["approved "+name], logged["released "+name])
		}
		seen[line] = true
	}
	_, err := r.Store.Verify(nil)
	r.must(err)
}

func TestKills(t *testing.T) {
	r, random := newRig(t, "m | ask | | 1000000/day | 5"), rand.New(rand.NewPCG(1, 2))
	var told []string
	for round := range *kills {
		cmd := worker(r.Store.Home, fmt.Sprint(round))
		out, err := cmd.StdoutPipe()
		r.must(err)
		r.must(cmd.Start())
		lines := bufio.NewScanner(out)
		lines.Scan()
		// Waiting for a few answers first spreads the moments over a cycle on any disk.
		for range random.IntN(3) {
			lines.Scan()
			told = append(told, lines.Text())
		}
		time.Sleep(time.Duration(random.IntN(5000)) * time.Microsecond)
		r.must(cmd.Process.Kill())
		for lines.Scan() {
			told = append(told, lines.Text())
		}
		_ = cmd.Wait() // it was killed
	}
	if len(told) < *kills/2 {
		t.Fatalf("only %d things happened", len(told))
	}
	r.audit(told)
}

func TestAFailedWriteAtEachStep(t *testing.T) {
	for _, lasting := range []bool{false, true} {
		for failAt, steps := 1, 1; steps >= failAt-1; failAt++ {
			r := newRig(t, "m | ask | | 9/day | 5")
			steps, r.Store.Now = 0, time.Now
			r.Store.BeforeWrite = func() error {
				if steps++; steps == failAt || lasting && steps > failAt {
					return syscall.ENOSPC
				}
				return nil
			}
			var told []string
			cycle(r.Engine, "x", func(line string) { told = append(told, line) })
			if r.audit(told); steps < failAt {
				if len(told) != 2 || steps < 20 {
					t.Fatalf("with no failure, %d steps told %q", steps, told)
				}
				break
			}
		}
	}
}

func TestRacingProcesses(t *testing.T) {
	r := newRig(t, "once | ask", "limited | auto | | 5/hour")
	r.Store.Now = time.Now
	r.yes("ask once")
	start, signal, err := os.Pipe()
	r.must(err)
	var racers sync.WaitGroup
	outputs := make([]strings.Builder, 32)
	for i := range outputs {
		cmd := worker(r.Store.Home, "race")
		cmd.Stdin, cmd.Stdout = start, &outputs[i]
		r.must(cmd.Start())
		racers.Go(func() {
			if err := cmd.Wait(); err != nil {
				t.Error(err)
			}
		})
	}
	r.must(signal.Close())
	racers.Wait()
	all := ""
	for i := range outputs {
		all += outputs[i].String()
	}
	if once, limited := strings.Count(all, "released once"), strings.Count(all, "released limited"); once != 1 || limited != 5 {
		t.Errorf("the approval was released %d times, and the limit %d", once, limited)
	}
	if report, err := r.Store.Verify(nil); err != nil || report.Records != 3+64 {
		t.Error(report, err)
	}
}
