//! An integration test that starts its own server. Copy it to begin yours.

use azul_client::Error;
use azul_client::testing::TestServer;
use azul_client::v1::event::Kind;
use azul_client::v1::{
    AdvanceClockRequest, Clock, CreateMatchRequest, ErrorReason, StopClockRequest,
};

#[tokio::test]
async fn a_move_out_of_turn_is_refused_with_its_reason() -> Result<(), Error> {
    let server = TestServer::start(&[]);
    let client = server.client();
    let created =
        client.create_match(CreateMatchRequest { seed: Some(7), ..Default::default() }).await?;
    let ada = client.join(created.match_id(), "Ada").await?;
    let grace = client.join(created.match_id(), "Grace").await?;
    let first = ada.get_match().await?.legal_moves[0];

    assert_eq!(grace.submit(first, 0).await.unwrap_err().reason, ErrorReason::NotYourTurn);
    let event = ada.submit(first, 0).await?;
    assert!(matches!(event.kind, Some(Kind::Moved(moved)) if moved.notation == first.to_string()));
    Ok(())
}

#[tokio::test]
async fn a_seat_that_runs_out_of_time_loses() -> Result<(), Error> {
    let server = TestServer::start(&[]);
    let client = server.client();
    let clock = Some(Clock { move_seconds: 60.0, ..Default::default() });
    let created = client.create_match(CreateMatchRequest { clock, ..Default::default() }).await?;
    let id = created.match_id();
    client.testing().stop_clock(StopClockRequest { match_id: id.into() }).await?;
    client.join(id, "Ada").await?;
    let grace = client.join(id, "Grace").await?;
    let grace = tokio::spawn(async move { grace.play(|turn, _| turn.legal_moves[0]).await });

    client
        .testing()
        .advance_clock(AdvanceClockRequest { match_id: id.into(), seconds: 61.0 })
        .await?;

    assert_eq!(grace.await.expect("the bot does not panic")?.winners, [1]);
    Ok(())
}
