// Driver makes the calls that stdin names with the Go client.
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc/status"

	"example.com/azul-arena/clients/go/azul"
	"example.com/azul-arena/clients/go/azulv1"
)

var (
	input  = bufio.NewScanner(os.Stdin)
	client *azul.Client
)

func main() {
	for input.Scan() {
		words := strings.Split(input.Text(), "\t")
		if results, err := run(context.Background(), words[0], words[1:]); err != nil {
			say("error", int(status.Code(err)), int(azul.ReasonOf(err)), strings.ReplaceAll(err.Error(), "\n", " "))
		} else {
			say("ok", results...)
		}
	}
}

func run(ctx context.Context, command string, args []string) (results []any, err error) {
	switch command {
	case "connect":
		options := azul.Options{Address: args[0], APIKey: args[1], RetryFor: time.Duration(number(args[3])) * time.Second}
		if options.RetryFor == 0 {
			options.RetryFor = -1
		}
		if args[2] != "" {
			options.TLS = &tls.Config{}
		}
		if pem, err := os.ReadFile(args[2]); err == nil {
			options.TLS.RootCAs = x509.NewCertPool()
			options.TLS.RootCAs.AppendCertsFromPEM(pem)
		}
		if client != nil {
			client.Close()
		}
		client, err = azul.NewClient(options)
	case "notation":
		move, err := azul.ParseMove(args[0])
		return []any{azul.FormatMove(move)}, err
	case "create":
		created, err := client.CreateMatch(ctx, &azulv1.CreateMatchRequest{Seed: new(uint64(number(args[0]))), CreatorToken: args[1]})
		return []any{created.GetMatch().GetId(), created.GetCreatorToken()}, err
	case "join":
		request := &azulv1.JoinMatchRequest{MatchId: args[0], Name: args[1], Invitation: args[3]}
		if args[2] != "" {
			request.Seat = new(number(args[2]))
		}
		seat, err := client.JoinWith(ctx, request)
		if err != nil {
			return nil, err
		}
		return []any{seat.Index, seat.Token}, nil
	case "get":
		match, err := client.WithToken(args[1]).GetMatch(ctx, args[0])
		return withMoves(match.GetLegalMoves(), match.GetTurn()), err
	case "record":
		record, err := client.WithToken(args[1]).GetRecord(ctx, args[0])
		return []any{strings.ReplaceAll(record, "\n", "\t")}, err
	case "submit":
		move, err := azul.ParseMove(args[2])
		if err != nil {
			return nil, err
		}
		event, err := client.Seat(args[0], args[1], 0).Submit(ctx, move, number(args[3]))
		return []any{event.GetNumber()}, err
	case "resign":
		err = client.Seat(args[0], args[1], 0).Resign(ctx)
	case "watch":
		for frame, err := range client.WithToken(args[1]).Watch(ctx, args[0], number(args[2])) {
			if err != nil {
				return nil, err
			}
			say("event", frame.Event.Number, frame.State.Position)
			if frame.Event.Number == number(args[3]) {
				break
			}
		}
	case "play":
		result, err := client.Seat(args[0], args[1], number(args[2])).Play(ctx, bot)
		for _, score := range result.GetScores() {
			results = append(results, score)
		}
		return results, err
	case "tournament":
		err = client.PlayTournament(ctx, args[0], bot)
	case "stub":
		reply, err := client.Testing.DropStreams(ctx, &azulv1.DropStreamsRequest{MatchId: args[0]})
		return []any{reply.GetDropped()}, err
	default:
		panic(command)
	}
	return nil, err
}

func bot(turn *azulv1.Turn, start *azulv1.Start) (*azulv1.Move, error) {
	say("turn", withMoves(turn.LegalMoves, turn.Number, start.RngSeed)...)
	input.Scan()
	return azul.ParseMove(input.Text())
}

func withMoves(moves []*azulv1.Move, words ...any) []any {
	for _, move := range moves {
		words = append(words, azul.FormatMove(move))
	}
	return words
}

func number(word string) int32 {
	value, _ := strconv.Atoi(word)
	return int32(value)
}

func say(line string, words ...any) {
	for _, word := range words {
		line += fmt.Sprintf("\t%v", word)
	}
	fmt.Println(line)
}
