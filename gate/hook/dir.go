package hook

import (
	"path"
	"strings"

	"gate/gate/shell"
)

// workingDir resolves the directory that a tool is told to run in. It returns
// nothing for one that cannot be known, which makes relative paths doubt.
func (t *translation) workingDir(dir string) string {
	switch first, rest, _ := strings.Cut(dir, "/"); {
	case first == "":
	case t.call.Dir == "":
		return ""
	// To some runtimes ~ is only a name.
	case first == "~" && t.call.Home != "" && !t.call.Files.Look(t.call.Dir+"/~").Exists:
		dir = t.call.Home + "/" + rest
	case first[0] == '~':
		return ""
	default:
		dir = t.call.Dir + "/" + dir
	}
	// Some runtimes clean a path before the kernel sees it, and some do not.
	if cleaned := path.Clean(dir); cleaned == dir || t.call.Files.Look(cleaned).Real == t.call.Files.Look(dir).Real {
		return cleaned
	}
	return ""
}

// kindCd is a further step of a command that leaves a lasting shell outside the
// session's directory, or in a hidden one. Later relative paths would be misjudged
// there, so that "cd ~" would open the way to .gate/policy.md.
const kindCd = "tool.cd"

func (t *translation) addCd(command string) {
	split := func(line string) (parts []shell.Part, doubts int) {
		parts, _ = shell.Split(line, shell.Env{Dir: t.call.Dir, Home: t.call.Home, Files: t.call.Files})
		for _, part := range parts {
			doubts += min(len(part.Doubt), 1)
		}
		return parts, doubts
	}
	// A write after all the rest is found in each place where the line may end, or is doubted if that is not known.
	const marker = "gate-last"
	parts, doubts := split(command + "\n\n>" + marker)
	if doubts > 0 {
		if _, own := split(command); doubts > own {
			t.add(kindCd, nil)
		}
	}
	root := t.call.Files.Look(t.call.Root).Real + "/"
	for _, part := range parts {
		if dir, found := strings.CutSuffix(part.Path, marker); found && path.Clean(dir) != t.call.Dir {
			if below, inside := strings.CutPrefix(t.call.Files.Look(dir).Real+"/", root); !inside || strings.Contains("/"+below, "/.") {
				t.add(kindCd, object{{"dir", quote(path.Clean(dir))}})
			}
		}
	}
}
