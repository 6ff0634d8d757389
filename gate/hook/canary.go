package hook

import (
	"fmt"
	"strings"

	"gate/gate"
)

// Canary returns an event that a working hook always refuses.
func (r *Runtime) Canary() []byte {
	return object{{"hook_event_name", quote(r.Before)}, {"tool_name", quote(gate.KindCanary)}}.bytes()
}

// CheckCanary says what is wrong with a hook's reply to the Canary, if anything is.
func CheckCanary(reply Reply) error {
	said := strings.TrimSpace(reply.Stderr)
	// A login shell may have had its say first.
	_, verdict, refused := strings.Cut(said, "gate: "+gate.Never.String()+": ")
	switch {
	case reply.Code != exitBlock || said == "":
		return fmt.Errorf("the hook lets the canary through: it exits %d\n%s", reply.Code, said)
	case !refused || !strings.Contains(verdict, "canary") || strings.Contains(verdict, adviceFault):
		return fmt.Errorf("the hook cannot work, so it refuses every call:\n%s", strings.ReplaceAll(said, adviceFault+"\n", ""))
	}
	return nil
}
