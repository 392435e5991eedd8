//! The calls with which an app's backend finds and manages its matches.

use std::sync::atomic::{AtomicU32, Ordering};

use crate::error::promised;
use crate::retry::{LONG_ATTEMPT_LIMIT, or_random, random_text};
use crate::v1::reassign_seat_request::Holder;
use crate::v1::{
    self, AbortMatchRequest, AddTimeRequest, CreateWatchTokenRequest, DeleteMatchRequest,
    EndMatchRequest, ErasePlayerRequest, ErrorReason, Event, ListMatchesRequest,
    ListMatchesResponse, PauseMatchRequest, ReassignSeatRequest, ResumeMatchRequest,
    RevokePlayerRequest, TakeBackRequest,
};
use crate::{Client, Error};

/// What became of a seat.
#[derive(Clone)]
#[non_exhaustive]
pub struct Reassignment {
    /// The event that says so.
    pub event: Event,
    /// The seat's new token. It is empty if the seat was opened, or went to a bot.
    pub token: String,
    /// The new invitation of an opened seat, if joining it takes one.
    pub invitation: String,
}

/// Managing a match takes the admin key, or the creator's token from [`Client::with_token`].
impl Client {
    /// One page of the matches that pass the filters, newest first. With a creator's token, it
    /// lists only the matches that were created with that token.
    pub async fn list_matches(
        &self,
        mut request: ListMatchesRequest,
    ) -> Result<ListMatchesResponse, Error> {
        request.creator_token = self.or_own_token(request.creator_token);
        self.retry(|| async { self.matches().list_matches(request.clone()).await }).await
    }

    /// Undoes the last moves of a match, and returns the event that says so.
    pub async fn take_back(&self, mut request: TakeBackRequest) -> Result<Event, Error> {
        request.creator_token = self.or_own_token(request.creator_token);
        request.request_id = or_random(request.request_id);
        let call = || async { self.matches().take_back(request.clone()).await };
        promised(self.retry(call).await?.event)
    }

    /// Gives a seat to the `holder` that the request names, or else to a new random token.
    pub async fn reassign_seat(
        &self,
        mut request: ReassignSeatRequest,
    ) -> Result<Reassignment, Error> {
        request.creator_token = self.or_own_token(request.creator_token);
        request.request_id = or_random(request.request_id);
        let token = match request.holder.get_or_insert_with(|| Holder::Token(random_text())) {
            Holder::Token(token) => token.clone(),
            _ => String::new(),
        };
        let call = || async { self.matches().reassign_seat(request.clone()).await };
        let reply = self.retry(call).await?;
        Ok(Reassignment { event: promised(reply.event)?, token, invitation: reply.invitation })
    }

    /// Stops play, the clock and the expiry.
    pub async fn pause_match(&self, match_id: &str) -> Result<(), Error> {
        let request = PauseMatchRequest {
            match_id: match_id.into(),
            creator_token: self.token.clone(),
            request_id: random_text(),
        };
        self.retry(|| async { self.matches().pause_match(request.clone()).await }).await.map(drop)
    }

    /// Lets a paused match go on.
    pub async fn resume_match(&self, match_id: &str) -> Result<(), Error> {
        let request = ResumeMatchRequest {
            match_id: match_id.into(),
            creator_token: self.token.clone(),
            request_id: random_text(),
        };
        self.retry(|| async { self.matches().resume_match(request.clone()).await }).await.map(drop)
    }

    /// Gives a seat more time, and returns the event that says so.
    pub async fn add_time(&self, mut request: AddTimeRequest) -> Result<Event, Error> {
        request.creator_token = self.or_own_token(request.creator_token);
        request.request_id = or_random(request.request_id);
        let call = || async { self.matches().add_time(request.clone()).await };
        promised(self.retry(call).await?.event)
    }

    /// Ends a match with the winners that the request names.
    pub async fn end_match(&self, mut request: EndMatchRequest) -> Result<v1::Result, Error> {
        request.creator_token = self.or_own_token(request.creator_token);
        let call = || async { self.matches().end_match(request.clone()).await };
        promised(self.retry(call).await?.result)
    }

    /// A token that can only read the match, so many moves late, and needs no API key.
    pub async fn create_watch_token(
        &self,
        match_id: &str,
        lag_moves: i32,
    ) -> Result<String, Error> {
        let request = CreateWatchTokenRequest {
            match_id: match_id.into(),
            creator_token: self.token.clone(),
            lag_moves,
        };
        let call = || async { self.matches().create_watch_token(request.clone()).await };
        Ok(self.retry(call).await?.token)
    }

    /// Ends every token of a player. Returns how many matches its last attempt changed.
    pub async fn revoke_player(&self, player_id: &str) -> Result<i32, Error> {
        let request =
            RevokePlayerRequest { player_id: player_id.into(), request_id: random_text() };
        let call = || async { self.matches().revoke_player(request.clone()).await };
        Ok(self.retry_within(LONG_ATTEMPT_LIMIT, call).await?.matches)
    }

    /// Ends a match with no winner.
    pub async fn abort_match(&self, match_id: &str) -> Result<(), Error> {
        let request = AbortMatchRequest {
            match_id: match_id.into(),
            creator_token: self.token.clone(),
            ..Default::default()
        };
        self.retry(|| async { self.matches().abort_match(request.clone()).await }).await.map(drop)
    }

    /// Removes a match for good.
    pub async fn delete_match(&self, match_id: &str) -> Result<(), Error> {
        let request =
            DeleteMatchRequest { match_id: match_id.into(), creator_token: self.token.clone() };
        let attempts = AtomicU32::new(0);
        let call = || async {
            attempts.fetch_add(1, Ordering::Relaxed);
            self.matches().delete_match(request.clone()).await
        };
        let outcome = self.retry(call).await;
        let repeated = attempts.into_inner() > 1;
        match outcome {
            // An earlier attempt worked, and its reply was lost.
            Err(error) if repeated && error.reason == ErrorReason::MatchNotFound => Ok(()),
            other => other.map(drop),
        }
    }

    /// Removes a player's name and id from one match, or from all if the request names none.
    /// Returns how many matches its last attempt changed.
    pub async fn erase_player(&self, mut request: ErasePlayerRequest) -> Result<i32, Error> {
        request.creator_token = self.or_own_token(request.creator_token);
        let call = || async { self.matches().erase_player(request.clone()).await };
        Ok(self.retry_within(LONG_ATTEMPT_LIMIT, call).await?.matches)
    }

    pub(crate) fn or_own_token(&self, given: String) -> String {
        if given.is_empty() { self.token.clone() } else { given }
    }
}
