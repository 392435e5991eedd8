//! Moves as text.

use std::fmt;
use std::str::FromStr;

use crate::v1::r#move::Kind;
use crate::v1::take::{Destination, Source};
use crate::v1::{self, ErrorReason, Move, Place, Take};
use crate::{Code, Error};

/// The letters of colors 1 to 5.
const LETTERS: &[u8] = b"BYRKW";

/// Reads notation such as `3R2`, `CKF`, `2@4` or `R>1`, in any letter case and ignoring spaces.
impl FromStr for Move {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let word = text.split_whitespace().collect::<String>().to_ascii_uppercase();
        let kind = read(word.as_bytes()).ok_or_else(|| {
            let shown: String = text.chars().take(20).collect();
            let message = format!("{shown:?} is not a move such as 3R2, CKF, 2@4 or R>1");
            Error::new(ErrorReason::MalformedMove, Code::InvalidArgument, message)
        })?;
        Ok(Self { kind: Some(kind) })
    }
}

fn read(word: &[u8]) -> Option<Kind> {
    let digit = |byte: u8, most: u8| (b'1'..=most).contains(&byte).then(|| i32::from(byte - b'0'));
    let number_of = |color| Some(LETTERS.iter().zip(1..).find(|&(&letter, _)| letter == color)?.1);
    Some(match *word {
        [color, b'>', factory] => {
            Kind::Send(v1::Send { color: number_of(color)?, factory: digit(factory, b'9')? })
        }
        [line, b'@', column] => {
            Kind::Place(Place { line: digit(line, b'5')?, column: digit(column, b'5')? })
        }
        [source, color, destination] => Kind::Take(Take {
            source: Some(match source {
                b'C' => Source::Center(true),
                _ => Source::Factory(digit(source, b'9')?),
            }),
            color: number_of(color)?,
            destination: Some(match destination {
                b'F' => Destination::Floor(true),
                _ => Destination::Line(digit(destination, b'5')?),
            }),
        }),
        _ => return None,
    })
}

/// Writes a move in notation.
impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let take = match self.kind {
            Some(Kind::Place(place)) => return write!(f, "{}@{}", place.line, place.column),
            Some(Kind::Send(send)) => {
                return write!(f, "{}>{}", letter_of(send.color), send.factory);
            }
            Some(Kind::Take(take)) => take,
            None => Take::default(),
        };
        match take.source.unwrap_or(Source::Factory(0)) {
            Source::Factory(factory) => write!(f, "{factory}")?,
            Source::Center(_) => f.write_str("C")?,
        }
        write!(f, "{}", letter_of(take.color))?;
        match take.destination.unwrap_or(Destination::Line(0)) {
            Destination::Line(line) => write!(f, "{line}"),
            Destination::Floor(_) => f.write_str("F"),
        }
    }
}

fn letter_of(color: i32) -> char {
    let found = LETTERS.iter().zip(1..).find(|&(_, number)| number == color);
    found.map_or('?', |(&letter, _)| char::from(letter))
}
