package mcp

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

func look(pid int) (ancestor, error) {
	dir := "/proc/" + strconv.Itoa(pid)
	stat, err := os.ReadFile(dir + "/stat")
	if err != nil {
		return ancestor{}, err
	}
	// The fields follow the program's name, which may hold spaces and brackets.
	const parentField, startField = 1, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startField {
		return ancestor{}, fmt.Errorf("%s/stat is too short", dir)
	}
	// The start time counts from boot.
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	a := ancestor{birth: fmt.Sprintln(pid, fields[startField], string(boot))}
	// A wrapper hands its own stdin down. The client is the one that holds the other end.
	ours, _ := os.Readlink("/proc/self/fd/0")
	theirs, _ := os.Readlink(dir + "/fd/0")
	a.wrapper = ours == theirs && (strings.HasPrefix(ours, "pipe:") || strings.HasPrefix(ours, "socket:"))
	a.parent, err = strconv.Atoi(fields[parentField])
	return a, err
}
