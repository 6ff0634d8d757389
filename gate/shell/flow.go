package shell

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// list judges statements in turn, those that can never be reached too.
func (s *splitter) list(stmts []*syntax.Stmt) outcome {
	out := s.either()
	for _, stmt := range stmts {
		out = s.stmt(stmt)
		s.state = out.merged()
	}
	return out
}

// block judges the body of a compound command that starts in state from.
func (s *splitter) block(from state, stmts []*syntax.Stmt) outcome {
	s.state, s.stdin.given = from, false // an earlier command may have read some of it
	out := from.either()
	s.nested(func() { out = s.list(stmts) })
	return out
}

func (s *splitter) subshell(stmts []*syntax.Stmt) {
	s.isolated(func() { s.block(s.state, stmts) })
}

func (s *splitter) stmt(stmt *syntax.Stmt) outcome {
	before, stdin, jumps := s.state, s.stdin, s.jumps
	if stmt == nil || s.err != nil {
		return before.either()
	}
	s.seen = nil
	s.redirects(stmt)
	out := s.command(stmt.Cmd)
	s.stdin = stdin
	if len(stmt.Redirs) > 0 { // one that fails skips the command
		out.failed = out.failed.merge(before)
	}
	switch {
	case stmt.Background:
		s.jumps = jumps
		return before.either()
	case stmt.Negated:
		return outcome{out.failed, out.ok}
	}
	return out
}

func (s *splitter) command(cmd syntax.Command) outcome {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		defer s.dropRepeat(len(s.parts))
		return s.simple(cmd)
	case *syntax.BinaryCmd:
		return s.chain(cmd)
	case *syntax.Block:
		return s.block(s.state, cmd.Stmts)
	case *syntax.Subshell:
		s.subshell(cmd.Stmts)
	case *syntax.IfClause:
		s.branches(cmd)
	case *syntax.CaseClause:
		s.cases(cmd)
	case *syntax.WhileClause:
		s.while(cmd)
	case *syntax.ForClause:
		s.loop(cmd)
	case *syntax.FuncDecl:
		s.define(cmd)
	case *syntax.DeclClause:
		s.declare(cmd)
	case *syntax.TestClause:
		s.condition(cmd.X)
	case *syntax.ArithmCmd:
		s.arithmetic(cmd.X)
	case *syntax.LetClause:
		s.arithmetic(cmd.Exprs...)
	case *syntax.TimeClause:
		return s.timed(cmd)
	case *syntax.CoprocClause:
		s.doubt("coproc sets variables and descriptors that gate does not follow")
		s.subshell([]*syntax.Stmt{cmd.Stmt})
	default:
		s.doubt("gate does not know the syntax of " + brief(s.typed(cmd)))
	}
	return s.either()
}

// timed judges what follows the keyword time. Where that starts with an
// option, some shells run the program of the same name.
func (s *splitter) timed(cmd *syntax.TimeClause) outcome {
	if cmd.Stmt != nil {
		if call, ok := cmd.Stmt.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 && isOption(call.Args[0].Lit()) {
			s.redirects(cmd.Stmt)
			return s.run(append([]Word{{Text: "time"}}, s.fields(call.Args)...))
		}
	}
	return s.block(s.state, []*syntax.Stmt{cmd.Stmt})
}

// chain judges commands joined by &&, || and pipes. The tree leans left and is
// as deep as the line is long, so it is walked without recursion.
func (s *splitter) chain(last *syntax.BinaryCmd) outcome {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		link, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || left.Negated || len(left.Redirs) > 0 || isPipe(link) != isPipe(last) {
			break
		}
		links = append(links, link)
	}
	slices.Reverse(links)
	if isPipe(last) {
		return s.pipeline(links)
	}
	out := s.stmt(links[0].X)
	for _, link := range links {
		if link.Op == syntax.AndStmt {
			s.state = out.ok
			next := s.stmt(link.Y)
			out = outcome{next.ok, out.failed.merge(next.failed)}
		} else {
			s.state = out.failed
			next := s.stmt(link.Y)
			out = outcome{out.ok.merge(next.ok), next.failed}
		}
	}
	return out
}

func isPipe(cmd *syntax.BinaryCmd) bool { return cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll }

func (s *splitter) pipeline(links []*syntax.BinaryCmd) outcome {
	before, writer := s.state, links[0].X
	for _, link := range links {
		first := len(s.parts)
		s.isolated(func() { s.stmt(writer) })
		s.stdin = s.output(writer, s.parts[first:])
		s.stdin.piped, writer = true, link.Y
	}
	// The last command is a subshell in bash, but not in zsh.
	return before.merge(s.stmt(writer).merged()).either()
}

func (s *splitter) branches(clause *syntax.IfClause) {
	done := state{exited: true, dirs: s.dirs}
	for ; clause != nil; clause = clause.Else {
		test := s.block(s.state, clause.Cond)
		done = done.merge(s.block(test.ok, clause.Then).merged())
		s.state = test.failed
		s.exited = s.exited || len(clause.Cond) == 0
	}
	s.state = s.merge(done)
}

func (s *splitter) cases(clause *syntax.CaseClause) {
	s.value(clause.Word)
	done := s.state
	for _, item := range clause.Items {
		for _, pattern := range item.Patterns {
			s.value(pattern)
		}
		before := s.state
		after := s.block(before, item.Stmts).merged()
		done, s.state = done.merge(before).merge(after), before
		if item.Op != syntax.Break { // it falls through to the next item
			s.state = before.merge(after)
		}
	}
	s.state = done
}
