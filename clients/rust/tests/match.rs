//! An integration test that starts its own server. Copy it to begin yours.

use std::net::TcpStream;

use azul_client::Error;
use azul_client::testing::TestServer;
use azul_client::v1::create_match_request::Start;
use azul_client::v1::event::Kind;
use azul_client::v1::{AdvanceClockRequest, Clock, CreateMatchRequest, ErrorReason};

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
    let server = TestServer::start(&["--stop-clocks", "--api-key=key"]);
    let client = server.client();
    let clock = Some(Clock { move_seconds: 60.0, ..Default::default() });
    let created = client.create_match(CreateMatchRequest { clock, ..Default::default() }).await?;
    let id = created.match_id();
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

#[tokio::test]
async fn a_tie_is_a_shared_win() -> Result<(), Error> {
    let server = TestServer::start(&[]);
    let client = server.client();
    let tie = &client.named_endings().await?["tie"];
    let start = Some(Start::Position(tie.position.clone()));
    let created = client.create_match(CreateMatchRequest { start, ..Default::default() }).await?;
    let ada = client.join(created.match_id(), "Ada").await?;
    client.join(created.match_id(), "Grace").await?;

    ada.submit(tie.notation.parse()?, 0).await?;

    assert_eq!(ada.get_match().await?.result.expect("the match is over").winners, [0, 1]);
    Ok(())
}

#[tokio::test]
async fn a_match_survives_a_crash() -> Result<(), Error> {
    let data = format!("{}/azul-{}", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    let mut server = TestServer::start(&["--data", &data]);
    let (client, http_address) = (server.client(), server.http_address.clone());
    let created = client.create_match(CreateMatchRequest::default()).await?;

    server.kill();
    assert!(TcpStream::connect(&http_address).is_err());
    server.restart();

    assert_eq!(client.join(created.match_id(), "Ada").await?.index, 0);
    assert!(TcpStream::connect(&http_address).is_ok());
    drop(server);
    std::fs::remove_dir_all(data).expect("the server made its folder");
    Ok(())
}
