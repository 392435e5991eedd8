//! Joins the match that its argument names, or else plays the server's random bot.

use azul_client::v1::r#move::Kind;
use azul_client::v1::take::{Destination, Source};
use azul_client::v1::{CreateMatchRequest, Move, SeatPlan, Start, Turn};
use azul_client::{Client, Error, Options};

/// Takes the move that puts the most tiles on a line and the fewest on the floor.
fn choose(turn: &Turn, _: &Start) -> Move {
    let best = turn.legal_moves.iter().max_by_key(|option| worth(turn, option));
    *best.expect("a turn has a legal move")
}

fn worth(turn: &Turn, option: &Move) -> i32 {
    let (Some(Kind::Take(take)), Some(state)) = (option.kind, &turn.state) else {
        return 0; // A choice of column on the gray wall.
    };
    let tiles = match take.source {
        Some(Source::Factory(factory)) => &state.factories[factory as usize - 1].tiles,
        _ => &state.center,
    };
    let taken = tiles.iter().filter(|&&color| color == take.color).count() as i32;
    let room = match take.destination {
        Some(Destination::Line(line)) => {
            line - state.boards[turn.seat as usize].lines[line as usize - 1].count
        }
        _ => 0,
    };
    let fit = taken.min(room);
    2 * fit - 3 * (taken - fit) - (room - fit)
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Error> {
    let client = Client::new(Options::default())?;
    let match_id = match std::env::args().nth(1) {
        Some(match_id) => match_id,
        None => {
            let opponent = SeatPlan { bot: "random".into(), ..Default::default() };
            let seats = vec![SeatPlan::default(), opponent];
            client
                .create_match(CreateMatchRequest { seats, ..Default::default() })
                .await?
                .match_id()
                .into()
        }
    };
    let seat = client.join(&match_id, "Rust").await?;
    let result = seat.play(choose).await?;
    println!("Scored {} in seat {}", result.scores[seat.index as usize], seat.index + 1);
    Ok(())
}
