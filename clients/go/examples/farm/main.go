// Farm plays both seats of many matches on one PlayMany stream, and chooses for many turns at once.
// Its argument is the number of matches.
package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/azul-arena/clients/go/azul"
	"example.com/azul-arena/clients/go/azulv1"
)

// choose returns a move for each turn. A network would judge all these positions in one batch.
func choose(turns []*azulv1.Turn) []*azulv1.Move {
	moves := make([]*azulv1.Move, len(turns))
	for i, turn := range turns {
		moves[i] = turn.LegalMoves[rand.N(len(turn.LegalMoves))]
	}
	return moves
}

// play attaches the seats to a new stream, and plays until none is left or the stream breaks.
// The map's keys are the seats' tags, and a seat is deleted from it when its match is over.
func play(ctx context.Context, client *azul.Client, seats map[uint32]*azul.Seat) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := client.Matches.PlayMany(ctx, grpc.WaitForReady(true))
	if err != nil {
		return err
	}

	// A goroutine sends, because the server stops reading from a client that does not receive.
	// A seat has one request under way at a time, so the channel never fills.
	outbox := make(chan []*azulv1.SeatRequest, len(seats)+1)
	defer close(outbox)
	go func() {
		for requests := range outbox {
			for some := range slices.Chunk(requests, 1000) { // A message may have 1 MiB.
				// A failed Send says only that the stream has ended; Recv says why.
				_ = stream.Send(&azulv1.PlayManyRequest{Requests: some})
			}
		}
	}()

	var attaches []*azulv1.SeatRequest
	for tag, seat := range seats {
		attach := &azulv1.Attach{MatchId: seat.MatchID, Token: seat.Token}
		attaches = append(attaches, &azulv1.SeatRequest{Tag: tag, Kind: &azulv1.SeatRequest_Attach{Attach: attach}})
	}
	outbox <- attaches

	for len(seats) > 0 {
		heard, err := stream.Recv()
		if err != nil {
			return err
		}
		var tags []uint32
		var turns []*azulv1.Turn
		for _, response := range heard.Responses {
			switch kind := response.Kind.(type) {
			case *azulv1.SeatResponse_Turn:
				tags, turns = append(tags, response.Tag), append(turns, kind.Turn)
			case *azulv1.SeatResponse_Refused:
				log.Printf("seat %d: %s", response.Tag, kind.Refused.Message)
			case *azulv1.SeatResponse_Over:
				delete(seats, response.Tag)
			case *azulv1.SeatResponse_Failed:
				if seats[response.Tag] != nil {
					return status.Error(codes.Code(kind.Failed.Code), kind.Failed.Message)
				}
			}
		}
		var answers []*azulv1.SeatRequest
		for i, move := range choose(turns) {
			answer := &azulv1.Answer{Turn: turns[i].Number, Move: move}
			answers = append(answers, &azulv1.SeatRequest{Tag: tags[i], Kind: &azulv1.SeatRequest_Answer{Answer: answer}})
		}
		outbox <- answers
	}
	return nil
}

func run(ctx context.Context, matches int) error {
	client, err := azul.NewClient(azul.Options{})
	if err != nil {
		return err
	}
	defer client.Close()

	seats := map[uint32]*azul.Seat{}
	for range matches {
		created, err := client.CreateMatch(ctx, &azulv1.CreateMatchRequest{})
		if err != nil {
			return err
		}
		for _, name := range []string{"Go 1", "Go 2"} {
			seat, err := client.Join(ctx, created.Match.Id, name)
			if err != nil {
				return err
			}
			seats[uint32(len(seats))] = seat
		}
	}
	// A broken stream forfeits nothing: on the next one, each open turn is sent again.
	for err = play(ctx, client, seats); status.Code(err) == codes.Unavailable; err = play(ctx, client, seats) {
		time.Sleep(200 * time.Millisecond)
	}
	if err == nil {
		fmt.Printf("Played %d matches\n", matches)
	}
	return err
}

func main() {
	matches := 100
	if len(os.Args) > 1 {
		var err error
		if matches, err = strconv.Atoi(os.Args[1]); err != nil || matches < 1 {
			log.Fatalf("%q is not a number of matches", os.Args[1])
		}
	}
	if err := run(context.Background(), matches); err != nil {
		log.Fatal(err)
	}
}
