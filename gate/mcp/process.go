package mcp

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// grace is how long a server gets at each step of being stopped. A client
// allows gate about twice this between its own TERM and KILL.
const grace = time.Second

// process is a running MCP server. Reading it reads its stdout.
type process struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stdout *os.File
	exited chan struct{}
	err    error // how it ended, once exited is closed
}

func start(cmd *exec.Cmd) (*process, error) {
	// cmd.StdoutPipe would be closed at exit, with the last answers still unread.
	stdout, theirs, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer func() { _ = theirs.Close() }()
	if cmd.SysProcAttr == nil {
		// In a group of its own, a server is stopped along with a launcher such as npx.
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	}
	cmd.Stdout, cmd.WaitDelay = theirs, grace
	p := &process{cmd: cmd, stdout: stdout, exited: make(chan struct{})}
	if p.stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, stdout.Close())
	}
	go func() {
		if p.err = cmd.Wait(); errors.Is(p.err, exec.ErrWaitDelay) {
			p.err = nil
		}
		_ = stdout.SetReadDeadline(time.Now().Add(grace))
		close(p.exited)
	}()
	return p, nil
}

// ownFolders returns the directories that a server's arguments name, but for the one it starts in.
func ownFolders(cmd *exec.Cmd, home string) (folders []string) {
	dir, _ := filepath.Abs(cmd.Dir)
	start, _ := os.Stat(dir)
	for _, arg := range cmd.Args[1:] {
		if _, value, isOption := strings.Cut(arg, "="); isOption && arg[0] == '-' {
			arg = value
		}
		if below, atHome := strings.CutPrefix(arg, "~"); atHome {
			folders = append(folders, filepath.Join(home, below))
		} else if named, err := os.Stat(inside(dir, arg)); err == nil && named.IsDir() && !os.SameFile(start, named) {
			folders = append(folders, inside(dir, arg))
		}
	}
	return folders
}

// Read ends soon after the server does, even if a child of it keeps the pipe open.
func (p *process) Read(into []byte) (int, error) {
	select {
	case <-p.exited:
		_ = p.stdout.SetReadDeadline(time.Now().Add(grace))
	default:
	}
	return p.stdout.Read(into)
}

// stop closes the server's stdin, and ends it if it outlasts patience or ctx.
// It returns the server's own failure, if it ended by one.
func (p *process) stop(ctx context.Context, patience time.Duration) error {
	_ = p.stdin.Close()
	select {
	case <-p.exited:
		return p.err
	case <-ctx.Done():
	case <-time.After(patience):
	}
	p.signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	// A launcher may have gone and left the server itself behind.
	p.signal(syscall.SIGKILL)
	<-p.exited
	return nil
}

func (p *process) signal(s syscall.Signal) {
	if syscall.Kill(-p.cmd.Process.Pid, s) != nil {
		_ = p.cmd.Process.Signal(s) // it leads no group, or has ended
	}
}
