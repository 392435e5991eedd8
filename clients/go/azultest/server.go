// Package azultest starts Azul Arena servers for integration tests.
package azultest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/azul-arena/clients/go/azul"
)

// Server is a server in test mode. Its matches are in memory, unless it was started with the flag
// --data or --database.
type Server struct {
	// Address is where it serves gRPC.
	Address string
	// HTTPAddress is the HOST:PORT where it serves HTTP.
	HTTPAddress string
	// Client is connected to it, with its API key.
	Client *azul.Client

	words   []string // of its command
	log     io.Writer
	command *exec.Cmd
}

var storageFlag = regexp.MustCompile(`^--(data|database)(=|$)`)

// StartServer runs $AZUL_BIN, or azul from PATH, on free ports with any further flags of
// `azul serve`. $AZUL_COMMAND can name a whole command, such as `uv tool run --from WHEEL azul`.
// AZUL_* variables are not passed on. The server stops when the test ends.
func StartServer(t testing.TB, flags ...string) *Server {
	t.Helper()
	server, err := start(t.Output(), flags)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

// Start is like [StartServer], but belongs to no test, so TestMain can share the server among all
// of them. Stop it with [Server.Close]. It ends with this process at the latest.
func Start(flags ...string) (*Server, error) {
	return start(os.Stderr, flags)
}

// Kill ends the server at once, as `kill -9` does.
func (s *Server) Kill() {
	_ = s.command.Process.Kill()
	_ = s.command.Wait()
}

// Restart kills the server if it is running, and starts it again on the same ports.
func (s *Server) Restart() error {
	s.Kill()
	_, httpPort, _ := net.SplitHostPort(s.HTTPAddress)
	ports := []string{"--http-port", httpPort}
	if !strings.HasPrefix(s.Address, "unix:") {
		_, port, _ := net.SplitHostPort(s.Address)
		ports = append(ports, "--port", port)
	}
	_, err := s.run(ports)
	return err
}

// Close closes the client, and asks the server to stop. It kills one that takes over ten seconds.
func (s *Server) Close() {
	_ = s.Client.Close()
	process := s.command.Process
	if process.Signal(os.Interrupt) != nil { // Windows has no such signal.
		_ = process.Kill()
	}
	defer time.AfterFunc(10*time.Second, func() { _ = process.Kill() }).Stop()
	_ = s.command.Wait()
}

func start(log io.Writer, flags []string) (*Server, error) {
	own := []string{"serve", "--test-mode", "--port", "0", "--http-port", "0", "--json", "--exit-with-parent", "--log-level", "warning"}
	if !slices.ContainsFunc(flags, storageFlag.MatchString) {
		own = append(own, "--memory")
	}
	program, err := azulProgram(log)
	if err != nil {
		return nil, err
	}
	s := &Server{words: slices.Concat(program, own, flags), log: log}
	ready, err := s.run(nil)
	if err != nil {
		return nil, err
	}
	s.Address, s.HTTPAddress = ready.GRPC, ready.HTTP
	if s.Client, err = azul.NewClient(azul.Options{Address: s.Address, APIKey: apiKey(flags)}); err != nil {
		s.Kill()
		return nil, err
	}
	return s, nil
}

// azulProgram runs a command's own Python directly, since only then can the server be killed.
func azulProgram(log io.Writer) ([]string, error) {
	line := os.Getenv("AZUL_COMMAND")
	if line == "" {
		return []string{cmp.Or(os.Getenv("AZUL_BIN"), "azul")}, nil
	}
	shell, flag := "sh", "-c"
	if runtime.GOOS == "windows" {
		shell, flag = "cmd", "/c"
	}
	command := exec.Command(shell, flag, line+" serve --print-python")
	command.Env, command.Stderr = environment(), log
	python, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("cannot run AZUL_COMMAND: %w", err)
	}
	return []string{strings.TrimSpace(string(python)), "-P", "-m", "azul"}, nil
}

func environment() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "AZUL_") })
}

func apiKey(flags []string) (key string) {
	for index, flag := range flags {
		if joined, ok := strings.CutPrefix(flag, "--api-key="); ok {
			key = joined
		} else if index > 0 && flags[index-1] == "--api-key" {
			key = flag
		}
	}
	return key
}

type readyLine struct{ GRPC, HTTP string }

// run starts the process, and waits until it is ready. The last flag of each name counts.
func (s *Server) run(ports []string) (ready readyLine, err error) {
	command := exec.Command(s.words[0], slices.Concat(s.words[1:], ports)...)
	command.Env = environment()
	command.Stderr = s.log
	command.WaitDelay = 10 * time.Second
	stdout, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return ready, fmt.Errorf("cannot run azul; put it on PATH or name it in AZUL_BIN: %w", err)
	}
	s.command = command
	defer time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() }).Stop()
	if err := json.NewDecoder(stdout).Decode(&ready); err != nil {
		s.Kill()
		return ready, fmt.Errorf("azul serve did not get ready: %w", err)
	}
	return ready, nil
}
