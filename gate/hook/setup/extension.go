package setup

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// In a folder that it does not trust, Gemini CLI drops every hook in its settings, the
// user's too, but keeps an extension's. So the hook is in both, and runs once if they are alike.

func (t *Target) extensionPath(name string) string { return filepath.Join(t.dir, t.extension, name) }

const extensionHooks = "hooks/hooks.json"

// setExtension makes gate's extension run c, or with nil removes it.
func (t *Target) setExtension(change *Change, c *Command) (err error) {
	if t.extension == "" {
		return nil
	}
	var manifest, hooks []byte
	if c != nil {
		manifest = []byte(`{"name": "gate", "version": "1.0.0", "description": "` + made + `"}` + "\n")
		hooks, err = t.withHooks([]byte("{\n  \"description\": \""+made+"\"\n}\n"), c)
	}
	return errors.Join(err, change.setOwn(t.extensionPath(extensionHooks), hooks), change.setOwn(t.extensionPath("gemini-extension.json"), manifest))
}

func geminiExtension(e *exam) {
	const unguarded = "so it runs no hook in a folder that it does not trust"
	// What cannot be read holds no hook, and disables nothing.
	manifest, _ := e.readLayer(e.extensionPath("gemini-extension.json"))
	hooks, _ := e.readLayer(e.extensionPath(extensionHooks))
	enablement, _ := e.readLayer(e.extensionPath("../extension-enablement.json"))
	switch own := e.ownHooks(hooks, e.Before); {
	case len(own) == 0 || !manifest.at("name").present:
		e.add(Failure, e.again(), "%s lacks gate's extension, %s", e.Title, unguarded)
	case own[0].commandLine() != e.own.commandLine() || own[0].at("name").text() != e.own.at("name").text():
		e.add(Failure, e.again(), "the hook in %s differs from that in the settings, so both run, and one spends the approval that the other needs", e.extensionPath(extensionHooks))
	case slices.ContainsFunc(enablement.find("gate.overrides.#"), func(place value) bool { return strings.HasPrefix(place.text(), "!") }):
		e.add(Failure, "run gemini extensions enable gate", "gate's extension is disabled in %s, %s", e.Title, unguarded)
	}
}
