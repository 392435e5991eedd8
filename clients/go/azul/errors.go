package azul

import (
	"errors"
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/azul-arena/clients/go/azulv1"
)

const reasonPrefix = "ERROR_REASON_"

// Error says why a call failed.
type Error struct {
	// Reason is the stable cause. It is unspecified if the server could not be reached, or gave a
	// reason that is newer than this client.
	Reason azulv1.ErrorReason
	// Code is the gRPC status code.
	Code codes.Code
	// Message is a sentence for people.
	Message string

	lost bool // The connection failed; the server refused nothing.
}

func (e *Error) Error() string {
	if e.Reason == azulv1.ErrorReason_ERROR_REASON_UNSPECIFIED {
		return e.Message
	}
	return strings.TrimPrefix(e.Reason.String(), reasonPrefix) + ": " + e.Message
}

// GRPCStatus lets status.Code read the error.
func (e *Error) GRPCStatus() *status.Status { return status.New(e.Code, e.Message) }

// ReasonOf returns the reason in an error of this package or of a generated stub.
func ReasonOf(err error) azulv1.ErrorReason { return toError(err).Reason }

func toError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	s := status.Convert(err)
	failure := &Error{Code: s.Code(), Message: s.Message()}
	for _, detail := range s.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.Domain == "azul-arena" {
			failure.Reason = reasonNamed(info.Reason)
			return failure
		}
	}
	switch s.Code() {
	case codes.Unavailable, codes.DeadlineExceeded, codes.Canceled, codes.Internal, codes.Unknown:
		failure.lost = true
	}
	return failure
}

// passing reports whether the same request may succeed a little later.
func (e *Error) passing() bool {
	return e.lost || e.Code == codes.Unavailable ||
		e.Reason == azulv1.ErrorReason_ERROR_REASON_RATE_LIMITED ||
		e.Reason == azulv1.ErrorReason_ERROR_REASON_SHUTTING_DOWN
}

func reasonNamed(name string) azulv1.ErrorReason {
	return azulv1.ErrorReason(azulv1.ErrorReason_value[reasonPrefix+name])
}

func refused(refusal *azulv1.Refused) *Error {
	failure := &Error{Reason: reasonNamed(refusal.Reason), Code: codes.FailedPrecondition, Message: refusal.Message}
	if failure.Reason == azulv1.ErrorReason_ERROR_REASON_MALFORMED_MOVE {
		failure.Code = codes.InvalidArgument
	}
	return failure
}

func invalid(message string) *Error {
	return &Error{Reason: azulv1.ErrorReason_ERROR_REASON_INVALID_FIELD, Code: codes.InvalidArgument, Message: message}
}
