//! Watches of a match and of the feed, which outlive their streams.

use std::time::Duration;

use tonic::{Response, Status, Streaming};

use crate::error::promised;
use crate::retry::{LONG_ATTEMPT_LIMIT, Pauses};
use crate::v1::event::Kind;
use crate::v1::{
    Event, FeedEntry, GameState, PollFeedRequest, WatchFeedRequest, WatchFeedResponse,
    WatchMatchRequest, WatchMatchResponse,
};
use crate::{Client, Error};

impl Client {
    /// Follows the events after the given number (0 for all), until the match ends.
    pub fn watch(&self, match_id: &str, after: i32) -> Watch {
        self.watch_with(WatchMatchRequest {
            match_id: match_id.into(),
            after,
            ..Default::default()
        })
    }

    /// Like [`Client::watch`], with any of the request's settings, such as `with_text`.
    pub fn watch_with(&self, mut request: WatchMatchRequest) -> Watch {
        request.token = self.or_own_token(request.token);
        request.with_state = true;
        Watch { client: self.clone(), request, stream: Resumable(None), over: false }
    }

    /// Like [`Client::watch`], but goes on after the end until the match has a rematch.
    pub fn watch_until_rematch(&self, match_id: &str, after: i32) -> Watch {
        let mut watch = self.watch(match_id, after);
        watch.request.until_rematch = true;
        watch
    }

    /// Follows every event of every match after a cursor (`""` for all). It takes the admin key.
    pub fn watch_feed(&self, after: &str) -> Feed {
        self.watch_feed_with(WatchFeedRequest { after: after.into(), ..Default::default() })
    }

    /// Like [`Client::watch_feed`], but can start from now, and filter by label and kind.
    pub fn watch_feed_with(&self, request: WatchFeedRequest) -> Feed {
        Feed { client: self.clone(), request, stream: Resumable(None) }
    }

    /// The feed's next entries after a cursor. If there is none yet, it waits for as long as given,
    /// and a minute at most. It takes the admin key.
    pub async fn poll_feed(&self, after: &str, wait: Duration) -> Result<Vec<FeedEntry>, Error> {
        let request = PollFeedRequest {
            after: after.into(),
            wait_seconds: Some(wait.as_secs_f64()),
            ..Default::default()
        };
        let call = || async { self.matches().poll_feed(request.clone()).await };
        Ok(self.retry_within(LONG_ATTEMPT_LIMIT, call).await?.entries)
    }
}

/// The events of a match. A broken stream is resumed with no gap and no repeat.
pub struct Watch {
    client: Client,
    request: WatchMatchRequest,
    stream: Resumable<WatchMatchResponse>,
    over: bool,
}

impl Watch {
    /// The next event with the game's state after it, or `None` after the last. Canceling this call
    /// loses no event.
    pub async fn next(&mut self) -> Result<Option<(Event, GameState)>, Error> {
        if self.over {
            return Ok(None);
        }
        let (client, request) = (&self.client, &self.request);
        let open = || async { client.matches().watch_match(request.clone()).await };
        let Some(frame) = self.stream.next(client, open).await? else { return Ok(None) };
        let event = promised(frame.event)?;
        self.request.after = event.number;
        self.over = !self.request.until_rematch && matches!(event.kind, Some(Kind::Ended(_)));
        Ok(Some((event, promised(frame.state)?)))
    }
}

/// The events of all matches. A broken stream is resumed with no gap and no repeat.
pub struct Feed {
    client: Client,
    request: WatchFeedRequest,
    stream: Resumable<WatchFeedResponse>,
}

impl Feed {
    /// Waits for the next entry. Canceling this call loses none.
    pub async fn next(&mut self) -> Result<FeedEntry, Error> {
        loop {
            let (client, request) = (&self.client, &self.request);
            let open = || async { client.matches().watch_feed(request.clone()).await };
            let reply = promised(self.stream.next(client, open).await?)?;
            if let Some(entry) = reply.entry {
                self.request.after.clone_from(&entry.cursor);
                return Ok(entry);
            }
            self.request.after = reply.cursor;
        }
    }
}

/// A stream that is opened at its first read, and again whenever it breaks.
struct Resumable<Reply>(Option<Streaming<Reply>>);

impl<Reply> Resumable<Reply> {
    /// The next message, or `None` once the server has ended the stream.
    async fn next<Open>(
        &mut self,
        client: &Client,
        open: impl Fn() -> Open,
    ) -> Result<Option<Reply>, Error>
    where
        Open: Future<Output = Result<Response<Streaming<Reply>>, Status>>,
    {
        let mut pauses = Pauses::default();
        loop {
            let read = async {
                let stream = match &mut self.0 {
                    Some(stream) => stream,
                    none => none.insert(open().await?.into_inner()),
                };
                stream.message().await
            };
            let cause = match read.await {
                Ok(reply) => {
                    client.note_answer();
                    return Ok(reply);
                }
                Err(status) => status.into(),
            };
            self.0 = None;
            client.reconnect(&mut pauses, Some(cause)).await?;
        }
    }
}
