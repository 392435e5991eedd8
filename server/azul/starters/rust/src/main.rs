//! Talks to the referee: one JSON message a line. Print your own logs with `eprintln!`.

mod json;
mod strategy;

use json::Json;

fn main() -> std::io::Result<()> {
    for line in std::io::stdin().lines() {
        let line = line?;
        let message = Json::parse(&line);
        if message.has("start") {
            // A new game: reset what you remember. It has your seat, the rules and a random seed.
            println!(r#"{{"ready":{{}}}}"#);
        } else if message.has("turn") {
            let turn = &message["turn"];
            let (number, chosen) = (turn["number"].source, strategy::choose(turn).source);
            println!(r#"{{"answer":{{"turn":{number},"move":{chosen}}}}}"#);
        }
    }
    Ok(())
}
