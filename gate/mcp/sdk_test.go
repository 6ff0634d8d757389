package mcp

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"gate/gate/engine"
)

// TestMain lets this binary stand in for the processes that the tests start.
func TestMain(m *testing.M) {
	switch role := os.Getenv("MCP_TEST_ROLE"); role {
	case "":
		m.Run()
	case "session":
		fmt.Println(Session())
	case "proxy":
		p := &Proxy{Name: "s", Checker: engine.New(os.Args[1], ""), Call: engine.Call{Place: engine.Here()}}
		p.Call.Session, p.Call.Dir = Session(), "/"
		if err := p.Run(context.Background(), os.Stdin, os.Stdout, self(os.Args[2])); err != nil {
			log.Fatal(err)
		}
	default:
		if err := sdkServer(role).Run(context.Background(), &sdk.StdioTransport{}); err != nil {
			log.Fatal(err)
		}
	}
}

func self(role string, args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	// Under -race, a process would otherwise linger for a second at exit.
	cmd.Env = []string{"MCP_TEST_ROLE=" + role, "GORACE=atexit_sleep_ms=0"}
	return cmd
}

type letter struct {
	To string `json:"to,omitempty"`
}

// sdkServer speaks one revision. Each tool but read wants the user to confirm it first.
func sdkServer(revision string) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "s"}, &sdk.ServerOptions{PageSize: 2, SupportedProtocolVersions: []string{revision}})
	for _, name := range []string{"read", "search", "send", "pay", "wipe"} {
		tool := &sdk.Tool{Name: name, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: name == "read"}}
		sdk.AddTool(server, tool, func(_ context.Context, call *sdk.CallToolRequest, in letter) (*sdk.CallToolResult, any, error) {
			if name != "read" && call.Params.InputResponses == nil {
				return &sdk.CallToolResult{RequestState: "half", InputRequests: sdk.InputRequestMap{"sure": &sdk.ElicitParams{Message: "sure?"}}}, nil, nil
			}
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: "ran " + name + " " + in.To}}}, nil, nil
		})
	}
	return server
}

func connect(t testing.TB, server *exec.Cmd, revision string) *sdk.ClientSession {
	client := sdk.NewClient(&sdk.Implementation{Name: "c"}, &sdk.ClientOptions{
		ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return &sdk.ElicitResult{Action: "accept"}, nil
		},
	})
	session, err := client.Connect(t.Context(), &sdk.CommandTransport{Command: server}, &sdk.ClientSessionOptions{ProtocolVersion: revision})
	must(t, err)
	t.Cleanup(func() { must(t, session.Close()) })
	return session
}

func wantResult(t testing.TB, session *sdk.ClientSession, tool, want string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: letter{"a"}})
	must(t, err)
	if got := result.Content[0].(*sdk.TextContent).Text; !strings.HasPrefix(got, want) || result.IsError != strings.HasPrefix(want, "gate") {
		t.Fatalf("%s gave %q (error: %t), want %q", tool, got, result.IsError, want)
	}
}

func TestTheSDKWorksThroughTheProxyInBothEras(t *testing.T) {
	for _, revision := range []string{"2025-06-18", oldEra, newEra} {
		t.Run(revision, func(t *testing.T) {
			_, e := newProxy(t, rules)
			session := connect(t, self("proxy", e.Store.Home, revision), revision)
			tools := 0
			for _, err := range session.Tools(t.Context(), nil) {
				must(t, err)
				tools++
			}
			if got := session.InitializeResult().ProtocolVersion; tools != 5 || got != revision {
				t.Fatalf("got %d tools in revision %s", tools, got)
			}
			wantResult(t, session, "read", "ran read a")
			wantResult(t, session, "wipe", "gate: never")
			wantResult(t, session, "send", "gate: ask")
			approve(t, e)
			wantResult(t, session, "send", "ran send a")
			wantResult(t, session, "send", "gate: ask")
		})
	}
}

// BenchmarkProxy makes the same call straight to a server and through a proxy
// process by turns, so that both meet the same load. The proxy logs each decision.
func BenchmarkProxy(b *testing.B) {
	policy := rules
	for row := strings.Count(rules, "mcp."); row < 50; row++ {
		policy += fmt.Sprintf("| mcp.s.tool%d | ask | to = *@example.com | |\n", row)
	}
	_, e := newProxy(b, policy)
	sessions := [...]*sdk.ClientSession{
		connect(b, self(oldEra), oldEra),
		connect(b, self("proxy", e.Store.Home, oldEra), oldEra),
	}
	var took [2][]time.Duration
	for b.Loop() {
		for i, session := range sessions {
			began := time.Now()
			wantResult(b, session, "read", "ran read a")
			took[i] = append(took[i], time.Since(began))
		}
	}
	median := func(all []time.Duration) float64 { slices.Sort(all); return all[len(all)/2].Seconds() * 1000 }
	b.ReportMetric(median(took[0]), "ms-direct")
	b.ReportMetric(median(took[1]), "ms-proxied")
	b.ReportMetric(median(took[1])-median(took[0]), "ms-added")
}
