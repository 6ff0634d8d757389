package gate

import (
	"slices"
	"strings"
	"unicode"

	"gate/gate/shell"
	"gate/table"
)

func (s *scanner) compileCommands(c *clause) *slip {
	c.compiled = &append(slab(&s.compiled, 1), compiled{commands: slab(&s.commands, len(c.values))})[0]
	for i, typed := range c.values {
		// Further words are always allowed.
		c.values[i] = strings.TrimSuffix(strings.TrimSuffix(typed, " ..."), " …")
		spellings := []string{c.values[i]}
		if !table.ASCII(typed) {
			// A keyboard makes an em dash of --, and an en dash of either - or --.
			c.values[i] = strings.ReplaceAll(c.values[i], "—", "--")
			spellings = []string{strings.ReplaceAll(c.values[i], "–", "--"), strings.ReplaceAll(c.values[i], "–", "-")}
		}
		for _, command := range spellings {
			words := commandWords(slab(&s.texts, strings.Count(command, " ")+1), command)
			fault := c.addCommand(words, typed)
			if fault == nil && strings.ToLower(command) != command && (s.broad(c) || capitalised(words[0])) {
				fault = c.addCommand(uncapitalised(words), typed)
			}
			if fault != nil {
				return fault
			}
		}
	}
	return nil
}

func (c *clause) addCommand(words []string, typed string) *slip {
	const hint = "name a program and its words, such as runs git push"
	pattern, err := shell.ParsePattern(words)
	if err != nil {
		return &slip{"cannot read the command " + quoted(typed) + ": " + Visible(err.Error()), hint}
	}
	for _, word := range words {
		if strings.HasPrefix(word, "<") && strings.HasSuffix(word, ">") {
			return &slip{quoted(word) + " in a command would be taken to the letter", "leave it out: further words are always allowed"}
		}
	}
	if !slices.ContainsFunc(c.compiled.commands[max(len(c.compiled.commands)-2, 0):], func(p shell.Pattern) bool { return slices.Equal(p.Words(), words) }) {
		c.compiled.commands = append(c.compiled.commands, pattern)
	}
	return nil
}

func capitalised(program string) bool {
	return strings.IndexFunc(program, unicode.IsUpper) == 0 && !strings.Contains(program, "/")
}

// uncapitalised returns a command as it was before a keyboard gave it capitals.
// A path keeps its case, and so does a short option, unless the program is in capitals too.
func uncapitalised(words []string) []string {
	shouted := len(words[0]) > 1 && capitalised(words[0]) && words[0] == strings.ToUpper(words[0])
	lower := slices.Clone(words)
	for i, word := range words {
		short := strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
		if !strings.ContainsAny(word, "/.=$") && (!short || shouted) {
			lower[i] = strings.ToLower(word)
		}
	}
	return lower
}

// commandWords appends the words of a command, split at spaces that are not between quotes.
func commandWords(words []string, command string) []string {
	for command = strings.TrimSpace(command); command != ""; command = strings.TrimSpace(command) {
		end := " "
		if command[0] == '"' || command[0] == '\'' {
			end, command = command[:1], command[1:]
		}
		var word string
		word, command, _ = strings.Cut(command, end)
		words = append(words, word)
	}
	return words
}
