// Package azultest starts Azul Arena servers for integration tests.
package azultest

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/azul-arena/clients/go/azul"
)

// Server is a server in test mode, with its matches in memory.
type Server struct {
	// Address is where it serves gRPC.
	Address string
	// Client is connected to it.
	Client *azul.Client
}

// StartServer runs $AZUL_BIN, or azul from PATH, on a free port with any further flags of
// `azul serve`. AZUL_* variables are not passed on. The server stops when the test ends.
func StartServer(t testing.TB, flags ...string) *Server {
	t.Helper()
	ctx, stop := context.WithCancel(context.Background())
	args := []string{"serve", "--test-mode", "--port", "0", "--memory", "--json", "--exit-with-parent", "--log-level", "warning"}
	command := exec.CommandContext(ctx, cmp.Or(os.Getenv("AZUL_BIN"), "azul"), append(args, flags...)...)
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "AZUL_") })
	command.Stderr = t.Output()
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 10 * time.Second
	t.Cleanup(func() {
		stop()
		_ = command.Wait()
	})
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		t.Fatalf("cannot run azul; put it on PATH or name it in AZUL_BIN: %v", err)
	}

	defer time.AfterFunc(time.Minute, stop).Stop()
	var ready struct{ GRPC string }
	if err := json.NewDecoder(stdout).Decode(&ready); err != nil {
		t.Fatalf("azul serve did not get ready: %v", err)
	}
	client, err := azul.NewClient(azul.Options{Address: ready.GRPC})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return &Server{Address: ready.GRPC, Client: client}
}
