package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

func completionCommand() command {
	return command{
		name: "completion", args: "bash|zsh|fish", summary: "print a script that completes gate's commands and flags", owner: true,
		about: "  bash, in ~/.bashrc:              source <(gate completion bash)\n" +
			"  zsh, in ~/.zshrc after compinit: source <(gate completion zsh)\n" +
			"  fish, in config.fish:            gate completion fish | source",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			return func(args []string) error {
				if err := wantArgs(flags, 1, 1); err != nil {
					return err
				}
				script, ok := map[string]func([]completion) string{"bash": bashScript, "zsh": zshScript, "fish": fishScript}[args[0]]
				if !ok {
					return badCallf("no completion for %s\n  hint: name bash, zsh or fish", args[0])
				}
				return a.say(script(a.completions()))
			}
		},
	}
}

// completion is a command, and the words that may follow it.
type completion struct {
	name, summary string
	words         []string
}

func (a *app) completions() (all []completion) {
	var names []string
	for _, c := range commands() {
		names = append(names, c.name)
	}
	for _, c := range commands() {
		one := completion{name: c.name, summary: c.summary}
		if choices, _, _ := strings.Cut(c.args, " "); strings.Contains(choices, "|") {
			one.words = strings.Split(strings.Trim(choices, "[]"), "|")
		} else if c.args == "[COMMAND]" {
			one.words = names
		}
		flags, _ := a.prepare(c)
		flags.VisitAll(func(f *pflag.Flag) { one.words = append(one.words, "--"+f.Name) })
		all = append(all, one)
	}
	return all
}

func bashScript(all []completion) string {
	var names, cases strings.Builder
	for _, c := range all {
		names.WriteString(c.name + " ")
		fmt.Fprintf(&cases, "      %s) words='%s' ;;\n", c.name, strings.Join(c.words, " "))
	}
	return fmt.Sprintf(`_gate() {
  local words=''
  if [ "$COMP_CWORD" -eq 1 ]; then
    words='%s'
  else
    case "${COMP_WORDS[1]}" in
%s    esac
  fi
  COMPREPLY=($(compgen -W "$words" -- "${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _gate gate`, names.String(), cases.String())
}

func zshScript(all []completion) string {
	var names, cases strings.Builder
	for _, c := range all {
		fmt.Fprintf(&names, "    %q\n", c.name+":"+c.summary)
		fmt.Fprintf(&cases, "    %s) compadd -- %s ;;\n", c.name, strings.Join(c.words, " "))
	}
	return fmt.Sprintf(`#compdef gate
_gate() {
  local -a names=(
%s  )
  if (( CURRENT == 2 )); then
    _describe command names
    return
  fi
  case $words[2] in
%s  esac
  _files
}
compdef _gate gate`, names.String(), cases.String())
}

func fishScript(all []completion) string {
	var lines []string
	for _, c := range all {
		lines = append(lines, fmt.Sprintf("complete -c gate -f -n __fish_use_subcommand -a %s -d %q", c.name, c.summary))
		for _, word := range c.words {
			offer := "-a " + word
			if name, ok := strings.CutPrefix(word, "--"); ok {
				offer = "-l " + name
			}
			lines = append(lines, fmt.Sprintf("complete -c gate -n '__fish_seen_subcommand_from %s' %s", c.name, offer))
		}
	}
	return strings.Join(lines, "\n")
}
