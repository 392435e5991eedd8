package azul

import (
	"context"
	"crypto/rand"
	"time"

	"google.golang.org/protobuf/proto"

	"example.com/azul-arena/clients/go/azulv1"
)

// Seat is a place at a match. Save its fields to go on from another process with [Client.Seat].
type Seat struct {
	MatchID string
	// Index counts from 0.
	Index int32
	// Token plays the seat, so keep it secret.
	Token string

	client *Client
}

// Bot chooses one of a turn's legal moves. start holds what is fixed for the whole match.
type Bot func(turn *azulv1.Turn, start *azulv1.Start) (*azulv1.Move, error)

// NotingBot gives its move in an answer, which may also hold a value and a note. The client sets the
// answer's Turn.
type NotingBot func(turn *azulv1.Turn, start *azulv1.Start) (*azulv1.Answer, error)

func (bot Bot) answer(turn *azulv1.Turn, start *azulv1.Start) (*azulv1.Answer, error) {
	move, err := bot(turn, start)
	return &azulv1.Answer{Move: move}, err
}

// GetMatch returns the seat's match as it stands, even if it is private.
func (s *Seat) GetMatch(ctx context.Context) (*azulv1.Match, error) {
	return s.client.GetMatch(ctx, s.MatchID)
}

// Submit plays a move as the answer to a turn (a match's Turn), and returns its event.
func (s *Seat) Submit(ctx context.Context, move *azulv1.Move, turn int32) (*azulv1.Event, error) {
	reply, err := retry(ctx, s.client, s.client.Matches.SubmitMove, &azulv1.SubmitMoveRequest{
		MatchId: s.MatchID, Token: s.Token, Turn: turn, Move: move, RequestId: rand.Text(),
	})
	return reply.GetEvent(), err
}

// SubmitAndWait is [Seat.Submit], which then waits as [Seat.AwaitTurn] does. It also gives what
// happened meanwhile.
func (s *Seat) SubmitAndWait(ctx context.Context, move *azulv1.Move, turn int32, wait time.Duration) (*azulv1.SubmitMoveResponse, error) {
	return retryWithin(ctx, s.client, longAttemptLimit, s.client.Matches.SubmitMove, &azulv1.SubmitMoveRequest{
		MatchId: s.MatchID, Token: s.Token, Turn: turn, Move: move, RequestId: rand.Text(), WaitSeconds: new(wait.Seconds()),
	})
}

// AwaitTurn returns the match once this seat is to move, the match is over, or the wait has passed,
// which is a minute at most.
func (s *Seat) AwaitTurn(ctx context.Context, wait time.Duration) (*azulv1.Match, error) {
	request := &azulv1.GetMatchRequest{MatchId: s.MatchID, Token: s.Token, WaitSeconds: wait.Seconds()}
	reply, err := retryWithin(ctx, s.client, longAttemptLimit, s.client.Matches.GetMatch, request)
	return reply.GetMatch(), err
}

// Offer makes an offer, which accepts it if the others have made it; or declines or withdraws it.
func (s *Seat) Offer(ctx context.Context, kind azulv1.OfferKind, action azulv1.OfferAction) (*azulv1.Match, error) {
	request := &azulv1.OfferRequest{MatchId: s.MatchID, Token: s.Token, Kind: kind, Action: action, RequestId: rand.Text()}
	reply, err := retry(ctx, s.client, s.client.Matches.Offer, request)
	return reply.GetMatch(), err
}

// Hint returns the best moves of the seat's turn, if the match's policy allows hints.
func (s *Seat) Hint(ctx context.Context) ([]*azulv1.Candidate, error) {
	request := &azulv1.AnalyzeRequest{MatchId: s.MatchID, Token: s.Token}
	reply, err := retryWithin(ctx, s.client, longAttemptLimit, s.client.Bots.Analyze, request)
	return reply.GetCandidates(), err
}

// Resign forfeits the seat.
func (s *Seat) Resign(ctx context.Context) error {
	_, err := retry(ctx, s.client, s.client.Matches.Resign, &azulv1.ResignRequest{MatchId: s.MatchID, Token: s.Token})
	return err
}

// Leave gives the seat up, in a match that has not started.
func (s *Seat) Leave(ctx context.Context) error {
	_, err := retry(ctx, s.client, s.client.Matches.LeaveMatch, &azulv1.LeaveMatchRequest{MatchId: s.MatchID, Token: s.Token})
	return err
}

// Rematch returns this player's seat in the rematch of a finished match. The rematch starts once
// every player has asked for it.
func (s *Seat) Rematch(ctx context.Context) (*Seat, error) {
	reply, err := retry(ctx, s.client, s.client.Matches.Rematch, &azulv1.RematchRequest{MatchId: s.MatchID, Token: s.Token, RequestId: rand.Text()})
	if err != nil {
		return nil, err
	}
	return s.client.Seat(reply.GetMatch().GetId(), s.Token, reply.Seat), nil
}

// Play lets a bot play the seat until the match is over. The bot is asked once a turn, however often
// the connection breaks. Its error or illegal move ends Play, but forfeits nothing.
func (s *Seat) Play(ctx context.Context, bot Bot) (*azulv1.Result, error) {
	return s.play(ctx, bot.answer)
}

func (s *Seat) play(ctx context.Context, bot NotingBot) (*azulv1.Result, error) {
	talk := conversation{seat: s, bot: bot}
	for {
		result, err := talk.attach(ctx)
		if err == nil {
			return result, nil
		}
		if talk.botFailed {
			return nil, err
		}
		if err := s.client.reconnect(ctx, &talk.pause, err); err != nil {
			return nil, err
		}
	}
}

// conversation is what Play remembers from one stream to the next.
type conversation struct {
	seat      *Seat
	bot       NotingBot
	answer    *azulv1.Answer
	pause     pauses
	botFailed bool
}

// attach plays over one stream, until the match is over or the stream breaks.
func (c *conversation) attach(ctx context.Context) (*azulv1.Result, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.seat.client.Matches.Play(ctx)
	if err != nil {
		return nil, err
	}
	// A failed Send says only that the stream has ended; the next Recv says why.
	attach := &azulv1.Attach{MatchId: c.seat.MatchID, Token: c.seat.Token}
	_ = stream.Send(&azulv1.PlayRequest{Kind: &azulv1.PlayRequest_Attach{Attach: attach}})
	var start *azulv1.Start
	for {
		heard, err := stream.Recv()
		if err != nil {
			return nil, err
		}
		c.seat.client.reached.Store(true)
		switch kind := heard.Kind.(type) {
		case *azulv1.PlayResponse_Start:
			start = kind.Start
		case *azulv1.PlayResponse_Turn:
			if c.answer == nil || c.answer.Turn != kind.Turn.Number {
				answer, err := c.bot(kind.Turn, start)
				if err != nil {
					c.botFailed = true
					return nil, err
				}
				c.answer, c.pause = answerTo(kind.Turn, answer), pauses{}
			}
			_ = stream.Send(&azulv1.PlayRequest{Kind: &azulv1.PlayRequest_Answer{Answer: c.answer}})
		case *azulv1.PlayResponse_Refused:
			if refusal := refused(kind.Refused); !harmless[refusal.Reason] {
				return nil, refusal
			}
		case *azulv1.PlayResponse_Over:
			return kind.Over.Result, nil
		}
	}
}

// longestNote is all that a server keeps. It would refuse a message with a far longer one.
const longestNote = 1000

func answerTo(turn *azulv1.Turn, given *azulv1.Answer) *azulv1.Answer {
	answer := &azulv1.Answer{}
	proto.Merge(answer, given)
	note := []rune(answer.Note)
	answer.Turn, answer.Note = turn.Number, string(note[:min(len(note), longestNote)])
	return answer
}

// harmless holds the refusals after which the match goes on without the answer, or asks again.
var harmless = map[azulv1.ErrorReason]bool{
	azulv1.ErrorReason_ERROR_REASON_WRONG_TURN:     true,
	azulv1.ErrorReason_ERROR_REASON_NOT_YOUR_TURN:  true,
	azulv1.ErrorReason_ERROR_REASON_TIME_EXPIRED:   true,
	azulv1.ErrorReason_ERROR_REASON_SEAT_FORFEITED: true,
	azulv1.ErrorReason_ERROR_REASON_MATCH_OVER:     true,
	azulv1.ErrorReason_ERROR_REASON_MATCH_PAUSED:   true,
	azulv1.ErrorReason_ERROR_REASON_STORAGE_FAILED: true,
}
