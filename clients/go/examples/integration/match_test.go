// Integration tests that start their own servers. Copy this file to begin yours.
package integration

import (
	"log"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/azul-arena/clients/go/azul"
	"example.com/azul-arena/clients/go/azultest"
	"example.com/azul-arena/clients/go/azulv1"
)

// client is connected to the server that the tests share.
var client *azul.Client

func TestMain(m *testing.M) {
	server, err := azultest.Start("--stop-clocks", "--api-key", "key")
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	client = server.Client
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAMoveOutOfTurnIsRefusedWithItsReason(t *testing.T) {
	ctx := t.Context()
	id := must(client.CreateMatch(ctx, &azulv1.CreateMatchRequest{Seed: new(uint64(7))})).Match.Id
	ada, grace := must(client.Join(ctx, id, "Ada")), must(client.Join(ctx, id, "Grace"))
	move := must(client.GetMatch(ctx, id)).LegalMoves[0]

	_, err := grace.Submit(ctx, move, 0)
	if azul.ReasonOf(err) != azulv1.ErrorReason_ERROR_REASON_NOT_YOUR_TURN {
		t.Errorf("got %v, want NOT_YOUR_TURN", err)
	}
	if got := must(ada.Submit(ctx, move, 0)).GetMoved().Notation; got != azul.FormatMove(move) {
		t.Errorf("played %s, want %s", got, azul.FormatMove(move))
	}
}

func TestATieIsASharedWin(t *testing.T) {
	ctx := t.Context()
	tie := must(client.NamedEndings(ctx))["tie"]
	start := &azulv1.CreateMatchRequest_Position{Position: tie.Position}
	id := must(client.CreateMatch(ctx, &azulv1.CreateMatchRequest{Start: start})).Match.Id
	ada := must(client.Join(ctx, id, "Ada"))
	must(client.Join(ctx, id, "Grace"))

	must(ada.Submit(ctx, must(azul.ParseMove(tie.Notation)), 0))

	result := must(client.GetMatch(ctx, id)).GetResult()
	if !slices.Equal(result.GetWinners(), []int32{0, 1}) {
		t.Errorf("got %v, want a shared win", result)
	}
}

func TestASeatThatRunsOutOfTimeLoses(t *testing.T) {
	ctx := t.Context()
	id := must(client.CreateMatch(ctx, &azulv1.CreateMatchRequest{Clock: &azulv1.Clock{MoveSeconds: 60}})).Match.Id
	must(client.Join(ctx, id, "Ada"))
	grace := must(client.Join(ctx, id, "Grace"))

	must(client.Testing.AdvanceClock(ctx, &azulv1.AdvanceClockRequest{MatchId: id, Seconds: 61}))

	winners := must(client.GetMatch(ctx, id)).GetResult().GetWinners()
	if !slices.Equal(winners, []int32{grace.Index}) {
		t.Errorf("the winners are %v, want only Grace", winners)
	}
}

func TestAMatchSurvivesACrash(t *testing.T) {
	ctx, server := t.Context(), azultest.StartServer(t, "--data", t.TempDir())
	id := must(server.Client.CreateMatch(ctx, nil)).Match.Id
	getOverHTTP := func() (*http.Response, error) {
		url := "http://" + server.HTTPAddress + "/azul.v1.MatchService/GetMatch"
		return http.Post(url, "application/json", strings.NewReader(`{"matchId": "`+id+`"}`))
	}

	server.Kill()
	if _, err := getOverHTTP(); err == nil {
		t.Error("a killed server answered")
	}
	if err := server.Restart(); err != nil {
		t.Fatal(err)
	}

	must(server.Client.Join(ctx, id, "Ada"))
	reply := must(getOverHTTP())
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		t.Errorf("got %s over HTTP, want the match", reply.Status)
	}
}
