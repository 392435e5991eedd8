//! A seat, and how a function plays it.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::error::promised;
use crate::retry::{LONG_ATTEMPT_LIMIT, Pauses, random_text};
use crate::v1::play_request::Kind as Said;
use crate::v1::play_response::Kind as Heard;
use crate::v1::{
    self, AnalyzeRequest, Answer, Attach, Candidate, ErrorReason, Event, GetMatchRequest,
    LeaveMatchRequest, Match, Move, OfferAction, OfferKind, OfferRequest, PlayRequest,
    RematchRequest, ResignRequest, Start, SubmitMoveRequest, SubmitMoveResponse, Turn,
};
use crate::{Client, Error};

/// The refusals after which the match goes on without the answer, or asks again.
const HARMLESS: [ErrorReason; 7] = [
    ErrorReason::WrongTurn,
    ErrorReason::NotYourTurn,
    ErrorReason::TimeExpired,
    ErrorReason::SeatForfeited,
    ErrorReason::MatchOver,
    ErrorReason::MatchPaused,
    ErrorReason::StorageFailed,
];

/// All that a server keeps. It would refuse a message with a far longer one.
const LONGEST_NOTE: usize = 1000;

pub(crate) fn bare_answer(chosen: Move) -> Answer {
    Answer { r#move: Some(chosen), ..Default::default() }
}

/// A place at a match. Save its fields to go on from another process with [`Client::seat`].
#[derive(Clone)]
pub struct Seat {
    /// The match.
    pub match_id: String,
    /// Counts from 0.
    pub index: i32,
    /// Plays the seat, so keep it secret.
    pub token: String,
    pub(crate) client: Client,
}

impl Seat {
    /// The seat's match as it stands, even if it is private.
    pub async fn get_match(&self) -> Result<Match, Error> {
        self.client.get_match(&self.match_id).await
    }

    /// Plays a move as the answer to a turn (a match's `turn`), and returns its event.
    pub async fn submit(&self, chosen: Move, turn: i32) -> Result<Event, Error> {
        let request = self.submission(chosen, turn);
        let call = || async { self.client.matches().submit_move(request.clone()).await };
        promised(self.client.retry(call).await?.event)
    }

    /// [`Seat::submit`], which then waits as [`Seat::await_turn`] does. It also gives what happened
    /// meanwhile.
    pub async fn submit_and_wait(
        &self,
        chosen: Move,
        turn: i32,
        wait: Duration,
    ) -> Result<SubmitMoveResponse, Error> {
        let mut request = self.submission(chosen, turn);
        request.wait_seconds = Some(wait.as_secs_f64());
        let call = || async { self.client.matches().submit_move(request.clone()).await };
        self.client.retry_within(LONG_ATTEMPT_LIMIT, call).await
    }

    fn submission(&self, chosen: Move, turn: i32) -> SubmitMoveRequest {
        SubmitMoveRequest {
            match_id: self.match_id.clone(),
            token: self.token.clone(),
            turn,
            r#move: Some(chosen),
            request_id: random_text(),
            ..Default::default()
        }
    }

    /// The match, once this seat is to move, the match is over, or the wait has passed, which is a
    /// minute at most.
    pub async fn await_turn(&self, wait: Duration) -> Result<Match, Error> {
        let request = GetMatchRequest {
            match_id: self.match_id.clone(),
            token: self.token.clone(),
            wait_seconds: wait.as_secs_f64(),
        };
        let call = || async { self.client.matches().get_match(request.clone()).await };
        promised(self.client.retry_within(LONG_ATTEMPT_LIMIT, call).await?.r#match)
    }

    /// Makes an offer, which accepts it if the others have made it; or declines or withdraws it.
    pub async fn offer(&self, kind: OfferKind, action: OfferAction) -> Result<Match, Error> {
        let request = OfferRequest {
            match_id: self.match_id.clone(),
            token: self.token.clone(),
            kind: kind.into(),
            action: action.into(),
            request_id: random_text(),
        };
        let call = || async { self.client.matches().offer(request.clone()).await };
        promised(self.client.retry(call).await?.r#match)
    }

    /// The best moves of the seat's turn, if the match's policy allows hints.
    pub async fn hint(&self) -> Result<Vec<Candidate>, Error> {
        let request = AnalyzeRequest {
            match_id: self.match_id.clone(),
            token: self.token.clone(),
            ..Default::default()
        };
        let call = || async { self.client.bots().analyze(request.clone()).await };
        Ok(self.client.retry_within(LONG_ATTEMPT_LIMIT, call).await?.candidates)
    }

    /// Forfeits the seat.
    pub async fn resign(&self) -> Result<(), Error> {
        let request = ResignRequest { match_id: self.match_id.clone(), token: self.token.clone() };
        let call = || async { self.client.matches().resign(request.clone()).await };
        self.client.retry(call).await.map(drop)
    }

    /// Gives the seat up, in a match that has not started.
    pub async fn leave(&self) -> Result<(), Error> {
        let request =
            LeaveMatchRequest { match_id: self.match_id.clone(), token: self.token.clone() };
        let call = || async { self.client.matches().leave_match(request.clone()).await };
        self.client.retry(call).await.map(drop)
    }

    /// This player's seat in the rematch of a finished match, which starts once all have asked.
    pub async fn rematch(&self) -> Result<Seat, Error> {
        let request = RematchRequest {
            match_id: self.match_id.clone(),
            token: self.token.clone(),
            request_id: random_text(),
        };
        let call = || async { self.client.matches().rematch(request.clone()).await };
        let reply = self.client.retry(call).await?;
        Ok(self.client.seat(&promised(reply.r#match)?.id, &self.token, reply.seat))
    }

    /// Lets a bot play the seat until the match is over.
    ///
    /// The bot gets a turn and what is fixed for the whole match, and chooses one of the turn's
    /// legal moves. It is asked once a turn, however often the connection breaks, and holds its
    /// thread while it thinks. An illegal move is returned as an error, but forfeits nothing.
    pub async fn play(
        &self,
        mut bot: impl FnMut(&Turn, &Start) -> Move,
    ) -> Result<v1::Result, Error> {
        self.converse(|turn, start| bare_answer(bot(turn, start))).await
    }

    pub(crate) async fn converse(
        &self,
        mut bot: impl FnMut(&Turn, &Start) -> Answer,
    ) -> Result<v1::Result, Error> {
        let mut pauses = Pauses::default();
        let mut last: Option<Answer> = None;
        loop {
            let answer = |turn: &Turn, start: &Start| match &last {
                Some(answer) if answer.turn == turn.number => answer.clone(),
                _ => {
                    pauses = Pauses::default();
                    let given = bot(turn, start);
                    let note = given.note.chars().take(LONGEST_NOTE).collect();
                    last.insert(Answer { turn: turn.number, note, ..given }).clone()
                }
            };
            let cause = match self.attach(answer).await {
                Ok(Some(result)) => return Ok(result),
                other => other.err(),
            };
            self.client.reconnect(&mut pauses, cause).await?;
        }
    }

    /// Plays over one stream, until the match is over or the stream ends.
    async fn attach(
        &self,
        mut answer: impl FnMut(&Turn, &Start) -> Answer,
    ) -> Result<Option<v1::Result>, Error> {
        let (sender, receiver) = mpsc::unbounded_channel();
        // A send fails only once the stream has ended, and reading it says why.
        let say = |said| drop(sender.send(PlayRequest { kind: Some(said) }));
        say(Said::Attach(Attach { match_id: self.match_id.clone(), token: self.token.clone() }));
        let requests = UnboundedReceiverStream::new(receiver);
        let mut stream = self.client.matches().play(requests).await?.into_inner();
        let mut start = Start::default();
        while let Some(heard) = stream.message().await? {
            self.client.note_answer();
            match heard.kind {
                Some(Heard::Start(heard)) => start = heard,
                Some(Heard::Turn(turn)) => say(Said::Answer(answer(&turn, &start))),
                Some(Heard::Refused(refused)) => {
                    let error = Error::refused(refused);
                    if !HARMLESS.contains(&error.reason) {
                        return Err(error);
                    }
                }
                Some(Heard::Over(over)) => return promised(over.result).map(Some),
                None => {}
            }
        }
        Ok(None)
    }
}
