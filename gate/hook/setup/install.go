package setup

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gate/gate"
)

// format is how a runtime writes its settings.
type format interface {
	allowsBOM() bool
	decode(text []byte) (value, error)
	hooks(settings value, event string) []placed
	// setHook makes want gate's one entry for an event, or with nil leaves it none.
	setHook(text []byte, t *Target, event string, want *entry) ([]byte, error)
}

// placed is a hook's entry, with where it stands.
type placed struct {
	value
	matcher value
	place   string
}

func (t *Target) decode(f *file) (value, error) {
	settings, err := t.format.decode(f.text)
	if err == nil && settings.kind() != "object" {
		err = errors.New("it does not hold an object of settings")
	}
	return settings, err
}

// Change is what is to be done to a runtime's files. Nothing is written until Apply.
type Change struct {
	Notes []string
	files []*file
}

// Install works out how to put in the hook and the skill, and with compile the deny rules.
func (t *Target) Install(c Command, p *gate.Policy, compile bool) (*Change, error) {
	change := new(Change)
	if most := t.longest - t.slack; t.longest > 0 && c.Wait > most {
		c.Wait = most
		change.note("%s ends a hook after %s, so it waits for you only %s", t.Title, t.longest, most)
	}
	if err := c.check(); err != nil {
		return nil, err
	}
	settings, err := t.setHooks(&c)
	if err != nil {
		return nil, err
	}
	if old := t.installedLine(); old != "" && old != t.commandLine(c) {
		change.note("the hook keeps none of its earlier flags and variables; it was: %s", strings.Replace(old, fallback, "", 1))
	}
	if settings.bom && !t.format.allowsBOM() {
		settings.bom = false
		change.note("%s cannot read settings that start with a byte order mark, so that is taken out", t.Title)
	}
	change.files = append(change.files, settings)
	if compile {
		err = t.compile(change, settings, p)
	}
	return change, errors.Join(err, t.setExtension(change, &c), t.setSkill(change, []byte(Skill(p))))
}

// installedLine is the command that the settings now run before a tool, if it is gate's.
func (t *Target) installedLine() string {
	settings, _ := t.readLayer(t.Settings()) // what cannot be read holds no hook
	if own := t.ownHooks(settings, t.Before); len(own) > 0 {
		return own[0].commandLine()
	}
	return ""
}

// Remove works out how to take out all that Install puts in.
func (t *Target) Remove() (*Change, error) {
	settings, err := t.setHooks(nil)
	if err != nil {
		return nil, err
	}
	change := &Change{files: []*file{settings}}
	return change, errors.Join(t.setRules(change, settings, nil), t.setExtension(change, nil), t.setSkill(change, nil))
}

func (t *Target) setHooks(c *Command) (*file, error) {
	f, err := readFile(t.Settings())
	if err != nil {
		return nil, err
	}
	if _, err = t.decode(f); err == nil {
		f.text, err = t.withHooks(f.text, c)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n  hint: nothing has been changed; mend the file and run this again", f.path, err)
	}
	return f, nil
}

// withHooks returns settings in which each event runs c, or with nil no gate at all.
func (t *Target) withHooks(text []byte, c *Command) (_ []byte, err error) {
	for _, event := range t.events() {
		var want *entry
		if c != nil {
			want = new(t.entryFor(event, *c))
		}
		if text, err = t.format.setHook(text, t, event, want); err != nil {
			return nil, err
		}
	}
	return text, nil
}

// made marks a file as gate's own, to be replaced or removed.
const made = "Made by gate from its owner's policy"

func (f *file) isOwn() bool { return bytes.Contains(f.text, []byte(made)) }

func (c *Change) setOwn(path string, text []byte) error {
	f, err := readFile(path)
	if err != nil {
		return err
	}
	if len(f.text) > 0 && !f.isOwn() {
		c.note("%s is not gate's, and is left as it is", path)
		return nil
	}
	f.text, f.bom, f.crlf = text, false, false
	c.files = append(c.files, f)
	return nil
}

func (t *Target) setSkill(c *Change, text []byte) error { return c.setOwn(t.skillPath(), text) }

func (c *Change) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// Files names the files that would change.
func (c *Change) Files() (paths []string) {
	for _, f := range c.files {
		if f.changed() {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// Apply makes the change, and tells done of each file.
func (c *Change) Apply(done func(verb, path string)) error {
	for _, f := range slices.DeleteFunc(c.files, func(f *file) bool { return !f.changed() }) {
		if err := f.save(); err != nil {
			return err
		}
		if f.text != nil {
			done("wrote", f.path)
			continue
		}
		if dir := filepath.Dir(f.path); filepath.Base(dir) == "gate" || strings.HasSuffix(dir, "/gate/hooks") {
			_ = os.Remove(dir) // it stays if the owner has put more in it
		}
		done("removed", f.path)
	}
	return nil
}
