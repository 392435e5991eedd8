package azul

import (
	"context"
	"io"
	"iter"

	"example.com/azul-arena/clients/go/azulv1"
)

// Watch yields each event after the given number (0 for all), with the game's state after it, until
// the match's last. A broken stream is resumed with no gap and no repeat. An error ends the sequence.
func (c *Client) Watch(ctx context.Context, matchID string, after int32) iter.Seq2[*azulv1.WatchMatchResponse, error] {
	return func(yield func(*azulv1.WatchMatchResponse, error) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		var pause pauses
		for seen := after; ; {
			request := &azulv1.WatchMatchRequest{MatchId: matchID, Token: c.token, After: seen, WithState: true}
			stream, err := c.Matches.WatchMatch(ctx, request)
			for err == nil {
				var frame *azulv1.WatchMatchResponse
				if frame, err = stream.Recv(); err == nil {
					c.reached.Store(true)
					seen, pause = frame.GetEvent().GetNumber(), pauses{}
					if !yield(frame, nil) || frame.GetEvent().GetEnded() != nil {
						return
					}
				}
			}
			if err == io.EOF {
				return
			}
			if err := c.reconnect(ctx, &pause, err); err != nil {
				yield(nil, err)
				return
			}
		}
	}
}
