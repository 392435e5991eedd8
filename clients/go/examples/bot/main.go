// Bot joins the match that its argument names, or else plays the server's random bot.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"slices"

	"example.com/azul-arena/clients/go/azul"
	"example.com/azul-arena/clients/go/azulv1"
)

// choose takes the move that puts the most tiles on a line and the fewest on the floor.
func choose(turn *azulv1.Turn, _ *azulv1.Start) (*azulv1.Move, error) {
	return slices.MaxFunc(turn.LegalMoves, func(a, b *azulv1.Move) int {
		return worth(turn, a.GetTake()) - worth(turn, b.GetTake())
	}), nil
}

func worth(turn *azulv1.Turn, take *azulv1.Take) int {
	if take == nil {
		return 0 // A choice of column on the gray wall.
	}
	tiles := turn.State.Center
	if !take.GetCenter() {
		tiles = turn.State.Factories[take.GetFactory()-1].Tiles
	}
	taken, room := 0, 0
	for _, color := range tiles {
		if color == take.Color {
			taken++
		}
	}
	if line := take.GetLine(); line > 0 {
		room = int(line - turn.State.Boards[turn.Seat].Lines[line-1].Count)
	}
	fit := min(taken, room)
	return 2*fit - 3*(taken-fit) - (room - fit)
}

func run(ctx context.Context) error {
	client, err := azul.NewClient(azul.Options{})
	if err != nil {
		return err
	}
	defer client.Close()

	var matchID string
	if len(os.Args) > 1 {
		matchID = os.Args[1]
	} else {
		created, err := client.CreateMatch(ctx, &azulv1.CreateMatchRequest{Seats: []*azulv1.SeatPlan{{}, {Bot: "random"}}})
		if err != nil {
			return err
		}
		matchID = created.Match.Id
	}
	seat, err := client.Join(ctx, matchID, "Go")
	if err != nil {
		return err
	}
	result, err := seat.Play(ctx, choose)
	if err != nil {
		return err
	}
	fmt.Printf("Scored %d in seat %d\n", result.Scores[seat.Index], seat.Index+1)
	return nil
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
