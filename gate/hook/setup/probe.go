package setup

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"gate/gate/hook"
)

// limited returns a command that is ended, with all that it started, when ctx is.
func limited(ctx context.Context, words ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// canary runs the hook's command as the runtime would, on a call that is always refused.
func (e *exam) canary() {
	ctx, cancel := context.WithTimeout(context.Background(), hook.Deadline+2*time.Second)
	defer cancel()
	words := []string{"/bin/sh", "-c", e.own.commandLine()}
	if e.noShell {
		words = firstWords(e.own.commandLine())
	}
	var stderr bytes.Buffer
	cmd := limited(ctx, words...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(e.Canary()), &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		e.add(Failure, e.again(), "the hook gave no answer to the canary: %v", cmp.Or(ctx.Err(), err))
	} else if err := hook.CheckCanary(hook.Reply{Code: cmd.ProcessState.ExitCode(), Stderr: stderr.String()}); err != nil {
		e.add(Failure, "", "%v", err)
	} else {
		e.add(OK, "", "the hook's command refuses the canary")
	}
}

// binary finds a hook that runs a gate other than this one.
func (e *exam) binary() {
	path, err := exec.LookPath(e.command.Binary)
	if err != nil {
		e.add(Failure, e.again(), "the hook is stale: its binary %s is missing, or cannot be run", e.command.Binary)
		return
	}
	e.command.Binary = path
	own, _ := os.Executable()
	mine, _ := os.ReadFile(own)
	if theirs, _ := os.ReadFile(path); !bytes.Equal(mine, theirs) {
		e.add(Failure, e.again(), "the hook is stale: it runs %s, which is not the same program as %s", path, own)
	}
}

// exposure finds what the agent could change by running code of its own, if it has this user's rights.
func (e *exam) exposure(source Source) {
	paths, hint := []string{e.Settings(), e.command.Binary}, "only files that another user owns are out of its reach"
	if cmp.Or(e.command.Socket, source.Socket) == "" {
		home := cmp.Or(e.command.Home, source.Home, filepath.Join(os.Getenv("HOME"), ".gate"))
		paths, hint = append(paths, cmp.Or(e.command.Policy, source.Policy, filepath.Join(home, "policy.md")), home), hint+"; see gate help serve"
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode()&0o002 != 0 {
			e.add(Failure, "chmod o-w "+shellQuote(path), "anyone on this machine could tamper with %s: it is world-writable", path)
		}
	}
	if paths = slices.DeleteFunc(paths, func(path string) bool { return !changeable(path) }); len(paths) > 0 {
		e.add(Warning, hint, "an agent that runs arbitrary code as this user could tamper with these, which it can write or replace:\n%s", strings.Join(paths, "\n"))
	}
}

// changeable reports whether this user may write a file, or a directory that leads to it.
func changeable(path string) bool {
	const write = 2
	real, _ := filepath.EvalSymlinks(path)
	for _, at := range []string{path, real} {
		for ; filepath.IsAbs(at) && at != "/"; at = filepath.Dir(at) {
			info, err := os.Stat(at)
			if err != nil {
				continue
			}
			// An owner can change a mode, and a sticky directory guards what others own.
			stat, _ := info.Sys().(*syscall.Stat_t)
			if int(stat.Uid) == os.Getuid() || info.Mode()&os.ModeSticky == 0 && syscall.Access(at, write) == nil {
				return true
			}
		}
	}
	return false
}
