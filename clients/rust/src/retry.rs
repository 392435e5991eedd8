//! Carries calls through an outage: how long to pause, and when to give up.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use tonic::{Code, Response, Status};

use crate::v1::{ErrorReason, ListMatchesRequest};
use crate::{Client, Error};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
pub(crate) const ATTEMPT_LIMIT: Duration = Duration::from_secs(30);
/// For a call that the server may rightly hold for a minute.
pub(crate) const LONG_ATTEMPT_LIMIT: Duration = Duration::from_secs(90);
/// A server that has never answered is more likely misnamed than down.
const FIRST_CONTACT: Duration = Duration::from_secs(5);

/// Doubles the wait between attempts. The jitter keeps clients from returning all at once.
#[derive(Default)]
pub(crate) struct Pauses(Duration);

impl Pauses {
    async fn wait(&mut self) {
        self.0 = (2 * self.0).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        let jitter = f64::from(getrandom::u32().unwrap_or(0)) / f64::from(u32::MAX);
        tokio::time::sleep(self.0.mul_f64((1.0 + jitter) / 2.0)).await;
    }
}

impl Client {
    /// Repeats a call through an outage. The request must be one that is safe to repeat.
    pub(crate) async fn retry<Reply, Call>(&self, call: impl Fn() -> Call) -> Result<Reply, Error>
    where
        Call: Future<Output = Result<Response<Reply>, Status>>,
    {
        self.retry_within(ATTEMPT_LIMIT, call).await
    }

    /// `retry` with another limit on the time of each attempt.
    pub(crate) async fn retry_within<Reply, Call>(
        &self,
        limit: Duration,
        call: impl Fn() -> Call,
    ) -> Result<Reply, Error>
    where
        Call: Future<Output = Result<Response<Reply>, Status>>,
    {
        let mut pauses = Pauses::default();
        let mut outage = None;
        loop {
            let mut error = Error::from(match tokio::time::timeout(limit, call()).await {
                Ok(Ok(reply)) => {
                    self.note_answer();
                    return Ok(reply.into_inner());
                }
                Ok(Err(status)) => status,
                Err(_) => Status::deadline_exceeded("no reply in time"),
            });
            if !error.lost {
                self.note_answer();
            }
            let waited = outage.get_or_insert_with(Instant::now).elapsed();
            let absent = waited >= FIRST_CONTACT && !self.reached.load(Ordering::Relaxed);
            if !error.is_passing() || waited >= self.retry_for || absent {
                if error.lost {
                    error.code = Code::Unavailable;
                    error.message = format!("cannot reach {}: {}", self.address, error.message);
                }
                return Err(error);
            }
            pauses.wait().await;
        }
    }

    /// Waits, after a stream has ended early or failed, until the server answers again.
    pub(crate) async fn reconnect(
        &self,
        pauses: &mut Pauses,
        cause: Option<Error>,
    ) -> Result<(), Error> {
        if let Some(error) = cause.filter(|error| !error.is_passing()) {
            return Err(error);
        }
        pauses.wait().await;
        // The one cheap call that a tournament's server answers too.
        let request = ListMatchesRequest { page_size: 1, ..Default::default() };
        match self.retry(|| async { self.matches().list_matches(request.clone()).await }).await {
            // A client with only a seat's token is refused, which is an answer too.
            Err(error) if error.reason != ErrorReason::ApiKeyRequired => Err(error),
            _ => Ok(()),
        }
    }

    pub(crate) fn note_answer(&self) {
        self.reached.store(true, Ordering::Relaxed);
    }
}

/// Makes a token or a request id, unless the caller gave one.
pub(crate) fn or_random(given: String) -> String {
    if given.is_empty() { random_text() } else { given }
}

pub(crate) fn random_text() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of random numbers");
    format!("{:032x}", u128::from_be_bytes(bytes))
}
