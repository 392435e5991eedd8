//! A watch that outlives its streams.

use tonic::{Status, Streaming};

use crate::error::promised;
use crate::retry::Pauses;
use crate::v1::event::Kind;
use crate::v1::{Event, GameState, WatchMatchRequest, WatchMatchResponse};
use crate::{Client, Error};

/// The events of a match. A broken stream is resumed with no gap and no repeat.
pub struct Watch {
    client: Client,
    request: WatchMatchRequest,
    stream: Option<Streaming<WatchMatchResponse>>,
    over: bool,
}

impl Watch {
    pub(crate) fn new(client: Client, match_id: &str, after: i32) -> Self {
        let token = client.token.clone();
        let request =
            WatchMatchRequest { match_id: match_id.into(), token, after, with_state: true };
        Self { client, request, stream: None, over: false }
    }

    /// The next event with the game's state after it, or `None` after the match's last. Canceling
    /// this call loses no event.
    pub async fn next(&mut self) -> Result<Option<(Event, GameState)>, Error> {
        let mut pauses = Pauses::default();
        while !self.over {
            let cause = match self.read().await {
                Ok(Some(frame)) => {
                    let event = promised(frame.event)?;
                    self.client.note_answer();
                    self.request.after = event.number;
                    self.over = matches!(event.kind, Some(Kind::Ended(_)));
                    return Ok(Some((event, promised(frame.state)?)));
                }
                Ok(None) => break,
                Err(status) => status.into(),
            };
            self.stream = None;
            self.client.reconnect(&mut pauses, Some(cause)).await?;
        }
        Ok(None)
    }

    async fn read(&mut self) -> Result<Option<WatchMatchResponse>, Status> {
        let stream = match &mut self.stream {
            Some(stream) => stream,
            none => none.insert(
                self.client.matches().watch_match(self.request.clone()).await?.into_inner(),
            ),
        };
        stream.message().await
    }
}
