package shell

import "testing"

func TestEverySimpleCommandIsAPart(t *testing.T) {
	checkTable(t, sketch, `
		a; b & c⏎d  => a; b; c; d
		a && b || c | d |& e  => a; b; c; d; e
		! a; (b); { c; }  => a; b; c
		if a; then b; elif c; then d; else e; fi  => a; b; c; d; e
		while a; do b; done; until c; do d; done  => a; b; c; d
		case $(a) in $(b)) c;; *) d;& x) e;; esac  => a; b; c; d; e
		for x in 1 2; do a; done  => a; a
		for ((i=0; i<3; i++)); do a; done  => a
		select x in 1; do a; done  => a; a
		echo $(a) "$(b)" <(c) >(d)  => a; b; c; d; echo $(a) $(b) /dev/fd/63 /dev/fd/63
		x=$(a) y=1  => a; [x=$(a) y=1]
		x=$(a) b  => a; b
		x=($(a) $(b))  => a; b; [x=]
		echo ${x:-$(a)} ${x/$(b)/$(c)}  => a; b; c; echo $(a) ${x/$(b)/$(c)}
		[[ $(a) == $(b) && ! ( -n $(c) ) ]]  => a; b; c
		a <<E⏎$(b)⏎E  => b; a
		a <<'E'⏎$(b)⏎E  => a
		a <<\E⏎$(b)⏎E  => a
		a <<<$(b)  => b; a
		time a  => a
		time -p a | b  => a; b
		time -v a  => [time -v a]; a
		coproc a  => ?; a
		exit; a  => [exit]; a
		a # b  => a
		# a  =>
	`)
}
