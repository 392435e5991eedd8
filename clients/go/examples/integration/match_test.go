// An integration test that starts its own server. Copy it to begin yours.
package integration

import (
	"slices"
	"testing"

	"example.com/azul-arena/clients/go/azul"
	"example.com/azul-arena/clients/go/azultest"
	"example.com/azul-arena/clients/go/azulv1"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestMatch(t *testing.T) {
	ctx, client := t.Context(), azultest.StartServer(t).Client

	t.Run("a move out of turn is refused with its reason", func(t *testing.T) {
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
	})

	t.Run("equal scores and rows in the last round share the win", func(t *testing.T) {
		// Each wall lacks one blue tile in its top row, and only the second seat has yet to take it.
		const position = "azul1 official 5 draft 2 1 B/-/-/-/- * ? 0,0,0,0,0" +
			" 3:B/-/-/-/-:.YRKW/...../...../...../.....:- 3:-/-/-/-/-:.YRKW/...../...../...../.....:-"
		start := &azulv1.CreateMatchRequest_Position{Position: position}
		id := must(client.CreateMatch(ctx, &azulv1.CreateMatchRequest{Start: start})).Match.Id
		must(client.Join(ctx, id, "Ada"))
		grace := must(client.Join(ctx, id, "Grace"))

		must(grace.Submit(ctx, must(azul.ParseMove("1B1")), 0))

		result := must(client.GetMatch(ctx, id)).GetResult()
		if !slices.Equal(result.GetWinners(), []int32{0, 1}) {
			t.Errorf("got %v, want a shared win", result)
		}
	})

	t.Run("a seat that runs out of time loses", func(t *testing.T) {
		id := must(client.CreateMatch(ctx, &azulv1.CreateMatchRequest{Clock: &azulv1.Clock{MoveSeconds: 60}})).Match.Id
		must(client.Testing.StopClock(ctx, &azulv1.StopClockRequest{MatchId: id}))
		must(client.Join(ctx, id, "Ada"))
		grace := must(client.Join(ctx, id, "Grace"))

		must(client.Testing.AdvanceClock(ctx, &azulv1.AdvanceClockRequest{MatchId: id, Seconds: 61}))

		winners := must(client.GetMatch(ctx, id)).GetResult().GetWinners()
		if len(winners) != 1 || winners[0] != grace.Index {
			t.Errorf("the winners are %v, want only Grace", winners)
		}
	})
}
