// Gate answers auto, ask, hold or never for an action that an agent is about
// to take, from a markdown table that its owner wrote.
package main

import (
	_ "embed"
	"os"

	"gate/gate/cli"
)

//go:embed policy.md
var starter []byte

func main() { os.Exit(cli.Main(os.Args[1:], starter)) }
