package azul

import (
	"context"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"

	"example.com/azul-arena/clients/go/azulv1"
)

const (
	firstPause   = 50 * time.Millisecond
	longestPause = time.Second
	attemptLimit = 30 * time.Second
	// For a call that the server may rightly hold for a minute.
	longAttemptLimit = attemptLimit + time.Minute
	// A server that has never answered is more likely misnamed than down.
	firstContact = 5 * time.Second
)

// pauses doubles the wait between attempts. The jitter keeps clients from returning all at once.
type pauses struct{ last time.Duration }

func (p *pauses) wait(ctx context.Context) error {
	p.last = min(max(2*p.last, firstPause), longestPause)
	select {
	case <-time.After(p.last/2 + rand.N(p.last/2)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// retry repeats a call through an outage. The request must be one that is safe to repeat.
func retry[Request, Reply any](
	ctx context.Context, c *Client,
	call func(context.Context, Request, ...grpc.CallOption) (*Reply, error), request Request,
) (*Reply, error) {
	return retryWithin(ctx, c, attemptLimit, call, request)
}

// retryWithin is retry with another limit on the time of each attempt.
func retryWithin[Request, Reply any](
	ctx context.Context, c *Client, limit time.Duration,
	call func(context.Context, Request, ...grpc.CallOption) (*Reply, error), request Request,
) (*Reply, error) {
	var pause pauses
	var outage time.Time
	for {
		attempt, cancel := context.WithTimeout(ctx, limit)
		reply, err := call(attempt, request)
		cancel()
		if err == nil || !toError(err).lost {
			c.reached.Store(true)
		}
		if err == nil {
			return reply, nil
		}
		if final := c.final(ctx, err); final != nil {
			return nil, final
		}
		if outage.IsZero() {
			outage = time.Now()
		}
		if waited := time.Since(outage); waited > c.retryFor || waited > firstContact && !c.reached.Load() {
			failure := toError(err)
			if failure.lost {
				failure.Code = codes.Unavailable
				failure.Message = "cannot reach " + c.address + ": " + failure.Message
			}
			return nil, failure
		}
		if err := pause.wait(ctx); err != nil {
			return nil, err
		}
	}
}

// final returns the error to report, or nil if another attempt may succeed.
func (c *Client) final(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failure := toError(err); !failure.passing() || c.conn.GetState() == connectivity.Shutdown {
		return failure
	}
	return nil
}

// reconnect waits, after a stream has broken, until the server answers again.
func (c *Client) reconnect(ctx context.Context, pause *pauses, cause error) error {
	if err := c.final(ctx, cause); err != nil {
		return err
	}
	if err := pause.wait(ctx); err != nil {
		return err
	}
	// The one cheap call that a tournament's server answers too.
	_, err := retry(ctx, c, c.Matches.ListMatches, &azulv1.ListMatchesRequest{PageSize: 1})
	if ReasonOf(err) == azulv1.ErrorReason_ERROR_REASON_API_KEY_REQUIRED {
		return nil // A client with only a seat's token is refused, which is an answer too.
	}
	return err
}
