package azul

import (
	"cmp"
	"context"
	"io"
	"iter"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"example.com/azul-arena/clients/go/azulv1"
)

// Watch yields each event after the given number (0 for all), with the game's state after it, until
// the match ends. A broken stream is resumed with no gap and no repeat. An error ends the sequence.
func (c *Client) Watch(ctx context.Context, matchID string, after int32) iter.Seq2[*azulv1.WatchMatchResponse, error] {
	return c.WatchWith(ctx, &azulv1.WatchMatchRequest{MatchId: matchID, After: after})
}

// WatchUntilRematch is like [Client.Watch], but goes on after the end until the match has a rematch.
func (c *Client) WatchUntilRematch(ctx context.Context, matchID string, after int32) iter.Seq2[*azulv1.WatchMatchResponse, error] {
	return c.WatchWith(ctx, &azulv1.WatchMatchRequest{MatchId: matchID, After: after, UntilRematch: true})
}

// WatchWith is like [Client.Watch], with any of the request's settings, such as WithText.
func (c *Client) WatchWith(ctx context.Context, wish *azulv1.WatchMatchRequest) iter.Seq2[*azulv1.WatchMatchResponse, error] {
	return func(yield func(*azulv1.WatchMatchResponse, error) bool) {
		request := &azulv1.WatchMatchRequest{Token: c.token, WithState: true}
		proto.Merge(request, wish)
		err := follow(ctx, c, c.Matches.WatchMatch, request, func(frame *azulv1.WatchMatchResponse) bool {
			request.After = frame.GetEvent().GetNumber()
			return yield(frame, nil) && (request.UntilRematch || frame.GetEvent().GetEnded() == nil)
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// WatchFeed yields every event of every match after a cursor ("" for all). It takes the admin key.
// A broken stream is resumed with no gap and no repeat. Only an error ends the sequence.
func (c *Client) WatchFeed(ctx context.Context, after string) iter.Seq2[*azulv1.FeedEntry, error] {
	return c.WatchFeedWith(ctx, &azulv1.WatchFeedRequest{After: after})
}

// WatchFeedWith is like [Client.WatchFeed], but can start from now, and filter by label and kind.
func (c *Client) WatchFeedWith(ctx context.Context, wish *azulv1.WatchFeedRequest) iter.Seq2[*azulv1.FeedEntry, error] {
	return func(yield func(*azulv1.FeedEntry, error) bool) {
		request := proto.CloneOf(wish)
		err := follow(ctx, c, c.Matches.WatchFeed, request, func(reply *azulv1.WatchFeedResponse) bool {
			request.After = cmp.Or(reply.GetEntry().GetCursor(), reply.Cursor)
			return reply.Entry == nil || yield(reply.Entry, nil)
		})
		if err != nil {
			yield(nil, err)
		}
	}
}

// PollFeed returns the feed's next entries after a cursor. If there is none yet, it waits for as
// long as given, and a minute at most. It takes the admin key.
func (c *Client) PollFeed(ctx context.Context, after string, wait time.Duration) ([]*azulv1.FeedEntry, error) {
	request := &azulv1.PollFeedRequest{After: after, WaitSeconds: new(wait.Seconds())}
	reply, err := retryWithin(ctx, c, longAttemptLimit, c.Matches.PollFeed, request)
	return reply.GetEntries(), err
}

// follow hands each message of a stream to take, until that returns false or the server ends the
// stream. A broken stream is opened again with the same request, which take must keep up to date.
func follow[Request, Reply any](
	ctx context.Context, c *Client,
	open func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Reply], error),
	request Request, take func(*Reply) bool,
) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var pause pauses
	for {
		stream, err := open(ctx, request)
		for err == nil {
			var reply *Reply
			if reply, err = stream.Recv(); err == nil {
				c.reached.Store(true)
				pause = pauses{}
				if !take(reply) {
					return nil
				}
			}
		}
		if err == io.EOF {
			return nil
		}
		if err := c.reconnect(ctx, &pause, err); err != nil {
			return err
		}
	}
}
