//! Makes the calls that stdin names with the Rust client.

use std::sync::Mutex;
use std::time::Duration;

use azul_client::tonic::GrpcMethod;
use azul_client::v1::erase_player_request::Player;
use azul_client::v1::reassign_seat_request::Holder;
use azul_client::v1::replay_request::Source;
use azul_client::v1::{
    AddTimeRequest, Answer, CreateMatchRequest, DropStreamsRequest, EndMatchRequest,
    ErasePlayerRequest, JoinMatchRequest, ListMatchesRequest, Move, ReassignSeatRequest,
    RenderRequest, ReplayRequest, Start, TakeBackRequest, Turn, WatchFeedRequest,
    WatchMatchRequest,
};
use azul_client::{Client, Error, Options};

const MINUTE: Duration = Duration::from_secs(60);

static INTERCEPTED: Mutex<Vec<String>> = Mutex::new(Vec::new());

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
            INTERCEPTED.lock().unwrap().clear();
            *client = Client::new(options)?.with_interceptor(|request| {
                let call = request.extensions().get::<GrpcMethod>().unwrap();
                INTERCEPTED.lock().unwrap().push(call.method().into());
                Ok(request)
            });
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
        ["noting-tournament", token, note] => {
            let noting = |turn: &Turn, start: &Start| Answer {
                r#move: Some(bot(turn, start)),
                value: Some(1.5),
                note: note.into(),
                ..Default::default()
            };
            client.play_tournament_with_notes(token, noting).await?
        }
        ["stub", id] => {
            let request = DropStreamsRequest { match_id: id.into(), ..Default::default() };
            return Ok(tabbed([client.testing().drop_streams(request).await?.get_ref().dropped]));
        }
        ["replay", id] => {
            let source = Some(Source::MatchId(id.into()));
            let request = ReplayRequest { source, ..Default::default() };
            return Ok(tabbed([client.matches().replay(request).await?.get_ref().frames.len()]));
        }
        ["intercepted"] => return Ok(tabbed(INTERCEPTED.lock().unwrap().iter())),
        ["evaluate", position, text] => {
            let reply = client.evaluate(position, text.parse().ok()).await?;
            let next = reply.next_state.unwrap_or_default().position;
            return Ok(tabbed([next]) + &tabbed(reply.legal_moves));
        }
        _ => return manage(client, words).await,
    }
    Ok(String::new())
}

/// Makes the calls of an app's backend.
async fn manage(client: &Client, words: &[&str]) -> Result<String, Error> {
    match *words {
        ["list", token, club, player_id] => {
            let filters = ListMatchesRequest {
                labels: [("club".into(), club.into())].into(),
                player_id: player_id.into(),
                to_move: true,
                ..Default::default()
            };
            let page = client.with_token(token).list_matches(filters).await?;
            return Ok(tabbed(page.matches.iter().map(|row| &row.id)));
        }
        ["take-back", id, token, moves] => {
            let request =
                TakeBackRequest { match_id: id.into(), moves: number(moves), ..Default::default() };
            return Ok(tabbed([client.with_token(token).take_back(request).await?.number]));
        }
        ["reassign", id, token, seat, to] => {
            let holder = match to {
                "" => None,
                "open" => Some(Holder::Open(true)),
                bot => Some(Holder::Bot(bot.into())),
            };
            let request = ReassignSeatRequest {
                match_id: id.into(),
                seat: number(seat),
                holder,
                ..Default::default()
            };
            let done = client.with_token(token).reassign_seat(request).await?;
            return Ok(tabbed([done.event.number.to_string(), done.token, done.invitation]));
        }
        ["pause", id, token] => client.with_token(token).pause_match(id).await?,
        ["resume", id, token] => client.with_token(token).resume_match(id).await?,
        ["abort", id, token] => client.with_token(token).abort_match(id).await?,
        ["delete", id, token] => client.with_token(token).delete_match(id).await?,
        ["leave", id, token] => client.seat(id, token, 0).leave().await?,
        ["erase", id, token, player_id] => {
            let player = Some(Player::PlayerId(player_id.into()));
            let request = ErasePlayerRequest { match_id: id.into(), player, ..Default::default() };
            return Ok(tabbed([client.with_token(token).erase_player(request).await?]));
        }
        ["rematch", id, token] => {
            let seat = client.seat(id, token, 0).rematch().await?;
            return Ok(tabbed([seat.match_id, seat.index.to_string()]));
        }
        ["await-rematch", id, after] => {
            let mut watch = client.watch_until_rematch(id, number(after));
            while let Some((event, _)) = watch.next().await? {
                println!("event\t{}", event.number);
            }
        }
        ["feed", after, count] => {
            let mut feed = client.watch_feed(after);
            for _ in 0..number(count) {
                println!("entry\t{}", feed.next().await?.cursor);
            }
        }
        ["version"] => return Ok(tabbed([client.get_info().await?.version])),
        ["render", position, notation] => {
            let request = RenderRequest {
                position: position.into(),
                notation: notation.into(),
                ..Default::default()
            };
            return Ok(tabbed(client.render(request).await?.split('\n')));
        }
        ["submit-and-wait", id, token, text, turn] => {
            let seat = client.seat(id, token, 0);
            let reply = seat.submit_and_wait(text.parse()?, number(turn), MINUTE).await?;
            return Ok(tabbed([reply.r#match.unwrap().turn, reply.events.len() as i32]));
        }
        ["await-turn", id, token] => {
            return Ok(tabbed([client.seat(id, token, 0).await_turn(MINUTE).await?.turn]));
        }
        ["offer", id, token, kind, action] => {
            let (kind, action) =
                (number(kind).try_into().unwrap(), number(action).try_into().unwrap());
            return Ok(tabbed([client.seat(id, token, 0).offer(kind, action).await?.offers.len()]));
        }
        ["hint", id, token] => {
            return Ok(tabbed(client.seat(id, token, 0).hint().await?[0].r#move));
        }
        ["add-time", id, token, seconds] => {
            let request = AddTimeRequest {
                match_id: id.into(),
                seat: 1,
                seconds: number(seconds).into(),
                ..Default::default()
            };
            return Ok(tabbed([client.with_token(token).add_time(request).await?.number]));
        }
        ["end", id, token, reason] => {
            let request = EndMatchRequest {
                match_id: id.into(),
                winners: vec![1],
                reason: reason.into(),
                ..Default::default()
            };
            return Ok(tabbed(client.with_token(token).end_match(request).await?.winners));
        }
        ["watch-token", id, token, lag] => {
            return Ok(tabbed([client
                .with_token(token)
                .create_watch_token(id, number(lag))
                .await?]));
        }
        ["revoke", player_id] => return Ok(tabbed([client.revoke_player(player_id).await?])),
        ["first-text", id] => {
            let request =
                WatchMatchRequest { match_id: id.into(), with_text: true, ..Default::default() };
            return Ok(tabbed(
                client.watch_with(request).next().await?.map(|(event, _)| event.text),
            ));
        }
        ["next-ending", club] => {
            let (labels, kinds) = ([("club".into(), club.into())].into(), vec!["ended".into()]);
            let request = WatchFeedRequest { from_now: true, labels, kinds, ..Default::default() };
            return Ok(tabbed([client.watch_feed_with(request).next().await?.match_id]));
        }
        ["poll", after, seconds] => {
            let wait = Duration::from_secs(seconds.parse().unwrap());
            return Ok(tabbed(client.poll_feed(after, wait).await?.iter().map(|e| &e.cursor)));
        }
        _ => panic!("{words:?}"),
    }
    Ok(String::new())
}

fn number(word: &str) -> i32 {
    word.parse().unwrap()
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
