package chat

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"gate/gate"
)

// policy sends the file itself, so that it can be changed and sent back.
func (b *bot) policy() (reply []parcel) {
	content, fault := b.Owner.PolicyText()
	if len(content) > 0 {
		reply = []parcel{{text: text{}.plain("The policy. To change it, send it back as a file."), name: "policy.md", file: content}}
	}
	if fault != "" {
		reply = append(reply, note("The policy is broken, so nothing is auto.\n"+fault)...)
	}
	return reply
}

// proposeFile queues a policy that the owner has sent. Nothing is written before a yes to its diff.
func (b *bot) proposeFile(ctx context.Context, m message) ([]parcel, error) {
	if !slices.Contains([]string{".md", ".markdown", ".txt"}, strings.ToLower(path.Ext(m.Document.Name))) {
		return nil, errors.New("the only file that gate takes is a policy, such as policy.md")
	} else if m.Document.Size > gate.MaxPolicy {
		return nil, fmt.Errorf("the policy is larger than %d MiB", gate.MaxPolicy>>20)
	}
	content, err := b.download(ctx, m.Document.ID)
	for retry, tries := b.backoff(telegram), 1; err != nil && tries < 4 && !unfit(err) && retry.after(ctx, err); tries++ {
		content, err = b.download(ctx, m.Document.ID)
	}
	if err == nil && m.Document.Size > int64(len(content)) {
		err = errors.New("only part of it came")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot fetch the file; send it again: %w", err)
	}
	r, err := b.Owner.Propose(content, b.by())
	if err != nil {
		return nil, err
	}
	var reply []parcel
	if p := gate.Parse("the new policy", content); len(p.Overruled()) > 0 {
		reply = list(p.Overruled(), func(warning gate.Problem) string { return "Warning: " + p.Locate(warning) }, "")
	}
	return append(reply, cardOf(r)...), nil
}
