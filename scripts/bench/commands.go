package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"
	"syscall"
	"time"

	policy "gate/gate"
	"gate/gate/engine"
)

// fill makes decisions in a home through the engine, as many checks would.
func fill(home string, records, pending int) *engine.Engine {
	e := engine.New(home+"/.gate", "")
	for i := range records {
		if i < pending {
			ask(e, fmt.Sprint("pending ", i))
		} else if a := decide(e, fmt.Sprintf("app%d.update", i%10*5), payment); a.Verdict != policy.Auto {
			log.Fatalf("%+v", a)
		}
	}
	return e
}

func decide(e *engine.Engine, kind, payload string) engine.Answer {
	call := engine.Call{Action: policy.Action{Kind: kind, Payload: policy.Bytes(payload)}, Place: engine.Here(), Via: engine.ViaCheck}
	return must(e.Check(context.Background(), call))
}

func ask(e *engine.Engine, payload string) (id string) { return decide(e, "mail.send", payload).ID }

var serial int

// fresh gives a job a last argument of its own each time that it runs.
func fresh(j *job, arg func(unique string) string) *job {
	j.argv = append(j.argv, "")
	j.before = func(j *job) {
		serial++
		j.argv[len(j.argv)-1] = arg(fmt.Sprint("fresh ", serial))
	}
	return j
}

func newAsk(name, home string) *job {
	return fresh(gate(name, home, 10, "request", "check", "mail.send"), func(unique string) string { return unique })
}

func with(j *job, stdin string) *job {
	j.stdin = stdin
	return j
}

func readers(home, other string) []*job {
	return []*job{
		gate("log", home, 0, "app0.update", "log"),
		gate("log -n 20", home, 0, "request", "log", "-n", "20"),
		gate("log --verify", home, 0, "ok: ", "log", "--verify"),
		gate("stats", home, 0, "Verdicts by row", "stats"),
		gate("diff", home, 0, "would change", "diff", other),
		gate("pending", home, 0, "mail.send", "pending"),
	}
}

// otherPolicy makes one of the ten logged kinds ask.
func otherPolicy(home string, rows int) string {
	return write(home+"/other.md", mixedRules(rows)+"| app5.update | ask | | |\n")
}

func commands() {
	for _, scale := range []int{1, 10} {
		rows, records, pending, kib := 50*scale, 10_000*scale, 20*scale, 4*scale
		home := newHome(mixedRules(rows))
		e, other := fill(home, records, pending), otherPolicy(home, rows)
		approved := func(unique string) string {
			id := ask(e, unique)
			must(e.Approve(id, engine.By{Who: "bench"}))
			return id
		}
		socket, stop := serve(home)
		remote := gate("check through the socket", home, 0, "auto", "check", "app0.update", payment)
		remote.env = []string{"GATE_SOCKET=" + socket}
		jobs := append([]*job{
			empty(home),
			with(gate(fmt.Sprintf("check, %d KiB of text", kib), home, 30, "never", "check", "app3.update"), strings.Repeat("Some words here.", 64*kib)+" Password"),
			remote,
			newAsk("check, a new request", home),
			gate("check, a pending request", home, 10, "request", "check", "mail.send", "pending 0"),
			fresh(gate("take ID", home, 0, "fresh", "take"), approved),
			fresh(gate("reject", home, 0, "rejected", "reject"), func(unique string) string { return ask(e, unique) }),
			gate("run", home, 0, "", "run", "app0.update", payment, "--", *emptyBin),
			gate("explain", home, 0, "fits", "explain", "app0.update", payment),
			gate("lint", home, 0, "ok", "lint"),
			with(gate("propose", home, 10, "request", "propose"), string(must(os.ReadFile(other)))),
			gate("skill", home, 0, "name: gate", "skill"),
			gate("help", home, 0, "check", "help"),
		}, readers(home, other)...)
		// The readers get a home that the other jobs do not grow.
		still := newHome(mixedRules(rows))
		ask(fill(still, records, pending), "last")
		for _, j := range jobs[len(jobs)-len(readers(home, other)):] {
			j.home = still
		}
		compare(fmt.Sprintf("%d rows, %d records, %d requests", rows, records, pending), jobs...)
		stop()
	}
}

func serve(home string) (socket string, stop func()) {
	socket = home + "/gate.sock"
	cmd, _ := (&job{home: home}).command(*gateBin, "serve", "--socket", socket)
	cmd.Stdout, cmd.Stderr = nil, nil
	check(cmd.Start())
	for range 500 {
		if _, err := os.Stat(socket); err != nil {
			time.Sleep(10 * time.Millisecond)
		}
	}
	return socket, func() {
		check(cmd.Process.Signal(syscall.SIGTERM))
		check(cmd.Wait())
	}
}

func large() {
	small, big := newHome(mixedRules(50)), newHome(mixedRules(50))
	fill(big, 1_000_000, 10_000)
	auto := func(name, home string) *job { return gate(name, home, 0, "auto", "check", "app0.update", payment) }
	compare("An auto", auto("in an empty home", small), auto("after 1,000,000 records and 10,000 requests", big))
	compare("A new request", newAsk("in an empty home", small), newAsk("after 1,000,000 records and 10,000 requests", big))
	compare("1,000,000 records, 10,000 requests", append([]*job{empty(big)}, readers(big, otherPolicy(big, 50))...)...)

	text := strings.Repeat("Some words here.", 64*20<<10)
	compare("Large input", empty(small),
		with(gate("20 MiB of text, a phrase at its end", small, 30, "never", "check", "app3.update"), text+" password"),
		with(gate("20 MiB of accented text", small, 30, "never", "check", "app3.update"), strings.Repeat("Déjà vu, été.", 1_230_000)+" password"),
		with(gate("20 MiB of small JSON values", small, 30, "never", "check", "app3.update"), "["+strings.Repeat(`{"a":1,"b":"c"},`, 1_300_000)+`"password"]`),
		with(gate("40 MiB, refused", small, 2, "larger than", "check", "app3.update"), text+text),
		with(gate("a 1 MiB command", small, 10, "ask", "check", "shell"), strings.Repeat("ls -l a && ", 95_000)+"ls"))
}
