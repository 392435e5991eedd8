// Driver makes the calls that stdin names with the Go client.
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/status"

	"example.com/azul-arena/clients/go/azul"
	"example.com/azul-arena/clients/go/azulv1"
)

var (
	input       = bufio.NewScanner(os.Stdin)
	client      *azul.Client
	intercepted []any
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
		options.DialOptions = []grpc.DialOption{grpc.WithChainUnaryInterceptor(noteCall), grpc.WithChainStreamInterceptor(noteStream)}
		intercepted = nil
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
	case "noting-tournament":
		err = client.PlayTournamentWithNotes(ctx, args[0], func(turn *azulv1.Turn, start *azulv1.Start) (*azulv1.Answer, error) {
			move, err := bot(turn, start)
			return &azulv1.Answer{Move: move, Value: new(1.5), Note: args[1]}, err
		})
	case "stub":
		reply, err := client.Testing.DropStreams(ctx, &azulv1.DropStreamsRequest{MatchId: args[0]})
		return []any{reply.GetDropped()}, err
	case "replay":
		reply, err := client.Matches.Replay(ctx, &azulv1.ReplayRequest{Source: &azulv1.ReplayRequest_MatchId{MatchId: args[0]}})
		return []any{len(reply.GetFrames())}, err
	case "intercepted":
		return intercepted, nil
	case "evaluate":
		move, _ := azul.ParseMove(args[1])
		reply, err := client.Evaluate(ctx, args[0], move)
		return withMoves(reply.GetLegalMoves(), reply.GetNextState().GetPosition()), err
	default:
		return manage(ctx, command, args)
	}
	return nil, err
}

// manage makes the calls of an app's backend.
func manage(ctx context.Context, command string, args []string) (results []any, err error) {
	switch command {
	case "list":
		filters := &azulv1.ListMatchesRequest{Labels: map[string]string{"club": args[1]}, PlayerId: args[2], ToMove: true}
		page, err := client.WithToken(args[0]).ListMatches(ctx, filters)
		for _, match := range page.GetMatches() {
			results = append(results, match.Id)
		}
		return results, err
	case "take-back":
		event, err := client.WithToken(args[1]).TakeBack(ctx, &azulv1.TakeBackRequest{MatchId: args[0], Moves: number(args[2])})
		return []any{event.GetNumber()}, err
	case "reassign":
		request := &azulv1.ReassignSeatRequest{MatchId: args[0], Seat: number(args[2])}
		if args[3] == "open" {
			request.Holder = &azulv1.ReassignSeatRequest_Open{Open: true}
		} else if args[3] != "" {
			request.Holder = &azulv1.ReassignSeatRequest_Bot{Bot: args[3]}
		}
		done, err := client.WithToken(args[1]).ReassignSeat(ctx, request)
		if err != nil {
			return nil, err
		}
		return []any{done.Event.Number, done.Token, done.Invitation}, nil
	case "pause":
		err = client.WithToken(args[1]).PauseMatch(ctx, args[0])
	case "resume":
		err = client.WithToken(args[1]).ResumeMatch(ctx, args[0])
	case "abort":
		err = client.WithToken(args[1]).AbortMatch(ctx, args[0])
	case "delete":
		err = client.WithToken(args[1]).DeleteMatch(ctx, args[0])
	case "leave":
		err = client.Seat(args[0], args[1], 0).Leave(ctx)
	case "erase":
		player := &azulv1.ErasePlayerRequest_PlayerId{PlayerId: args[2]}
		count, err := client.WithToken(args[1]).ErasePlayer(ctx, &azulv1.ErasePlayerRequest{MatchId: args[0], Player: player})
		return []any{count}, err
	case "rematch":
		seat, err := client.Seat(args[0], args[1], 0).Rematch(ctx)
		if err != nil {
			return nil, err
		}
		return []any{seat.MatchID, seat.Index}, nil
	case "await-rematch":
		for frame, err := range client.WatchUntilRematch(ctx, args[0], number(args[1])) {
			if err != nil {
				return nil, err
			}
			say("event", frame.Event.Number)
		}
	case "feed":
		left := number(args[1])
		for entry, err := range client.WatchFeed(ctx, args[0]) {
			if err != nil {
				return nil, err
			}
			say("entry", entry.Cursor)
			if left--; left == 0 {
				break
			}
		}
	case "version":
		info, err := client.GetInfo(ctx)
		return []any{info.GetVersion()}, err
	case "render":
		text, err := client.Render(ctx, &azulv1.RenderRequest{Position: args[0], Notation: args[1]})
		return []any{strings.ReplaceAll(text, "\n", "\t")}, err
	case "submit-and-wait":
		move, _ := azul.ParseMove(args[2])
		reply, err := client.Seat(args[0], args[1], 0).SubmitAndWait(ctx, move, number(args[3]), time.Minute)
		return []any{reply.GetMatch().GetTurn(), len(reply.GetEvents())}, err
	case "await-turn":
		match, err := client.Seat(args[0], args[1], 0).AwaitTurn(ctx, time.Minute)
		return []any{match.GetTurn()}, err
	case "offer":
		match, err := client.Seat(args[0], args[1], 0).Offer(ctx, azulv1.OfferKind(number(args[2])), azulv1.OfferAction(number(args[3])))
		return []any{len(match.GetOffers())}, err
	case "hint":
		candidates, err := client.Seat(args[0], args[1], 0).Hint(ctx)
		if err != nil {
			return nil, err
		}
		return []any{azul.FormatMove(candidates[0].Move)}, nil
	case "add-time":
		event, err := client.WithToken(args[1]).AddTime(ctx, &azulv1.AddTimeRequest{MatchId: args[0], Seat: 1, Seconds: float64(number(args[2]))})
		return []any{event.GetNumber()}, err
	case "end":
		result, err := client.WithToken(args[1]).EndMatch(ctx, &azulv1.EndMatchRequest{MatchId: args[0], Winners: []int32{1}, Reason: args[2]})
		for _, winner := range result.GetWinners() {
			results = append(results, winner)
		}
		return results, err
	case "watch-token":
		token, err := client.WithToken(args[1]).CreateWatchToken(ctx, args[0], number(args[2]))
		return []any{token}, err
	case "revoke":
		count, err := client.RevokePlayer(ctx, args[0])
		return []any{count}, err
	case "first-text":
		for frame, err := range client.WatchWith(ctx, &azulv1.WatchMatchRequest{MatchId: args[0], WithText: true}) {
			return []any{frame.GetEvent().GetText()}, err
		}
	case "next-ending":
		filters := &azulv1.WatchFeedRequest{FromNow: true, Labels: map[string]string{"club": args[0]}, Kinds: []string{"ended"}}
		for entry, err := range client.WatchFeedWith(ctx, filters) {
			return []any{entry.GetMatchId()}, err
		}
	case "poll":
		entries, err := client.PollFeed(ctx, args[0], time.Duration(number(args[1]))*time.Second)
		for _, entry := range entries {
			results = append(results, entry.Cursor)
		}
		return results, err
	default:
		panic(command)
	}
	return nil, err
}

func noteCall(ctx context.Context, method string, request, reply any, conn *grpc.ClientConn, next grpc.UnaryInvoker, options ...grpc.CallOption) error {
	intercepted = append(intercepted, path.Base(method))
	return next(ctx, method, request, reply, conn, options...)
}

func noteStream(ctx context.Context, kind *grpc.StreamDesc, conn *grpc.ClientConn, method string, next grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	intercepted = append(intercepted, path.Base(method))
	return next(ctx, kind, conn, method, options...)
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
