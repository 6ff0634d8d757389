package chat_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"gate/gate/chat"
	"gate/gate/cli"
)

// TestMain lets the test binary stand in for gate.
func TestMain(m *testing.M) {
	if os.Getenv("BE_GATE") != "" {
		os.Exit(cli.Main(os.Args[1:], nil))
	}
	os.Exit(m.Run())
}

func gateIn(home string, args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = []string{"BE_GATE=1", "HOME=" + home, "GATE_HOME=" + home, "GATE_SOCKET=s"}
	return cmd
}

// pair runs gate pair on a terminal, and returns all that it showed.
func pair(t *testing.T, tg *telegram, home, typedToken, answer string) (string, error) {
	cmd := gateIn(home, "pair", "--api", tg.URL)
	tty, err := pty.Start(cmd)
	must(t, err)
	defer func() { _ = tty.Close() }()
	shown, screen := "", bufio.NewReader(tty)
	for c, err := screen.ReadByte(); err == nil; c, err = screen.ReadByte() {
		switch shown += string(rune(c)); {
		case strings.HasSuffix(shown, "Token: "):
			_, err = fmt.Fprintln(tty, typedToken)
		case strings.HasSuffix(shown, "Waiting"):
			code := regexp.MustCompile(`code: (\w+)`).FindStringSubmatch(shown)[1]
			tg.say("/start", `"from":{"id":5},"chat":{"id":5,"type":"private"}`)
			tg.say(code, `"from":{"id":6},"chat":{"id":-6,"type":"group"}`)
			tg.say(code, `"from":{"id":8},"chat":{"id":8,"type":"private"},"forward_date":1`)
			tg.say("/start " + code)
		case strings.HasSuffix(shown, "Type yes: "):
			_, err = fmt.Fprintln(tty, answer)
		}
		must(t, err)
	}
	return shown, cmd.Wait()
}

func TestPairAndApproveThroughTheServer(t *testing.T) {
	t.Parallel()
	tg, home := newTelegram(t), t.TempDir()
	must(t, os.WriteFile(home+"/policy.md", []byte(policy), 0o600))
	shown, err := pair(t, tg, home, token, "yes")
	if err != nil || !strings.Contains(shown, "Ada (id 7000000001)") || strings.Contains(shown, secret) {
		t.Fatalf("%v:\n%s", err, shown)
	}
	tg.next("Paired")
	if info, err := os.Stat(chat.PairingFile(home)); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the pairing is not private: %v, %v", info, err)
	}

	server, agent := gateIn(home, "serve"), gateIn(t.TempDir(), "check", "--wait", "30s", "email.send", "hello")
	server.Dir, agent.Dir = home, home
	must(t, server.Start())
	defer func() { _ = server.Process.Kill() }()
	eventually(t, "the socket", func() bool { _, err := os.Stat(home + "/s"); return err == nil })
	must(t, agent.Start())
	tg.say("yes", replyTo(tg.next("hello")))
	must(t, agent.Wait())
	must(t, server.Process.Signal(syscall.SIGTERM))
	must(t, server.Wait())

	must(t, gateIn(home, "pair", "--remove").Run())
	if _, err := os.Stat(chat.PairingFile(home)); err == nil {
		t.Error("the token is still there")
	}
}

func TestPairingIsRefused(t *testing.T) {
	t.Parallel()
	tg, home := newTelegram(t), t.TempDir()
	for _, c := range []struct{ token, answer, want string }{
		{"hello", "yes", "not a bot's token"},
		{"1:" + secret, "yes", "the token is wrong"},
		{token, "no", "nothing has changed"},
	} {
		if shown, err := pair(t, tg, home, c.token, c.answer); err == nil || !strings.Contains(shown, c.want) || strings.Contains(shown, secret) {
			t.Errorf("want %q and no token, got %v:\n%s", c.want, err, shown)
		}
	}
	piped := gateIn(home, "pair", "--api", tg.URL)
	piped.Stdin, piped.SysProcAttr = strings.NewReader(token+"\nyes\n"), &syscall.SysProcAttr{Setsid: true}
	if out, err := piped.CombinedOutput(); err == nil || !strings.Contains(string(out), "terminal") {
		t.Errorf("with no terminal: %v, %s", err, out)
	}
	if _, err := os.Stat(chat.PairingFile(home)); err == nil {
		t.Error("a pairing was saved")
	}
}

func TestPairingThatOthersCanReadIsNotUsed(t *testing.T) {
	r := newRig(t)
	must(t, os.Chmod(chat.PairingFile(r.home), 0o644))
	if paired, err := (&chat.Desk{Home: r.home}).AddTelegram(); paired || err == nil {
		t.Errorf("got %v, %v", paired, err)
	}
}
