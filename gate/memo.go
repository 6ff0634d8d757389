package gate

import "strings"

// memo keeps what was read from a part, since many rows may ask for the same.
type memo struct {
	fields []*field
	folded [2]string         // all the text, without and with its keys
	truths map[reading]truth // of a command line, which each of its parts asks about
}

type reading struct {
	clause *clause
	wide   bool
}

// field reads a name from the part's payload, with what gate knows about it.
func (pt *part) field(name string, wide bool) *field {
	for _, f := range pt.memo.fields {
		if f.name == name && f.wide == wide {
			return f
		}
	}
	var f field
	switch p := pt.payload; {
	case name == "text":
		for text := range p.texts(wide) {
			f.values = append(f.values, value{text: text})
		}
	case name == "to":
		f = p.recipients(wide)
	case name == "host":
		f = hosts(*pt.field("url", wide))
		if wide && len(f.values) == 0 && !f.unreadable {
			f = p.field(name, wide)
		}
	case wide && p.isScalar(0) && (name == "path" && strings.HasPrefix(pt.kind, "file.") || name == "url" && strings.HasPrefix(pt.kind, "web.")):
		// Plain text given to one of these kinds is most likely its subject.
		if f.gaps = strings.TrimSpace(p.scalar(0)) == ""; !f.gaps {
			f.values = []value{{text: strings.TrimSpace(p.scalar(0))}}
		}
	case wide && name == "path" && !p.made && strings.HasPrefix(pt.kind, "file."):
		f = p.paths()
	default:
		f = p.field(name, wide)
	}
	if len(f.values) == 0 && !f.unreadable {
		// A rule may name the payload itself, as an envelope does.
		if inner, found := strings.CutPrefix(name, "payload."); found && wide {
			return pt.field(inner, wide)
		} else if name == "payload" && wide {
			return pt.field("text", wide)
		}
		return &absent
	}
	kept := f
	kept.name, kept.wide = name, wide
	pt.memo.fields = append(pt.memo.fields, &kept)
	return &kept
}

// absent is every field that a payload does not have. It is never changed.
var absent = field{gaps: true, located: true}

// foldedText is all of the payload's text, folded. No phrase can span two
// strings, since each ends in a control character and folding leaves none.
func (pt *part) foldedText(keys bool) string {
	kept := &pt.memo.folded[0]
	if keys {
		kept = &pt.memo.folded[1]
	}
	if p := pt.payload; *kept == "" {
		var all strings.Builder
		all.Grow(len(p.text) + 2*len(p.nodes) + len(p.raw))
		for text := range p.texts(keys) {
			writeFolded(&all, text)
			all.WriteByte(0)
		}
		*kept = all.String()
	}
	return *kept
}
