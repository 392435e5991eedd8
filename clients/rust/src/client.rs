//! The calls of a client.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use tonic::transport::Channel;
use tonic::{Request, Status};

use crate::error::promised;
use crate::retry::or_random;
use crate::seat::bare_answer;
use crate::transport::Interceptors;
use crate::v1::bot_service_client::BotServiceClient;
use crate::v1::match_service_client::MatchServiceClient;
use crate::v1::rules_service_client::RulesServiceClient;
use crate::v1::server_service_client::ServerServiceClient;
use crate::v1::testing_service_client::TestingServiceClient;
use crate::v1::tournament_service_client::TournamentServiceClient;
use crate::v1::{
    Answer, CreateMatchRequest, CreateMatchResponse, ErrorReason, EvaluateRequest,
    EvaluateResponse, GetInfoRequest, GetInfoResponse, GetMatchRequest, GetRecordRequest,
    JoinMatchRequest, ListNamedEndingsRequest, Match, Move, NamedEnding, NextMatchRequest,
    RenderRequest, Start, Turn,
};
use crate::{Error, Options, Seat, Transport, transport};

/// Far above the largest `Replay`, which tonic's own limit of 4 MiB would refuse.
const LARGEST_REPLY: usize = 64 << 20;

/// A connection to one server. Clones share it, and it closes with the last.
#[derive(Clone)]
pub struct Client {
    channel: Channel,
    interceptors: Interceptors,
    pub(crate) address: String,
    pub(crate) retry_for: Duration,
    pub(crate) reached: Arc<AtomicBool>,
    pub(crate) token: String,
}

impl Client {
    /// Makes a client, which connects at its first call.
    ///
    /// # Panics
    /// Outside a Tokio runtime.
    pub fn new(options: Options) -> Result<Self, Error> {
        Ok(Self {
            interceptors: Interceptors::new(&options.api_key)?,
            channel: transport::open(&options)?,
            address: options.address,
            retry_for: options.retry_for,
            reached: Arc::default(),
            token: String::new(),
        })
    }

    /// The generated stub of `MatchService`. Stubs send the key, but don't retry.
    pub fn matches(&self) -> MatchServiceClient<Transport> {
        MatchServiceClient::new(self.transport()).max_decoding_message_size(LARGEST_REPLY)
    }

    /// The generated stub of `RulesService`.
    pub fn rules(&self) -> RulesServiceClient<Transport> {
        RulesServiceClient::new(self.transport())
    }

    /// The generated stub of `BotService`.
    pub fn bots(&self) -> BotServiceClient<Transport> {
        BotServiceClient::new(self.transport())
    }

    /// The generated stub of `TestingService`.
    pub fn testing(&self) -> TestingServiceClient<Transport> {
        TestingServiceClient::new(self.transport())
    }

    /// The generated stub of `TournamentService`.
    pub fn tournaments(&self) -> TournamentServiceClient<Transport> {
        TournamentServiceClient::new(self.transport())
    }

    /// What the stubs run on, for the stub of any other service.
    pub fn transport(&self) -> Transport {
        Transport::new(self.channel.clone(), self.interceptors.clone())
    }

    /// A client on the same connection that also passes every attempt of a call through one of
    /// tonic's interceptors. The request's [`tonic::GrpcMethod`] extension names the call.
    pub fn with_interceptor(
        &self,
        interceptor: impl Fn(Request<()>) -> Result<Request<()>, Status> + Send + Sync + 'static,
    ) -> Self {
        let mut client = self.clone();
        client.interceptors.add(Arc::new(interceptor));
        client
    }

    /// A client on the same connection that can read a private match, given a seat's token, an
    /// invitation or the creator's token. With the creator's token it can also manage the match.
    pub fn with_token(&self, token: &str) -> Self {
        Self { token: token.into(), ..self.clone() }
    }

    /// Creates a match; by default with two seats and the official rules.
    pub async fn create_match(
        &self,
        mut request: CreateMatchRequest,
    ) -> Result<CreateMatchResponse, Error> {
        request.request_id = or_random(request.request_id);
        request.creator_token = or_random(request.creator_token);
        self.retry(|| async { self.matches().create_match(request.clone()).await }).await
    }

    /// A match as it stands.
    pub async fn get_match(&self, match_id: &str) -> Result<Match, Error> {
        let request = GetMatchRequest {
            match_id: match_id.into(),
            token: self.token.clone(),
            ..Default::default()
        };
        promised(
            self.retry(|| async { self.matches().get_match(request.clone()).await }).await?.r#match,
        )
    }

    /// A match so far as a text record.
    pub async fn get_record(&self, match_id: &str) -> Result<String, Error> {
        let request =
            GetRecordRequest { match_id: match_id.into(), token: self.token.clone(), turn: None };
        Ok(self.retry(|| async { self.matches().get_record(request.clone()).await }).await?.record)
    }

    /// The state and the legal moves of any position; with a move, also what it does there.
    pub async fn evaluate(
        &self,
        position: &str,
        r#move: Option<Move>,
    ) -> Result<EvaluateResponse, Error> {
        let request = EvaluateRequest { position: position.into(), r#move, ..Default::default() };
        self.retry(|| async { self.rules().evaluate(request.clone()).await }).await
    }

    /// Any position as plain text or as an SVG picture, with a move marked if one is given.
    pub async fn render(&self, request: RenderRequest) -> Result<String, Error> {
        Ok(self.retry(|| async { self.rules().render(request.clone()).await }).await?.text)
    }

    /// The server's version.
    pub async fn get_info(&self) -> Result<GetInfoResponse, Error> {
        let server = || ServerServiceClient::new(self.transport());
        self.retry(|| async { server().get_info(GetInfoRequest {}).await }).await
    }

    /// Positions that one move ends in a known way, by name, such as `tie`. Only in test mode.
    pub async fn named_endings(&self) -> Result<HashMap<String, NamedEnding>, Error> {
        let call = || async { self.testing().list_named_endings(ListNamedEndingsRequest {}).await };
        let endings = self.retry(call).await?.endings;
        Ok(endings.into_iter().map(|ending| (ending.name.clone(), ending)).collect())
    }

    /// Takes the first open seat of a match.
    pub async fn join(&self, match_id: &str, name: &str) -> Result<Seat, Error> {
        self.join_with(JoinMatchRequest {
            match_id: match_id.into(),
            name: name.into(),
            ..Default::default()
        })
        .await
    }

    /// Takes a chosen seat, or an invitation's.
    pub async fn join_with(&self, mut request: JoinMatchRequest) -> Result<Seat, Error> {
        request.request_id = or_random(request.request_id);
        request.token = or_random(request.token);
        let reply =
            self.retry(|| async { self.matches().join_match(request.clone()).await }).await?;
        Ok(self.seat(&request.match_id, &reply.token, reply.seat))
    }

    /// A seat that was taken earlier, from its saved token.
    pub fn seat(&self, match_id: &str, token: &str, index: i32) -> Seat {
        Seat {
            match_id: match_id.into(),
            index,
            token: token.into(),
            client: self.with_token(token),
        }
    }

    /// Lets a bot play an entrant's matches until the tournament is over.
    pub async fn play_tournament(
        &self,
        token: &str,
        mut bot: impl FnMut(&Turn, &Start) -> Move,
    ) -> Result<(), Error> {
        self.play_tournament_with_notes(token, |turn, start| bare_answer(bot(turn, start))).await
    }

    /// [`Client::play_tournament`], for a bot that gives its move in an answer, which may also hold
    /// a value and a note. The client sets the answer's `turn`.
    pub async fn play_tournament_with_notes(
        &self,
        token: &str,
        mut bot: impl FnMut(&Turn, &Start) -> Answer,
    ) -> Result<(), Error> {
        let request = NextMatchRequest { token: token.into() };
        loop {
            let next = self
                .retry(|| async { self.tournaments().next_match(request.clone()).await })
                .await?;
            if next.over {
                return Ok(());
            }
            // A match is gone if the tournament was interrupted.
            if !next.match_id.is_empty()
                && let Err(error) = self.seat(&next.match_id, token, -1).converse(&mut bot).await
                && error.reason != ErrorReason::MatchNotFound
            {
                return Err(error);
            }
        }
    }
}

impl CreateMatchResponse {
    /// The new match's id.
    pub fn match_id(&self) -> &str {
        self.r#match.as_ref().map_or("", |created| &created.id)
    }
}
