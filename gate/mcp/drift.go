package mcp

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"gate/gate"
)

// WriteShaped reports whether a tool may change something. A server's word that
// it only reads is not taken for a name such as send_mail.
func (t Tool) WriteShaped() bool {
	return string(t.Annotations.ReadOnly) != "true" || gate.Guarded(t.Name)
}

// anyName is a server or tool that only a * can fit.
const anyName = "0\x000"

// Drift finds the tools that a policy's owner has yet to think about.
type Drift struct{ named gate.Policy }

// NewDrift leaves out catch-all kinds such as * and mcp.*: they fit each tool
// that any server will ever add, so with them no drift could be seen.
func NewDrift(p *gate.Policy) *Drift {
	d := &Drift{gate.Policy{Rows: slices.Clone(p.Rows)}}
	for i := range d.named.Rows {
		row := &d.named.Rows[i]
		row.Kinds = slices.DeleteFunc(slices.Clone(row.Kinds), func(pattern string) bool { return gate.Glob(pattern, Kind(anyName, anyName)) })
	}
	return d
}

// Unnamed returns a Kind cell for each write-shaped tool that no row names.
func (d *Drift) Unnamed(server string, tools []Tool) (cells []string) {
	for _, tool := range tools {
		if tool.WriteShaped() && !d.named.Names(Kind(server, tool.Name)) {
			cells = append(cells, cell(Kind(server, tool.Name)))
		}
	}
	return cells
}

// Whole returns the Kind cell for all of a server's tools, and whether a row
// stricter than auto has it, so that there is no need to know what they are.
func (d *Drift) Whole(server string) (string, bool) {
	kind := gate.Normal(Kind(server, anyName))
	return cell(Kind(server, "*")), slices.ContainsFunc(d.named.Rows, func(r gate.Row) bool { return r.Tier > gate.Auto && r.Covers(kind) })
}

// cell spells a kind so that a table and a terminal both read it as text. Any
// character that either could act on becomes a *, which still fits it.
func cell(kind string) string {
	const most = 250 // bytes, which leaves room for a * within the longest kind
	var out []byte
	for _, r := range kind {
		plain := unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-/", r)
		if !plain || gate.Visible(string(r)) != string(r) || len(out) >= most {
			r = '*'
		}
		if r != '*' || out[len(out)-1] != '*' {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}
