// Bench times whole gate processes beside an empty Go program and beside peers,
// and checks every answer. scripts/bench.sh builds and runs it.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	gateBin  = flag.String("gate", "bin/gate", "gate's binary")
	emptyBin = flag.String("empty", "bin/empty", "an empty Go program")
	codexBin = flag.String("codex", "", "Codex's native binary; left out if empty")
	opaBin   = flag.String("opa", "", "OPA's binary; left out if empty")
	rounds   = flag.Int("rounds", 300, "the most runs of each command")
	only     = flag.String("only", "decisions,commands,large", "which parts to run")
	peak     = flag.Bool("peak", false, "run the arguments once, and print their peak memory in KiB")

	scratch string
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); *peak {
		printPeak(flag.Args())
		return
	}
	scratch = must(os.MkdirTemp("", "gate-bench"))
	*gateBin, *emptyBin = must(filepath.Abs(*gateBin)), must(filepath.Abs(*emptyBin))
	for part := range strings.SplitSeq(*only, ",") {
		run, ok := map[string]func(){"decisions": decisions, "commands": commands, "large": large}[part]
		if !ok {
			log.Fatalf("unknown part %q", part)
		}
		run()
	}
	check(os.RemoveAll(scratch))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// job is a command, and the answer that it must give each time.
type job struct {
	name   string
	home   string
	env    []string
	argv   []string
	stdin  string
	code   int
	says   string // in stdout or stderr
	before func(*job)

	times []time.Duration
}

// command returns the job's process, and the file that its output goes to.
// Files, unlike pipes, need no goroutine that would compete with it.
func (j *job) command(argv ...string) (*exec.Cmd, *os.File) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = filepath.Join(j.home, "proj"), append([]string{"HOME=" + j.home, "PATH=/usr/bin:/bin"}, j.env...)
	out := must(os.Create(scratch + "/out"))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = must(os.Open(write(scratch+"/in", j.stdin))), out, out
	return cmd, out
}

func (j *job) run(argv ...string) (took time.Duration, code int, said string) {
	if j.before != nil {
		j.before(j)
	}
	cmd, out := j.command(slices.Concat(argv, j.argv)...)
	start := time.Now()
	_ = cmd.Run() // the exit code is judged by the caller
	took = time.Since(start)
	check(out.Close())
	check(cmd.Stdin.(*os.File).Close())
	return took, cmd.ProcessState.ExitCode(), string(must(os.ReadFile(out.Name())))
}

func (j *job) once() {
	took, code, said := j.run()
	if code != j.code || !strings.Contains(said, j.says) {
		log.Fatalf("%s: exit %d and %.300q, want %d and %q", j.name, code, said, j.code, j.says)
	}
	j.times = append(j.times, took)
}

func (j *job) median() time.Duration {
	return slices.Sorted(slices.Values(j.times))[len(j.times)/2]
}

// memory is the job's peak in MiB. A child starts with its parent's peak, so a
// fresh, small parent measures it.
func (j *job) memory() float64 {
	_, _, said := j.run(must(os.Executable()), "-peak", "--")
	var kib float64
	must(fmt.Sscan(said, &kib))
	return kib / 1024
}

func printPeak(argv []string) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin = os.Stdin
	_ = cmd.Run() // its answer has been checked already
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		peak /= 1024
	}
	fmt.Println(peak)
}

// compare runs the jobs in turn, so that all meet the same noise, and prints
// each as a multiple of the first. A slow job drops out after a few seconds.
func compare(title string, jobs ...*job) {
	for _, j := range jobs {
		j.once()
		j.times = nil
	}
	for round := range *rounds {
		for _, j := range jobs {
			if round < 1 || time.Duration(round)*j.times[0] < 3*time.Second {
				j.once()
			}
		}
	}
	fmt.Printf("\n| %s | Median ms | Multiple | Peak MiB |\n|---|--:|--:|--:|\n", title)
	for _, j := range jobs {
		fmt.Printf("| %s | %.2f | %.2f | %.1f |\n", j.name, j.median().Seconds()*1000, float64(j.median())/float64(jobs[0].median()), j.memory())
	}
}

func write(path, text string) string {
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// newHome makes a HOME with a project in it, and a policy unless that is empty.
func newHome(policy string) string {
	home := must(os.MkdirTemp(scratch, "home"))
	write(home+"/proj/main.go", "package main\n")
	if policy != "" {
		write(home+"/.gate/policy.md", policy)
	}
	return home
}

func gate(name, home string, code int, says string, args ...string) *job {
	return &job{name: name, home: home, argv: append([]string{*gateBin}, args...), code: code, says: says}
}

func empty(home string) *job {
	return &job{name: "empty Go program", home: home, argv: []string{*emptyBin}}
}
