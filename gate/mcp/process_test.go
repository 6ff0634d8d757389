package mcp

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func shell(script string) *exec.Cmd { return exec.Command("sh", "-c", script) }

// silence is a client that stays, and says nothing.
func silence(t *testing.T) io.Reader {
	in, other := io.Pipe()
	t.Cleanup(func() { must(t, other.Close()) })
	return in
}

func TestAServersLastWordsAndFailureAreKept(t *testing.T) {
	var out strings.Builder
	err := (&Proxy{Name: "s"}).Run(t.Context(), silence(t), &out, shell("printf bye; exit 3"))
	if ended, ok := errors.AsType[*exec.ExitError](err); !ok || ended.ExitCode() != 3 || out.String() != "bye\n" {
		t.Errorf("got %q and %v", out.String(), err)
	}
}

func TestAnswersStillArriveOnceTheClientHasSaidAll(t *testing.T) {
	var out strings.Builder
	p, _ := newProxy(t, rules)
	must(t, p.Run(t.Context(), strings.NewReader(wipe+"\n"+callLine(1, "read", "")), &out, shell("sort")))
	if _, echoed, _ := strings.Cut(out.String(), "\n"); echoed != callLine(1, "read", "")+"\n" {
		t.Errorf("got %q", out.String())
	}
}

func TestARelativePathIsDoubtForAServerWithItsOwnFolder(t *testing.T) {
	p, _ := newProxy(t, "| Kind | Tier | When |\n|-|-|-|\n| mcp.s.write | auto | path under . |\n")
	here, other := p.Call.Dir, t.TempDir()
	for _, c := range []struct{ arg, path, want string }{
		{"word", "a", "tools/call"},
		{here, "a", "tools/call"},
		{other, here + "/a", "tools/call"},
		{other, "a", "gate: ask"},
		{"--root=..", "a", "gate: ask"},
		{"~/notes", "a", "gate: ask"},
	} {
		var out strings.Builder
		server := exec.Command("sh", "-c", "cat", c.arg)
		server.Dir = here
		must(t, p.Run(t.Context(), strings.NewReader(callLine(1, "write", `,"arguments":{"path":"`+c.path+`"}`)), &out, server))
		if !strings.Contains(out.String(), c.want) {
			t.Errorf("%v: got %s", c, out.String())
		}
	}
}

func TestAServerThatCannotStartIsNamed(t *testing.T) {
	err := (&Proxy{Name: "mail"}).Run(t.Context(), silence(t), io.Discard, exec.Command(t.TempDir()+"/absent"))
	if !errors.Is(err, os.ErrNotExist) || !strings.Contains(err.Error(), "server mail") {
		t.Errorf("got %v", err)
	}
}

func TestAStubbornServerIsEndedWithItsChildren(t *testing.T) {
	for name, cancelled := range map[string]bool{"the client leaves": false, "gate is stopped": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// This pipe ends only when no process of the server's is left to hold it.
			alive, theirs, err := os.Pipe()
			must(t, err)
			server := shell(`trap "" TERM; sleep 3600 & echo up >&3; wait`)
			server.ExtraFiles = []*os.File{theirs}
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			in, client := io.Pipe()
			ended := make(chan error)
			go func() { ended <- (&Proxy{Name: "s"}).Run(ctx, in, io.Discard, server) }()
			_, err = bufio.NewReader(alive).ReadString('\n')
			if must(t, err); cancelled {
				cancel()
			}
			must(t, errors.Join(client.Close(), <-ended, theirs.Close()))
			_, err = io.ReadAll(alive)
			must(t, errors.Join(err, alive.Close()))
		})
	}
}

func TestProxiesUnderOneClientShareASession(t *testing.T) {
	session := func(script string) string {
		cmd := exec.Command("sh", "-c", script, os.Args[0])
		cmd.Env, cmd.Stdin = self("session").Env, strings.NewReader("")
		out, err := cmd.Output()
		must(t, err)
		return strings.TrimSpace(string(out))
	}
	own := session(`exec "$0"`)
	for _, wrapped := range []string{`exec "$0"`, `"$0"; true`, `sh -c '"$0"; true' "$0"; true`} {
		if got := session(wrapped); got != own || got == "" {
			t.Errorf("%s is in session %q, want %q", wrapped, got, own)
		}
	}
	// Where wrappers are known by name, a shell cannot play the client.
	if client := `echo | "$0"; true`; runtime.GOOS == "linux" {
		if one, other := session(client), session(client); one == own || one == other {
			t.Errorf("three clients have the sessions %s, %s and %s", own, one, other)
		}
	}
}

func TestARelativePathFromAServersOwnFolderCannotReachGatesHome(t *testing.T) {
	p, e := newProxy(t, rules)
	for path, want := range map[string]string{filepath.Base(e.Store.Home) + "/telegram.json": "gate: never", "other": "tools/call"} {
		var out strings.Builder
		in := strings.NewReader(callLine(1, "read", `,"arguments":{"path":"`+path+`"}`))
		must(t, p.Run(t.Context(), in, &out, exec.Command("sh", "-c", "cat", filepath.Dir(e.Store.Home))))
		if !strings.Contains(out.String(), want) {
			t.Errorf("%s: got %s, want %s", path, &out, want)
		}
	}
}
