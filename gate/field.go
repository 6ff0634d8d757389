package gate

import (
	"cmp"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"gate/table"
)

// field is what a payload holds under one name.
type field struct {
	values     []value
	gaps       bool // the name is absent, at least in one element of a list
	unreadable bool // it also holds something that cannot be read as asked

	name      string
	wide      bool
	located   bool
	locations []location // of the values, once they have been asked for as paths
}

type value struct {
	text   string
	number bool   // written as a JSON number
	fold   string // of text, once it has been asked for
}

// find visits the values at a dotted path below a node. Lists are flattened.
// It reports whether the path, on any branch, led nowhere.
func (p *payload) find(at int, path string, visit func(at int)) (gaps bool) {
	kind, found := p.nodes[at].kind, false
	if path == "" && (kind == '{' || p.isScalar(at)) {
		visit(at)
		return false
	}
	index := 0
	for child := range p.children(at) {
		rest, ok := path, true
		if kind == '{' {
			rest, ok = cutKey(path, p.name(child))
		} else if path != "" && allDigits(path[:1]) {
			if inside, indexed := cutKey(path, strconv.Itoa(index)); indexed {
				rest = inside
			}
			index++
		}
		if ok {
			found, gaps = true, p.find(child, rest, visit) || gaps
		}
	}
	return gaps || !found
}

// findDeep is find from every depth at once.
func (p *payload) findDeep(path string, visit func(at int)) (gaps bool) {
	for at := range p.nodes {
		if rest, ok := cutKey(path, p.name(at)); ok {
			gaps = p.find(at, rest, visit) || gaps
		}
	}
	return gaps
}

// name is a node's key as rules see it. Folding is slow and each lookup reads every key, so it is done once.
func (p *payload) name(at int) string {
	key := p.key(at)
	if table.ASCII(key) {
		return key
	}
	if p.names == nil {
		p.names = make([]string, len(p.nodes))
	}
	if p.names[at] == "" {
		p.names[at] = cmp.Or(fold(key), " ")
	}
	return p.names[at]
}

// cutKey takes a key off the front of a path. A key may itself hold dots.
func cutKey(path, key string) (rest string, ok bool) {
	if key == "" || len(key) > len(path) || !strings.EqualFold(path[:len(key)], key) {
		return "", false
	}
	if len(key) == len(path) {
		return "", true
	}
	return strings.CutPrefix(path[len(key):], ".")
}

// field reads a path: narrowly at that very place, or widely at any depth and
// down into objects.
func (p *payload) field(path string, wide bool) (f field) {
	next := 0 // values before it have been taken, by way of an object around them
	add := func(at int) {
		f.unreadable = f.unreadable || !p.isScalar(at)
		if !wide && !p.isScalar(at) {
			return
		}
		start := max(at, next)
		if p.isScalar(at) {
			start = at
		} else {
			next = max(next, int(p.nodes[at].end))
		}
		for leaf := start; leaf < int(p.nodes[at].end); leaf++ {
			if p.isScalar(leaf) {
				f.values = append(f.values, value{text: p.scalar(leaf), number: p.nodes[leaf].kind == '0'})
			}
		}
	}
	f.gaps = p.find(0, path, add)
	if wide {
		partial := f.gaps && len(f.values) > 0
		f, next = field{}, 0
		f.gaps = p.findDeep(path, add) || partial || len(f.values) == 0
	}
	return f
}

// texts yields every scalar in the payload, and its keys too if asked.
func (p *payload) texts(keys bool) iter.Seq[string] {
	return func(yield func(string) bool) {
		next := func(text string) bool { return text == "" || yield(text) }
		for at := range p.nodes {
			if keys && !p.made && !next(p.key(at)) || p.isScalar(at) && !next(p.scalar(at)) {
				return
			}
		}
		next(p.raw)
	}
}

var recipientKeys = []string{"to", "cc", "bcc", "recipient", "recipients", "participants", "attendees", "email", "emails"}

// namesRecipients reports whether a key is one of recipientKeys, or like bccRecipients and cc_emails.
func namesRecipients(key string) bool {
	key = strings.ToLower(strings.TrimSpace(key))
	for _, header := range recipientKeys[:3] {
		if rest, found := strings.CutPrefix(key, header); found && rest != "" {
			rest = strings.TrimLeft(rest, "_-")
			return slices.Contains(recipientKeys[3:], rest) || rest == "address" || rest == "addresses" || rest == "list"
		}
	}
	return slices.Contains(recipientKeys, key)
}

// holdsAddresses reports whether a field, other than to, is one for addresses.
func holdsAddresses(path string) bool {
	name := path[strings.LastIndexByte(path, '.')+1:]
	return path != "to" && (slices.Contains(recipientKeys, name) || name == "from" || name == "sender" || name == "reply_to")
}

// paths reads the path of a file kind widely. With none, it may go by another usual name.
func (p *payload) paths() (f field) {
	for _, name := range pathFields {
		other := p.field(name, true)
		if name == "path" && len(other.values) > 0 {
			return other
		}
		f.values, f.unreadable = append(f.values, other.values...), f.unreadable || other.unreadable
	}
	f.gaps = len(f.values) == 0
	return f
}

// recipients returns every address, at any depth. Read narrowly, at least one
// must be at the top.
func (p *payload) recipients(wide bool) (f field) {
	for node := range p.nodes {
		if !namesRecipients(p.name(node)) {
			continue
		}
		p.find(node, "", func(at int) {
			if p.isScalar(at) {
				f.addAddresses(p.scalar(at))
				return
			}
			// An object holds names and roles beside the address.
			before := len(f.values)
			for leaf := at; leaf < int(p.nodes[at].end); leaf++ {
				if p.isScalar(leaf) && strings.Contains(p.scalar(leaf), "@") {
					f.addAddresses(p.scalar(leaf))
				}
			}
			f.unreadable = f.unreadable || len(f.values) == before
		})
	}
	top := false
	for _, key := range recipientKeys {
		p.find(0, key, func(int) { top = true })
	}
	f.gaps = len(f.values) == 0 || !top && !wide
	return f
}

// addAddresses adds the addresses in a header such as `"Doe, Ann" <a@x>, b@y`.
// An item with no @, such as a phone number or a channel, stands whole.
func (f *field) addAddresses(header string) {
	header = unmask(header)
	pieces := strings.Split(header, `"`)
	if len(pieces)%2 == 1 && !strings.Contains(header, `"@`) && !strings.Contains(header, `\`) {
		for i := 1; i < len(pieces); i += 2 {
			// Quotes hold a display name only if an address in brackets follows.
			if strings.HasPrefix(strings.TrimSpace(pieces[i+1]), "<") {
				pieces[i] = ""
			}
		}
	} else {
		f.unreadable = true
	}
	for item := range strings.FieldsFuncSeq(strings.Join(pieces, " "), oneOf(",;\r\n")) {
		if !strings.Contains(item, "@") {
			if _, inside, ok := strings.Cut(item, "<"); ok {
				item = strings.TrimRight(inside, "> ")
			}
			if item = strings.TrimSpace(item); item != "" {
				f.values = append(f.values, value{text: item})
			}
			continue
		}
		// In "a@b.example <c>", the address is c.
		_, inside, bracketed := strings.Cut(item, "<")
		f.unreadable = f.unreadable || bracketed && !strings.Contains(inside, "@")
		for address := range strings.FieldsFuncSeq(item, oneOf(" \t<>()")) {
			if strings.Contains(address, "@") {
				f.values = append(f.values, value{text: bareAddress(address)})
				// These can route mail past the domain that the address ends in.
				f.unreadable = f.unreadable || strings.Count(address, "@") > 1 || strings.ContainsAny(address, "%!\x00")
			}
		}
	}
}

// bareAddress drops what a link, a sentence or a printed list puts around an address.
func bareAddress(address string) string {
	if rest, link := strings.CutPrefix(address, "mailto:"); link && strings.Count(rest, "@") == 1 {
		address, _, _ = strings.Cut(rest, "?")
	}
	if strings.Contains(address, "@[") {
		return address
	}
	return strings.TrimRight(strings.TrimLeft(address, "['"), ".']")
}

func oneOf(set string) func(rune) bool {
	return func(r rune) bool { return strings.ContainsRune(set, r) }
}

// hosts replaces each URL in f with its host.
func hosts(urls field) field {
	f := field{gaps: urls.gaps, unreadable: urls.unreadable}
	for _, link := range urls.values {
		text := strings.TrimPrefix(strings.TrimSpace(link.text), "//")
		if scheme, rest, ok := strings.Cut(text, "://"); ok && !strings.ContainsAny(scheme, `/?#@.\`) {
			text = rest
		}
		if end := strings.IndexAny(text, "/?#"); end >= 0 {
			text = text[:end]
		}
		// Clients disagree on whether a backslash ends the host, so both readings count.
		for _, authority := range slices.Compact([]string{text, strings.Split(text, `\`)[0]}) {
			parsed, err := url.Parse("//" + strings.ReplaceAll(unmask(authority), "。", "."))
			if err != nil || parsed.Hostname() == "" || strings.HasSuffix(authority, ":") || strings.ContainsAny(parsed.Host, `;,'"<>`) {
				f.unreadable = true
				continue
			}
			f.values = append(f.values, value{text: strings.TrimSuffix(parsed.Hostname(), ".")})
		}
	}
	return f
}
