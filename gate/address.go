package gate

import (
	"net/url"
	"slices"
	"strings"
)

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

// recipients returns every address, at any depth. Read narrowly, at least one
// must be at the top.
func (p *payload) recipients(wide bool) (f field) {
	for node := range p.nodes {
		if !namesRecipients(p.name(node)) {
			continue
		}
		p.find(node, "", func(at int) {
			// A switch that is off, or an empty object, names no one.
			if p.isScalar(at) && p.scalar(at) == "false" || !p.isScalar(at) && !p.hasChildren(at) {
				return
			} else if p.isScalar(at) {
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
