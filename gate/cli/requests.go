package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"gate/gate"
	"gate/gate/engine"
)

// ownerAct sets up an owner's command, which takes between least and most arguments.
func (a *app) ownerAct(flags *pflag.FlagSet, least, most int, act func(*engine.Engine, []string) error) func([]string) error {
	a.policyFlag(flags)
	return func(args []string) error {
		if err := wantArgs(flags, least, most); err != nil {
			return err
		}
		e, err := a.engine()
		if err != nil {
			return err
		}
		return act(e, args)
	}
}

// shownRequest is a request with its status, for JSON.
type shownRequest struct {
	Request *engine.Request `json:"request"`
	Status  engine.Status   `json:"status"`
}

func pendingCommand() command {
	return command{
		name: "pending", args: "[ID]", summary: "list the requests, or show one whole", owner: true,
		about: "The list has what waits for you, and the approvals that are unused or have lapsed.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			asJSON := jsonFlag(flags)
			return a.ownerAct(flags, 0, 1, func(e *engine.Engine, args []string) error {
				if len(args) == 0 {
					return a.listRequests(e, *asJSON)
				}
				r, err := e.Request(args[0])
				if err != nil {
					return err
				} else if *asJSON {
					return a.say(jsonLine(&shownRequest{r, r.Status}))
				}
				_, err = a.stdout.WriteString(r.Card().Text(width(a.stdout)))
				return err
			})
		},
	}
}

func (a *app) listRequests(e engine.Owner, asJSON bool) error {
	all, err := e.Requests()
	if err != nil {
		return err
	} else if asJSON {
		return a.say(jsonLine(all))
	} else if len(all) == 0 {
		return a.say("Nothing is waiting.")
	}
	out := newPage(a.stdout)
	for _, s := range all {
		out.line(s.Line(time.Now()))
	}
	return out.Flush()
}

func approveCommand() command {
	return command{
		name: "approve", args: "ID", summary: "say yes to one request, once", owner: true,
		about: "It shows the card on the terminal, and needs yes typed there. The approval is good for 24 hours.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			return a.ownerAct(flags, 1, 1, func(e *engine.Engine, args []string) error {
				r, err := e.Request(args[0])
				if err != nil {
					return err
				} else if state := r.Status.State; state != engine.Pending && state != engine.Lapsed {
					return fmt.Errorf("request %s is %s already", r.ID, state)
				}
				if err := confirm(r.Card().Text, "Approve "+r.ID+"?"); err != nil {
					return err
				}
				notice, err := e.Approve(r.ID, owner())
				if err != nil {
					return err
				}
				return a.say(strings.TrimSpace("approved " + r.ID + "\n" + notice))
			})
		},
	}
}

func rejectCommand() command {
	return command{
		name: "reject", args: "ID [REASON…]", summary: "say no to a request, or take back an unused yes", owner: true,
		about: "For 24 hours the same action gets never, with your reason.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			return a.ownerAct(flags, 1, 1000, func(e *engine.Engine, args []string) error {
				if err := e.Reject(args[0], strings.Join(args[1:], " "), owner()); err != nil {
					return err
				}
				return a.say("rejected " + strings.ToLower(args[0]))
			})
		},
	}
}

func editCommand() command {
	return command{
		name: "edit", args: "ID", summary: "change a request's payload in $EDITOR, and approve your version", owner: true,
		about: "The agent gets your version with gate take.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			return a.ownerAct(flags, 1, 1, func(e *engine.Engine, args []string) error {
				r, err := e.Request(args[0])
				if err != nil {
					return err
				} else if err := r.Editable(); err != nil {
					return err
				}
				draft := e.Store.Home + "/edit-" + r.ID + ".txt"
				if err := editRequest(e, r, draft); err != nil {
					if _, missing := os.Stat(draft); missing == nil {
						err = fmt.Errorf("%w\n  hint: your text is kept, and gate edit %s opens it again", err, r.ID)
					}
					return err
				}
				return errors.Join(os.Remove(draft), a.say("approved your version of "+r.ID))
			})
		},
	}
}

func editRequest(e engine.Owner, r *engine.Request, draft string) error {
	tty, err := openConsole()
	if err != nil {
		return err
	}
	defer func() { _ = tty.Close() }()
	if _, missing := os.Stat(draft); missing != nil {
		if err := os.WriteFile(draft, engine.Pretty(r.Action.Payload), 0o600); err != nil {
			return err
		}
	}
	// The variable may hold arguments, as in "code --wait".
	editor := exec.Command("/bin/sh", "-c", cmp.Or(os.Getenv("EDITOR"), os.Getenv("VISUAL"), "vi")+` "$1"`, "sh", draft)
	editor.Stdin, editor.Stdout, editor.Stderr = tty.File, tty.File, tty.File
	if err := editor.Run(); err != nil {
		return fmt.Errorf("the editor failed: %w", err)
	}
	payload, err := os.ReadFile(draft)
	if err != nil {
		return err
	}
	if !bytes.HasSuffix(r.Action.Payload, []byte("\n")) {
		payload = bytes.TrimSuffix(payload, []byte("\n")) // which most editors add
	}
	if err := r.Accepts(payload); err != nil {
		return err
	}
	r.Edit = new(gate.Bytes(payload))
	if err := confirm(r.Card().Text, "Approve this version of "+r.ID+"?"); err != nil {
		return err
	}
	return e.Edit(r.ID, payload, owner())
}

func grantCommand() command {
	return command{
		name: "grant", args: "KIND-OR-ID", summary: "let a row that has earned it run alone", owner: true,
		about: "It shows the row on the terminal, and needs yes typed there. gate stats shows each row's id and progress.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			return a.ownerAct(flags, 1, 1, func(e *engine.Engine, args []string) error {
				rows, err := e.Earned(args[0])
				if err != nil {
					return err
				}
				row, err := engine.Grantable(args[0], rows)
				if err != nil {
					return err
				}
				show := func(int) string { return strings.TrimSpace(row.String()+"\n"+row.Rival) + "\n" }
				if err := confirm(show, "Make this row auto?"); err != nil {
					return err
				}
				if row, err = e.Grant(row.ID, owner()); err != nil {
					return err
				}
				return a.say(strings.TrimSpace(row.String() + "\n" + row.Rival))
			})
		},
	}
}

func revokeCommand() command {
	return command{
		name: "revoke", args: "KIND-OR-ID", summary: "take a grant back", owner: true,
		about: "The row asks again, and must be earned from the start.",
		setup: func(a *app, flags *pflag.FlagSet) func([]string) error {
			return a.ownerAct(flags, 1, 1, func(e *engine.Engine, args []string) error {
				rows, err := e.Revoke(args[0], owner())
				for _, row := range rows {
					err = cmp.Or(err, a.say("revoked "+row.String()))
				}
				return err
			})
		},
	}
}
