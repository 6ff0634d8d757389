package main

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"gate/gate"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gate": main, "detached": detached})
}

// detached runs a command with no controlling terminal, whatever the tests run under.
func detached() {
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = os.Stdin, os.Stdout, os.Stderr, &syscall.SysProcAttr{Setsid: true}
	_ = cmd.Run() // its state says how it ended
	os.Exit(cmd.ProcessState.ExitCode())
}

// TestScripts drives the real binary through each command.
func TestScripts(t *testing.T) { runScripts(t, "testdata/script", nil) }

// TestCases holds the verdicts that are the same wherever the policy lives.
func TestCases(t *testing.T) { runScripts(t, "testdata/cases", nil) }

// runScripts runs each script with HOME at $WORK, so that its .gate/policy.md
// is the policy, and in the directory $WORK/proj. more may add to that.
func runScripts(t *testing.T, dir string, more func(*testscript.Env) error) {
	repo, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:  dir,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "check": check, "owner": owner},
		Setup: func(env *testscript.Env) error {
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("REPO", repo)
			env.Cd = filepath.Join(env.WorkDir, "proj")
			if err := os.MkdirAll(env.Cd, 0o700); err != nil || more == nil {
				return err
			}
			return more(env)
		},
	})
}

var requestID = regexp.MustCompile(`(?:request |"id":")([2-9b-z]{6})\b`)

// exits CODE CMD… runs a command, wants an exit code, and keeps any request's id in $ID.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		ended, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = ended.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	if found := requestID.FindStringSubmatch(ts.ReadFile("stdout")); found != nil {
		ts.Setenv("ID", found[1])
	}
}

// check VERDICT ARGS… runs gate check, and wants the verdict in both its code and its one line.
func check(ts *testscript.TestScript, _ bool, args []string) {
	want, ok := gate.ParseTier(args[0])
	if !ok {
		ts.Fatalf("unknown verdict %q", args[0])
	}
	exits(ts, false, append([]string{strconv.Itoa(want.ExitCode()), "gate", "check"}, args[1:]...))
	if out := ts.ReadFile("stdout"); !strings.HasPrefix(out, args[0]+": ") || strings.Count(out, "\n") != 1 {
		ts.Fatalf("stdout is not one line that starts with %s", args[0])
	}
}

// owner TYPED ARGS… runs gate on a terminal where a word is typed. All that it
// showed there or printed becomes stdout. With ! it must fail.
func owner(ts *testscript.TestScript, fails bool, args []string) {
	cmd := exec.Command("gate", args[1:]...)
	cmd.Dir = ts.MkAbs(".")
	for _, name := range []string{"HOME", "PATH", "EDITOR", "GATE_HOME", "NO_COLOR", "TERM"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	tty, err := pty.Start(cmd)
	ts.Check(err)
	_, err = tty.WriteString(args[0] + "\n")
	ts.Check(err)
	shown, _ := io.ReadAll(tty) // the terminal's end is an error
	_, err = io.WriteString(ts.Stdout(), strings.ReplaceAll(string(shown), "\r\n", "\n"))
	ts.Check(errors.Join(err, tty.Close()))
	if err := cmd.Wait(); (err != nil) != fails {
		ts.Fatalf("gate %s: %v", args[1], err)
	}
}
