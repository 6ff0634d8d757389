package shell

import (
	"maps"

	"mvdan.cc/sh/v3/syntax"
)

func (s *splitter) while(loop *syntax.WhileClause) {
	s.repeat(loop, func() {
		test := s.block(s.state, loop.Cond)
		s.jumps = append(s.jumps, test.merged())
		if loop.Until {
			test.ok = test.failed
		}
		s.block(test.ok, loop.Do)
	})
}

func (s *splitter) loop(loop *syntax.ForClause) {
	switch head := loop.Loop.(type) {
	case *syntax.CStyleLoop:
		s.arithmetic(head.Init)
		s.repeat(loop, func() {
			s.arithmetic(head.Cond)
			s.pass(func() { s.block(s.state, loop.Do) })
			s.arithmetic(head.Post)
		})
	case *syntax.WordIter:
		s.each(loop, head)
	}
}

// each judges the body once for each word, where the words are known.
func (s *splitter) each(loop *syntax.ForClause, head *syntax.WordIter) {
	name, items := head.Name.Value, s.fields(head.Items)
	known := len(items) > 0 && !loop.Select
	for _, item := range items {
		known = known && !item.is(many)
	}
	turn := func(item Word) func() {
		return func() {
			s.bind(name, item)
			s.block(s.state, loop.Do)
		}
	}
	if !known {
		s.repeat(loop, turn(unknownWord("$"+name)))
	}
	size := len(s.typed(loop)) - int(loop.DoPos.Offset()-loop.ForPos.Offset())
	done := s.state
	for _, item := range items {
		s.pass(turn(item))
		done = done.merge(s.state)
		if !s.spend(wordCost + max(size, 0)*rerunCost) {
			break
		}
	}
	s.state = done
}

// pass runs one turn of a loop or one call of a function, which break,
// continue and return may cut short. They can also leave several loops at
// once, so the outer ones are told too.
func (s *splitter) pass(body func()) {
	first := len(s.jumps)
	body()
	if len(s.jumps) == first {
		return
	}
	left := s.jumps[first]
	for _, jump := range s.jumps[first:] {
		left = left.merge(jump)
	}
	s.jumps = append(s.jumps[:first], left)
	s.state = s.merge(left)
}

// repeat judges a body that runs any number of times. Each try starts from
// what all turns so far have in common, until a turn changes nothing more.
// Only that last try is kept, since it covers the others.
func (s *splitter) repeat(loop syntax.Node, body func()) {
	for {
		before, parts, effects, doubted := s.state, len(s.parts), s.effects, maps.Clone(s.doubted)
		made, later, shuffled := len(s.made), len(s.later), s.shuffled
		s.pass(body)
		s.state = before.merge(s.state)
		settled := s.equal(before) && len(s.made) == made && len(s.later) == later && s.shuffled == shuffled
		if !s.spend(len(doubted)*entryCost) || settled || !s.spend(wordCost+len(s.typed(loop))*rerunCost) {
			return
		}
		s.parts, s.effects, s.doubted, s.listed = s.parts[:parts], effects, doubted, nil
	}
}
