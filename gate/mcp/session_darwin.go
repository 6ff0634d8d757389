package mcp

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"
)

func look(pid int) (ancestor, error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ancestor{}, err
	}
	// Another process's stdin cannot be seen without cgo, so a wrapper is known by its name.
	wrappers := []string{"sh", "bash", "dash", "zsh", "timeout", "npm", "npx", "uv", "uvx"}
	return ancestor{
		parent:  int(info.Eproc.Ppid),
		birth:   fmt.Sprintln(pid, info.Proc.P_starttime.Sec, info.Proc.P_starttime.Usec),
		wrapper: slices.Contains(wrappers, unix.ByteSliceToString(info.Proc.P_comm[:])),
	}, nil
}
