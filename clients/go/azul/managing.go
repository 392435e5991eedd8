package azul

import (
	"context"
	"crypto/rand"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"example.com/azul-arena/clients/go/azulv1"
)

// ListMatches returns one page of the matches that pass the filters, newest first. With the
// creator's token from [Client.WithToken], it lists only the matches that were created with it.
func (c *Client) ListMatches(ctx context.Context, filters *azulv1.ListMatchesRequest) (*azulv1.ListMatchesResponse, error) {
	request := &azulv1.ListMatchesRequest{CreatorToken: c.token}
	proto.Merge(request, filters)
	return retry(ctx, c, c.Matches.ListMatches, request)
}

// TakeBack undoes the last moves of a match, and returns the event that says so. Like every call
// that manages a match, it takes the admin key, or the creator's token from [Client.WithToken].
func (c *Client) TakeBack(ctx context.Context, wish *azulv1.TakeBackRequest) (*azulv1.Event, error) {
	request := &azulv1.TakeBackRequest{CreatorToken: c.token, RequestId: rand.Text()}
	proto.Merge(request, wish)
	reply, err := retry(ctx, c, c.Matches.TakeBack, request)
	return reply.GetEvent(), err
}

// Reassignment says what became of a seat.
type Reassignment struct {
	Event *azulv1.Event
	// Token is the seat's new token. It is empty if the seat was opened, or went to a bot.
	Token string
	// Invitation is the new invitation of an opened seat, if joining it takes one.
	Invitation string
}

// ReassignSeat gives a seat to the holder that the request names, or else to a new random token.
func (c *Client) ReassignSeat(ctx context.Context, wish *azulv1.ReassignSeatRequest) (*Reassignment, error) {
	request := &azulv1.ReassignSeatRequest{
		CreatorToken: c.token,
		RequestId:    rand.Text(),
		Holder:       &azulv1.ReassignSeatRequest_Token{Token: rand.Text()},
	}
	proto.Merge(request, wish)
	reply, err := retry(ctx, c, c.Matches.ReassignSeat, request)
	if err != nil {
		return nil, err
	}
	return &Reassignment{Event: reply.Event, Token: request.GetToken(), Invitation: reply.Invitation}, nil
}

// PauseMatch stops play, the clock and the expiry.
func (c *Client) PauseMatch(ctx context.Context, matchID string) error {
	request := &azulv1.PauseMatchRequest{MatchId: matchID, CreatorToken: c.token, RequestId: rand.Text()}
	_, err := retry(ctx, c, c.Matches.PauseMatch, request)
	return err
}

// ResumeMatch lets a paused match go on.
func (c *Client) ResumeMatch(ctx context.Context, matchID string) error {
	request := &azulv1.ResumeMatchRequest{MatchId: matchID, CreatorToken: c.token, RequestId: rand.Text()}
	_, err := retry(ctx, c, c.Matches.ResumeMatch, request)
	return err
}

// AddTime gives a seat more time, and returns the event that says so.
func (c *Client) AddTime(ctx context.Context, wish *azulv1.AddTimeRequest) (*azulv1.Event, error) {
	request := &azulv1.AddTimeRequest{CreatorToken: c.token, RequestId: rand.Text()}
	proto.Merge(request, wish)
	reply, err := retry(ctx, c, c.Matches.AddTime, request)
	return reply.GetEvent(), err
}

// EndMatch ends a match with the winners that the request names.
func (c *Client) EndMatch(ctx context.Context, wish *azulv1.EndMatchRequest) (*azulv1.Result, error) {
	request := &azulv1.EndMatchRequest{CreatorToken: c.token}
	proto.Merge(request, wish)
	reply, err := retry(ctx, c, c.Matches.EndMatch, request)
	return reply.GetResult(), err
}

// CreateWatchToken returns a token that can only read the match, so many moves late, and needs no
// API key.
func (c *Client) CreateWatchToken(ctx context.Context, matchID string, lagMoves int32) (string, error) {
	request := &azulv1.CreateWatchTokenRequest{MatchId: matchID, CreatorToken: c.token, LagMoves: lagMoves}
	reply, err := retry(ctx, c, c.Matches.CreateWatchToken, request)
	return reply.GetToken(), err
}

// RevokePlayer ends every token of a player. It takes the admin key, and returns how many matches
// its last attempt changed.
func (c *Client) RevokePlayer(ctx context.Context, playerID string) (int32, error) {
	request := &azulv1.RevokePlayerRequest{PlayerId: playerID, RequestId: rand.Text()}
	reply, err := retryWithin(ctx, c, longAttemptLimit, c.Matches.RevokePlayer, request)
	return reply.GetMatches(), err
}

// AbortMatch ends a match with no winner.
func (c *Client) AbortMatch(ctx context.Context, matchID string) error {
	_, err := retry(ctx, c, c.Matches.AbortMatch, &azulv1.AbortMatchRequest{MatchId: matchID, CreatorToken: c.token})
	return err
}

// DeleteMatch removes a match for good.
func (c *Client) DeleteMatch(ctx context.Context, matchID string) error {
	attempts := 0
	attempt := func(ctx context.Context, request *azulv1.DeleteMatchRequest, _ ...grpc.CallOption) (*azulv1.DeleteMatchResponse, error) {
		attempts++
		return c.Matches.DeleteMatch(ctx, request)
	}
	_, err := retry(ctx, c, attempt, &azulv1.DeleteMatchRequest{MatchId: matchID, CreatorToken: c.token})
	if attempts > 1 && ReasonOf(err) == azulv1.ErrorReason_ERROR_REASON_MATCH_NOT_FOUND {
		return nil // An earlier attempt worked, and its reply was lost.
	}
	return err
}

// ErasePlayer removes a player's name and id from one match, or from all if the request names none.
// It returns how many matches its last attempt changed.
func (c *Client) ErasePlayer(ctx context.Context, wish *azulv1.ErasePlayerRequest) (int32, error) {
	request := &azulv1.ErasePlayerRequest{CreatorToken: c.token}
	proto.Merge(request, wish)
	reply, err := retryWithin(ctx, c, longAttemptLimit, c.Matches.ErasePlayer, request)
	return reply.GetMatches(), err
}
