//! Makes the calls that stdin names with the Rust client.

use std::time::Duration;

use azul_client::v1::{
    CreateMatchRequest, DropStreamsRequest, JoinMatchRequest, Move, Start, Turn,
};
use azul_client::{Client, Error, Options};

// The runtime's one thread stands still between commands, as it does under a bot that thinks.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let mut client = Client::new(Options::default())?;
    while let Some(line) = read() {
        match run(&mut client, &line.split('\t').collect::<Vec<_>>()).await {
            Ok(results) => println!("ok{results}"),
            Err(e) => println!("error\t{}\t{}\t{e}", e.code as i32, e.reason as i32),
        }
    }
    Ok(())
}

async fn run(client: &mut Client, words: &[&str]) -> Result<String, Error> {
    let number = |word: &str| word.parse::<i32>().unwrap();
    match *words {
        ["connect", address, key, ca, seconds] => {
            let mut options = Options {
                tls: !ca.is_empty(),
                ca: std::fs::read_to_string(ca).ok(),
                retry_for: Duration::from_secs(seconds.parse().unwrap()),
                ..Options::default()
            };
            if !address.is_empty() {
                (options.address, options.api_key) = (address.into(), key.into());
            }
            *client = Client::new(options)?;
        }
        ["notation", text] => return Ok(tabbed([text.parse::<Move>()?])),
        ["create", seed, token] => {
            let settings = CreateMatchRequest {
                seed: seed.parse().ok(),
                creator_token: token.into(),
                ..Default::default()
            };
            let created = client.create_match(settings).await?;
            return Ok(tabbed([created.match_id(), &created.creator_token]));
        }
        ["join", id, name, seat, invitation] => {
            let request = JoinMatchRequest {
                match_id: id.into(),
                name: name.into(),
                seat: seat.parse().ok(),
                invitation: invitation.into(),
                ..Default::default()
            };
            let seat = client.join_with(request).await?;
            return Ok(tabbed([seat.index.to_string(), seat.token]));
        }
        ["get", id, token] => {
            let found = client.with_token(token).get_match(id).await?;
            return Ok(tabbed([found.turn]) + &tabbed(found.legal_moves));
        }
        ["record", id, token] => {
            return Ok(tabbed(client.with_token(token).get_record(id).await?.split('\n')));
        }
        ["submit", id, token, text, turn] => {
            let event = client.seat(id, token, 0).submit(text.parse()?, number(turn)).await?;
            return Ok(tabbed([event.number]));
        }
        ["resign", id, token] => client.seat(id, token, 0).resign().await?,
        ["watch", id, token, after, last] => {
            let mut watch = client.with_token(token).watch(id, number(after));
            while let Some((event, state)) = watch.next().await? {
                println!("event\t{}\t{}", event.number, state.position);
                if event.number == number(last) {
                    break;
                }
            }
        }
        ["play", id, token, seat] => {
            return Ok(tabbed(client.seat(id, token, number(seat)).play(bot).await?.scores));
        }
        ["tournament", token] => client.play_tournament(token, bot).await?,
        ["stub", id] => {
            let request = DropStreamsRequest { match_id: id.into() };
            return Ok(tabbed([client.testing().drop_streams(request).await?.get_ref().dropped]));
        }
        _ => panic!("{words:?}"),
    }
    Ok(String::new())
}

fn bot(turn: &Turn, start: &Start) -> Move {
    println!("turn\t{}\t{}{}", turn.number, start.rng_seed, tabbed(&turn.legal_moves));
    read().unwrap().parse().unwrap_or_default()
}

fn read() -> Option<String> {
    std::io::stdin().lines().next()?.ok()
}

fn tabbed(words: impl IntoIterator<Item = impl ToString>) -> String {
    words.into_iter().map(|word| format!("\t{}", word.to_string())).collect()
}
