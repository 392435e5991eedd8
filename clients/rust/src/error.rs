//! The one error that calls return, read from a status and its `google.rpc.ErrorInfo`.

use std::error::Error as _;
use std::fmt;

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::v1::{ErrorReason, Refused};

const REASON_PREFIX: &str = "ERROR_REASON_";

/// Why a call failed. A generated stub's `Status` converts to it.
#[derive(Clone, Debug)]
pub struct Error {
    /// The stable cause. It is unspecified if the server could not be reached, or gave a reason
    /// that is newer than this client.
    pub reason: ErrorReason,
    /// The gRPC status code.
    pub code: Code,
    /// A sentence for people.
    pub message: String,
    /// The connection failed; the server refused nothing.
    pub(crate) lost: bool,
}

impl Error {
    pub(crate) fn new(reason: ErrorReason, code: Code, message: impl Into<String>) -> Self {
        Self { reason, code, message: message.into(), lost: false }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorReason::InvalidField, Code::InvalidArgument, message)
    }

    pub(crate) fn refused(refused: Refused) -> Self {
        let reason = reason_named(&refused.reason);
        let code = match reason {
            ErrorReason::MalformedMove => Code::InvalidArgument,
            _ => Code::FailedPrecondition,
        };
        Self::new(reason, code, refused.message)
    }

    /// Whether the same request may succeed a little later.
    pub(crate) fn is_passing(&self) -> bool {
        self.lost
            || self.code == Code::Unavailable
            || matches!(self.reason, ErrorReason::RateLimited | ErrorReason::ShuttingDown)
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        use Code::{Cancelled, DeadlineExceeded, Internal, Unavailable, Unknown};

        let mut error = Self::new(ErrorReason::Unspecified, status.code(), status.message());
        match status.get_details_error_info() {
            Some(info) if info.domain == "azul-arena" => error.reason = reason_named(&info.reason),
            _ => {
                error.lost = matches!(
                    error.code,
                    Unavailable | DeadlineExceeded | Cancelled | Internal | Unknown
                )
            }
        }
        // tonic's own message is often no more than "transport error".
        if let Some(root) = std::iter::successors(status.source(), |&cause| cause.source()).last() {
            error.message = format!("{}: {root}", error.message);
        }
        error
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.reason != ErrorReason::Unspecified {
            write!(f, "{}: ", self.reason.as_str_name().trim_start_matches(REASON_PREFIX))?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

fn reason_named(name: &str) -> ErrorReason {
    ErrorReason::from_str_name(&format!("{REASON_PREFIX}{name}")).unwrap_or_default()
}

/// A part of a reply that the contract promises.
pub(crate) fn promised<T>(part: Option<T>) -> Result<T, Error> {
    part.ok_or_else(|| {
        Error::new(ErrorReason::Unspecified, Code::Internal, "the server's reply is incomplete")
    })
}
