// Package azul plays, watches and tests matches on an Azul Arena server.
//
// It holds no rule of the game: the server says which moves are legal. Calls repeat themselves
// safely when the connection breaks, and fail with an [*Error] or the context's error.
package azul

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/protobuf/proto"

	"example.com/azul-arena/clients/go/azulv1"
)

// Options says how to reach a server. The zero value suits a server on this machine.
type Options struct {
	// Address is HOST:PORT or unix:PATH; $AZUL_SERVER or 127.0.0.1:50051 if empty.
	Address string
	// APIKey is the key that the server asks for; $AZUL_API_KEY if empty.
	APIKey string
	// TLS encrypts the connection. An empty tls.Config trusts the system's authorities.
	TLS *tls.Config
	// RetryFor is how long an outage may last before a call gives up: a minute if zero, and at most
	// five seconds until the server has answered once. If it is negative, no call is repeated.
	RetryFor time.Duration
	// DialOptions are applied after the client's own. Add an interceptor here, with
	// grpc.WithChainUnaryInterceptor or grpc.WithChainStreamInterceptor. It sees every attempt.
	DialOptions []grpc.DialOption
}

// Client is a connection to one server. It is safe for concurrent use.
type Client struct {
	// The generated stubs. They send the key, but don't retry.
	Matches     azulv1.MatchServiceClient
	Rules       azulv1.RulesServiceClient
	Bots        azulv1.BotServiceClient
	Testing     azulv1.TestingServiceClient
	Tournaments azulv1.TournamentServiceClient

	conn     *grpc.ClientConn
	address  string
	retryFor time.Duration
	reached  *atomic.Bool
	token    string
}

// largestReply is far above the largest Replay, which gRPC's own limit of 4 MiB would refuse.
const largestReply = 64 << 20

var (
	addressForm = regexp.MustCompile(`^(unix:.+|[^/\s]+:\d+)$`)
	keyForm     = regexp.MustCompile(`^[ -~]*$`)
)

// NewClient makes a client, which connects at its first call.
func NewClient(options Options) (*Client, error) {
	address := cmp.Or(options.Address, os.Getenv("AZUL_SERVER"), "127.0.0.1:50051")
	if !addressForm.MatchString(address) {
		return nil, invalid(fmt.Sprintf("%q is not HOST:PORT or unix:PATH", address))
	}
	key := strings.TrimSpace(cmp.Or(options.APIKey, os.Getenv("AZUL_API_KEY")))
	if !keyForm.MatchString(key) {
		return nil, invalid("an API key must be printable ASCII")
	}
	security := insecure.NewCredentials()
	if options.TLS != nil {
		security = credentials.NewTLS(options.TLS)
	}
	own := []grpc.DialOption{
		grpc.WithTransportCredentials(security),
		grpc.WithPerRPCCredentials(bearer(key)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 15 * time.Second, Timeout: 10 * time.Second}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestReply)),
		// gRPC's own pauses grow to two minutes, while a seat's clock runs.
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: firstPause, Multiplier: 2, MaxDelay: longestPause},
			MinConnectTimeout: attemptLimit,
		}),
	}
	conn, err := grpc.NewClient(address, append(own, options.DialOptions...)...)
	if err != nil {
		return nil, err
	}
	return &Client{
		Matches:     azulv1.NewMatchServiceClient(conn),
		Rules:       azulv1.NewRulesServiceClient(conn),
		Bots:        azulv1.NewBotServiceClient(conn),
		Testing:     azulv1.NewTestingServiceClient(conn),
		Tournaments: azulv1.NewTournamentServiceClient(conn),
		conn:        conn,
		address:     address,
		retryFor:    cmp.Or(options.RetryFor, time.Minute),
		reached:     new(atomic.Bool),
	}, nil
}

// Close ends the connection and every call on it.
func (c *Client) Close() error { return c.conn.Close() }

// WithToken returns a client on the same connection that can read a private match, given a seat's
// token, an invitation or the creator's token. With the creator's token it can also manage the match.
func (c *Client) WithToken(token string) *Client {
	reader := *c
	reader.token = token
	return &reader
}

// CreateMatch creates a match. With nil it has two seats and the official rules.
func (c *Client) CreateMatch(ctx context.Context, settings *azulv1.CreateMatchRequest) (*azulv1.CreateMatchResponse, error) {
	request := &azulv1.CreateMatchRequest{RequestId: rand.Text(), CreatorToken: rand.Text()}
	proto.Merge(request, settings)
	return retry(ctx, c, c.Matches.CreateMatch, request)
}

// GetMatch returns a match as it stands.
func (c *Client) GetMatch(ctx context.Context, matchID string) (*azulv1.Match, error) {
	reply, err := retry(ctx, c, c.Matches.GetMatch, &azulv1.GetMatchRequest{MatchId: matchID, Token: c.token})
	return reply.GetMatch(), err
}

// GetRecord returns a match so far as a text record.
func (c *Client) GetRecord(ctx context.Context, matchID string) (string, error) {
	reply, err := retry(ctx, c, c.Matches.GetRecord, &azulv1.GetRecordRequest{MatchId: matchID, Token: c.token})
	return reply.GetRecord(), err
}

// Evaluate returns the state and the legal moves of any position. If move is not nil, it also says
// what that move does there.
func (c *Client) Evaluate(ctx context.Context, position string, move *azulv1.Move) (*azulv1.EvaluateResponse, error) {
	return retry(ctx, c, c.Rules.Evaluate, &azulv1.EvaluateRequest{Position: position, Move: move})
}

// Render returns any position as plain text or as an SVG picture, with a move marked if one is given.
func (c *Client) Render(ctx context.Context, request *azulv1.RenderRequest) (string, error) {
	reply, err := retry(ctx, c, c.Rules.Render, request)
	return reply.GetText(), err
}

// GetInfo returns the server's version.
func (c *Client) GetInfo(ctx context.Context) (*azulv1.GetInfoResponse, error) {
	return retry(ctx, c, azulv1.NewServerServiceClient(c.conn).GetInfo, &azulv1.GetInfoRequest{})
}

// NamedEndings returns positions that one move ends in a known way, by their names, such as "tie".
// Only a server in test mode has them.
func (c *Client) NamedEndings(ctx context.Context) (map[string]*azulv1.NamedEnding, error) {
	reply, err := retry(ctx, c, c.Testing.ListNamedEndings, &azulv1.ListNamedEndingsRequest{})
	if err != nil {
		return nil, err
	}
	endings := map[string]*azulv1.NamedEnding{}
	for _, ending := range reply.Endings {
		endings[ending.Name] = ending
	}
	return endings, nil
}

// Join takes the first open seat of a match.
func (c *Client) Join(ctx context.Context, matchID, name string) (*Seat, error) {
	return c.JoinWith(ctx, &azulv1.JoinMatchRequest{MatchId: matchID, Name: name})
}

// JoinWith takes a chosen seat, or an invitation's.
func (c *Client) JoinWith(ctx context.Context, wish *azulv1.JoinMatchRequest) (*Seat, error) {
	request := &azulv1.JoinMatchRequest{RequestId: rand.Text(), Token: rand.Text()}
	proto.Merge(request, wish)
	reply, err := retry(ctx, c, c.Matches.JoinMatch, request)
	if err != nil {
		return nil, err
	}
	return c.Seat(request.MatchId, reply.Token, reply.Seat), nil
}

// Seat returns a seat that was taken earlier, from its saved token.
func (c *Client) Seat(matchID, token string, index int32) *Seat {
	return &Seat{MatchID: matchID, Index: index, Token: token, client: c.WithToken(token)}
}

// PlayTournament lets a bot play an entrant's matches until the tournament is over.
func (c *Client) PlayTournament(ctx context.Context, token string, bot Bot) error {
	return c.PlayTournamentWithNotes(ctx, token, bot.answer)
}

// PlayTournamentWithNotes is PlayTournament for a bot that adds values and notes to its moves.
func (c *Client) PlayTournamentWithNotes(ctx context.Context, token string, bot NotingBot) error {
	for {
		next, err := retry(ctx, c, c.Tournaments.NextMatch, &azulv1.NextMatchRequest{Token: token})
		if err != nil || next.Over {
			return err
		}
		if next.MatchId == "" {
			continue
		}
		// A match is gone if the tournament was interrupted.
		_, err = c.Seat(next.MatchId, token, -1).play(ctx, bot)
		if err != nil && ReasonOf(err) != azulv1.ErrorReason_ERROR_REASON_MATCH_NOT_FOUND {
			return err
		}
	}
}

type bearer string

func (key bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	// A server keeps a client that does not say this from a game whose moves it could not read.
	headers := map[string]string{"azul-understands": "special_factories"}
	if key != "" {
		headers["authorization"] = "Bearer " + string(key)
	}
	return headers, nil
}

func (bearer) RequireTransportSecurity() bool { return false }
