package setup

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/pflag"

	"gate/gate"
	"gate/gate/engine"
	"gate/gate/shell"
)

// Command is how a runtime starts the hook. Its paths are absolute.
type Command struct {
	Binary string
	Source
	Domain, Agent, Session string
	Unattended             bool
	Wait                   time.Duration
}

// Source is where answers come from. Each field is empty unless it was chosen.
type Source struct{ Home, Policy, Socket string }

// fallback ends a command line so that any failure blocks, a crash or a missing binary too.
const fallback = ` || { echo "gate refused this. If it gave no reason, it could not run: the owner should run gate doctor." >&2; exit 2; }`

func (c Command) check() error {
	for _, text := range []string{c.Binary, c.Home, c.Policy, c.Socket, c.Domain, c.Agent, c.Session} {
		if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return fmt.Errorf("%s cannot be written into settings: it is not plain text", gate.Brief(text, 200))
		}
	}
	return nil
}

func (t *Target) commandLine(c Command) string {
	var words []string
	set := func(name, value string) {
		if value != "" {
			words = append(words, name+"="+shellQuote(value))
		}
	}
	set("GATE_HOME", c.Home)
	set("GATE_SOCKET", c.Socket)
	words = append(words, shellQuote(c.Binary), "hook", t.Name)
	set("--policy", c.Policy)
	set("--domain", c.Domain)
	set("--agent", c.Agent)
	set("--session", c.Session)
	if c.Wait > 0 {
		set("--wait", c.Wait.String())
	}
	if c.Unattended {
		words = append(words, "--unattended")
	}
	line := strings.Join(words, " ") + fallback
	if t.noShell {
		return "/bin/sh -c " + shellQuote(line)
	}
	return line
}

// shellQuote also parts each $ from what follows it, since runtimes fill in
// $NAME in their settings with no regard for quotes.
func shellQuote(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-", r)
	}) {
		return text
	}
	return "'" + strings.NewReplacer("'", `'\''`, "$", "$''").Replace(text) + "'"
}

// firstWords returns the words of a line's first command, its assignments included.
func firstWords(line string) (words []string) {
	here := engine.Here()
	parts, _ := shell.Split("true "+line, shell.Env{Dir: "/", Home: here.Home, Files: here.Files})
	for _, part := range parts {
		if part.Op == shell.Run && len(part.Words) > 0 && part.Words[0].Text == "true" {
			for _, word := range part.Words[1:] {
				words = append(words, word.Text)
			}
			break
		}
	}
	return words
}

// readCommand reads a hook's command line, and reports whether it is gate's.
// guarded says whether it ends in a way that blocks on any failure.
func (t *Target) readCommand(line string) (c Command, guarded, ours bool) {
	words, viaShell := firstWords(line), !t.noShell
	if len(words) == 3 && filepath.Base(words[0]) == "sh" && words[1] == "-c" {
		line, viaShell = words[2], true
		words = firstWords(line)
	}
	for ; len(words) > 0; words = words[1:] {
		name, value, assigns := strings.Cut(words[0], "=")
		if filepath.Base(words[0]) != "env" && (!assigns || strings.Contains(name, "/")) {
			break
		}
		switch name {
		case "GATE_HOME":
			c.Home = value
		case "GATE_SOCKET":
			c.Socket = value
		}
	}
	if len(words) < 3 || words[1] != "hook" || words[2] != t.Name {
		return c, false, false
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.ParseErrorsAllowlist.UnknownFlags, flags.Usage = true, func() {}
	flags.StringVar(&c.Policy, "policy", "", "")
	flags.DurationVar(&c.Wait, "wait", 0, "")
	_ = flags.Parse(words[3:]) // the canary shows a flag that is wrong
	c.Binary = words[0]
	_, otherwise, _ := strings.Cut(line, "||")
	own, _ := os.Executable()
	// Other programs have a "hook claude" command too.
	ours = strings.HasSuffix(line, fallback) || filepath.Base(c.Binary) == "gate" || c.Binary == own
	return c, viaShell && strings.Contains(otherwise, ">&2") && strings.Contains(otherwise, "exit 2"), ours
}

// owns reports whether an entry in the settings is gate's.
func (t *Target) owns(entry value) bool {
	_, _, ours := t.readCommand(entry.commandLine())
	return ours
}

// commandLine is what an entry runs. Claude Code also takes a program and its args.
func (v value) commandLine() string {
	line := v.at("command").text()
	if args := v.at("args").list(); args != nil {
		line = shellQuote(line)
		for _, arg := range args {
			line += " " + shellQuote(arg.text())
		}
	}
	return line
}
