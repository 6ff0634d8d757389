package main

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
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

// TestCasesThroughServer wants the same of a server for each script's home.
func TestCasesThroughServer(t *testing.T) {
	runScripts(t, "testdata/cases", func(env *testscript.Env) error {
		// A script's own directory may be too deep for a socket's address.
		dir, err := os.MkdirTemp("/tmp", "gate")
		if err != nil {
			return err
		}
		env.Defer(func() { _ = os.RemoveAll(dir) })
		env.Setenv("GATE_SOCKET", dir+"/s")
		server := exec.Command("gate", "serve")
		server.Dir, server.Env = dir, env.Vars
		stderr, err := server.StderrPipe()
		if err := errors.Join(err, server.Start()); err != nil {
			return err
		}
		env.Defer(func() { _ = server.Process.Kill(); _ = server.Wait() })
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			if strings.Contains(lines.Text(), "serving on") {
				return nil
			}
		}
		return errors.New("the server did not start")
	})
}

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

// layers orders the packages. One may import only those in a later layer, its own
// sub-packages, and, for the server, the proxy that its connectors run behind.
var layers = [][]string{
	{"."}, {"gate/cli"}, {"gate/server"}, {"gate/hook", "gate/mcp", "gate/chat"}, {"gate/engine"}, {"gate/store"}, {"gate"},
	{"table", "gate/shell", "exitcode"},
}

func layerOf(dir string) (layer int, name string) {
	for ; dir != "."; dir = path.Dir(dir) {
		if i := slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, dir) }); i >= 0 {
			return i, dir
		}
	}
	return 0, dir
}

func TestImportsPointRight(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".", "./gate/...", "./table", "./exitcode").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		imports := strings.Fields(line)
		dir := path.Clean("./" + strings.TrimPrefix(imports[0], "gate"))
		layer, name := layerOf(dir)
		if name == "gate" && dir != "gate" {
			t.Errorf("%s is in no layer", dir)
		}
		for _, imported := range imports[1:] {
			if inner, ours := strings.CutPrefix(imported, "gate/"); ours {
				if its, owner := layerOf(inner); its <= layer && owner != name {
					t.Errorf("%s imports %s", dir, inner)
				}
			} else if root, _, _ := strings.Cut(imported, "/"); layer >= len(layers)-2 && (root == "os" || root == "syscall" || root == "net" && imported != "net/url") {
				t.Errorf("%s must stay pure, but imports %s", dir, imported)
			}
		}
	}
}

var (
	fenced  = regexp.MustCompile("(?ms)^```(markdown|console|sh)\n(.*?)^```$")
	gateUse = regexp.MustCompile(`(?m)(?:^|[ /(])gate ([a-z]+)((?: [^|;&\n#]*)?)`)
	link    = regexp.MustCompile(`\]\(([^):#]+)[^):]*\)`)
)

// TestDocs runs the examples of each page in order, in a HOME of its own, and follows its links.
func TestDocs(t *testing.T) {
	pages, _ := filepath.Glob("docs/*.md") // the pattern is well formed
	for _, page := range append(pages, "README.md") {
		t.Run(page, func(t *testing.T) {
			text, err := os.ReadFile(page)
			if err != nil {
				t.Fatal(err)
			}
			for _, found := range link.FindAllStringSubmatch(string(text), -1) {
				if _, err := os.Stat(filepath.Join(filepath.Dir(page), found[1])); err != nil {
					t.Error(err)
				}
			}
			script, want := docScript(string(text), page == "README.md")
			cmd := exec.Command("bash", "-c", script)
			cmd.Dir = t.TempDir()
			cmd.Env = []string{"HOME=" + cmd.Dir, "PATH=" + os.Getenv("PATH")}
			got, _ := cmd.CombinedOutput() // a verdict is an exit code, so only the output is judged
			pattern := strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*")
			if !regexp.MustCompile(`\A` + pattern + `\z`).Match(got) {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		})
	}
}

// docScript turns a page's examples into a script and what it should print. On
// a page that runs gate init, a policy is linted but not put in place.
func docScript(page string, inits bool) (script, want string) {
	for _, block := range fenced.FindAllStringSubmatch(page, -1) {
		switch block[1] {
		case "markdown":
			script += "cat >example.md <<'END'\n" + block[2] + "END\ngate lint example.md >said || cat said\n"
			if !inits {
				script += "mkdir -p .gate && cp example.md .gate/policy.md\n"
			}
		case "sh":
			for _, use := range gateUse.FindAllStringSubmatch(block[2], -1) {
				if strings.HasPrefix(use[2], " gate") || use[1] == "gate" {
					continue // a user or group by that name
				}
				script += "gate help " + use[1] + " >said\n"
				own, _, _ := strings.Cut(use[2], " -- ")
				for _, flag := range regexp.MustCompile(` --[a-z-]+`).FindAllString(own, -1) {
					script += "grep -q -e '" + flag + "' said || echo " + use[1] + " has no" + flag + "\n"
				}
			}
		default:
			for line := range strings.Lines(block[2]) {
				if command, ok := strings.CutPrefix(line, "$ "); ok {
					script += command
				} else {
					want += line
				}
			}
		}
	}
	return script, want
}
