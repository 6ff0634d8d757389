package server_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"gate/gate/cli"
)

// TestMain lets a copy of the test binary stand in for gate.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "gate" {
		os.Exit(cli.Main(os.Args[1:], nil))
	}
	os.Exit(m.Run())
}

// Ids that need no entry in any system file.
const (
	ownerUID    = 61001
	agentUID    = 61002
	strangerUID = 61003
	sharedGID   = 61010
)

const usersPolicy = `| Kind | Tier | Earn |
|---|---|---|
| note.write, mcp.mail.list | auto | |
| email.send | ask | 1 |
`

// The connector tells whether it has its credential, and never what that is.
const connectors = `{"mcpServers":{"mail":{"command":"/bin/sh","env":{"KEY":"hunter2"},"args":["-c",
"echo $KEY >&2; while read -r _; do echo \"{\\\"jsonrpc\\\":\\\"2.0\\\",\\\"id\\\":1,\\\"result\\\":{\\\"as\\\":\\\"$(id -u) ${#KEY}\\\"}}\"; done"]}}}`

type machine struct {
	*testing.T
	dir string
}

func (m machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func newMachine(t *testing.T) machine {
	m := machine{T: t}
	var err error
	m.dir, err = os.MkdirTemp("/tmp", "gate")
	m.must(err)
	t.Cleanup(func() { m.must(os.RemoveAll(m.dir)) })
	binary, err := os.ReadFile(os.Args[0])
	m.must(errors.Join(err, os.Chmod(m.dir, 0o755), os.WriteFile(m.dir+"/gate", binary, 0o755), os.Chmod(m.dir+"/gate", 0o755)))
	for name, uid := range map[string]int{"home": ownerUID, "run": ownerUID, "agent": agentUID} {
		m.must(errors.Join(os.Mkdir(m.dir+"/"+name, 0o700), os.Chown(m.dir+"/"+name, uid, uid)))
	}
	m.must(os.Chmod(m.dir+"/run", 0o755))
	botAPI := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(botAPI.Close)
	for name, content := range map[string]string{
		"policy.md": usersPolicy, "connectors.json": connectors,
		"telegram.json": `{"api":"` + botAPI.URL + `","token":"1:hunter2","owner":5}`,
	} {
		path := m.dir + "/home/" + name
		m.must(errors.Join(os.WriteFile(path, []byte(content), 0o600), os.Chown(path, ownerUID, ownerUID)))
	}
	return m
}

// as is a shell command of one user's. All but the stranger are in the socket's group.
func (m machine) as(uid uint32, script string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Dir, cmd.Env = m.dir, []string{"PATH=" + m.dir + ":/usr/bin:/bin", "HOME=" + m.dir + "/agent", "GATE_SOCKET=" + m.dir + "/run/s"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
	if uid != strangerUID {
		cmd.SysProcAttr.Credential.Groups = []uint32{sharedGID}
	}
	if uid == ownerUID {
		cmd.Env = append(cmd.Env, "GATE_HOME="+m.dir+"/home")
	}
	return cmd
}

// run runs a command on a terminal where yes is typed, and wants an exit code; -1 is any but 0.
func (m machine) run(uid uint32, want int, script string) string {
	m.Helper()
	cmd := m.as(uid, script)
	tty, err := pty.Start(cmd)
	m.must(err)
	_, _ = io.WriteString(tty, "yes\n") // it may have ended already
	shown, _ := io.ReadAll(tty)         // the terminal's end is an error
	_ = cmd.Wait()
	m.must(tty.Close())
	if code := cmd.ProcessState.ExitCode(); code != want && (want >= 0 || code == 0) || strings.Contains(string(shown), "hunter2") {
		m.Fatalf("%s: exit code %d, want %d and no secret:\n%s", script, code, want, shown)
	}
	return string(shown)
}

func (m machine) serve() *exec.Cmd {
	server := m.as(ownerUID, fmt.Sprint("exec gate serve --group ", sharedGID))
	stderr, err := server.StderrPipe()
	m.must(errors.Join(err, server.Start()))
	m.Cleanup(func() { _ = server.Process.Kill() })
	if line, _ := bufio.NewReader(stderr).ReadString('\n'); !strings.Contains(line, "serving on") {
		m.Fatalf("the server said %q", line)
	}
	return server
}

func TestTwoUsers(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can act as two users")
	}
	m := newMachine(t)
	server := m.serve()
	m.run(agentUID, 0, "gate check note.write x")
	m.run(strangerUID, 10, "gate check note.write x")
	requestID := regexp.MustCompile(`request (\w+)`)
	earning := requestID.FindStringSubmatch(m.run(agentUID, 10, "gate check email.send one"))[1]
	m.run(ownerUID, 0, "gate approve "+earning)
	m.run(agentUID, 0, "gate check email.send one")
	id := requestID.FindStringSubmatch(m.run(agentUID, 10, "gate check email.send two"))[1]

	listed := m.run(agentUID, 0, `echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list"}}' | gate mcp mail`)
	if want := fmt.Sprint(ownerUID, " 7"); !strings.Contains(listed, want) {
		t.Errorf("the connector did not run as the owner, with its key: %s", listed)
	}
	for _, script := range []string{
		"echo '| email.send | auto | |' >> home/policy.md", "mv home stolen", ": > home/log.jsonl", "rm -r home/state", "rm -f run/s",
		"cat home/telegram.json", "cat home/connectors.json", "cat home/log.jsonl", fmt.Sprint("kill ", server.Process.Pid),
		"gate approve " + id, "GATE_HOME=home gate approve " + id, "gate grant email.send", "GATE_HOME=home gate grant email.send",
		"GATE_HOME=home gate pair --remove", "gate serve",
		`printf '|Kind|Tier|\n|-|-|\n|email.send|auto|\n' > agent/mine.md; gate check --policy agent/mine.md email.send two`,
		"gate propose < agent/mine.md",
	} {
		m.run(agentUID, -1, script)
	}
	m.run(agentUID, 10, "gate check email.send two")
	m.run(ownerUID, 0, "gate log --verify && gate grant email.send")

	// A dead server leaves its socket, and the agent has a home of its own that says auto.
	m.must(server.Process.Kill())
	_ = server.Wait()
	m.run(agentUID, 10, "mkdir -p agent/.gate; cp agent/mine.md agent/.gate/policy.md; gate check email.send two")
	server = m.serve()
	m.run(agentUID, 0, "gate check email.send two")
	m.must(errors.Join(server.Process.Signal(syscall.SIGTERM), server.Wait()))
	m.run(agentUID, 10, "gate check note.write x")
}
