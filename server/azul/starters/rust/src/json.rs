//! Just enough JSON for the referee's messages. A missing field reads as empty or 0.

use std::ops::Index;

pub struct Json<'a> {
    /// This value as the referee wrote it.
    pub source: &'a str,
    pub items: Vec<Json<'a>>,
    names: Vec<&'a str>,
}

static MISSING: Json = Json {
    source: "",
    items: Vec::new(),
    names: Vec::new(),
};

impl<'a> Json<'a> {
    pub fn parse(line: &'a str) -> Self {
        Self::read(line, &mut 0)
    }

    pub fn has(&self, name: &str) -> bool {
        self.names.contains(&name)
    }

    /// A string, with its escapes left as they are.
    pub fn text(&self) -> &'a str {
        let inner = self.source.strip_prefix('"');
        inner.map_or(self.source, |rest| &rest[..rest.len() - 1])
    }

    pub fn number(&self) -> f64 {
        self.text().parse().unwrap_or(0.0)
    }

    pub fn integer(&self) -> usize {
        self.number() as usize
    }

    fn read(line: &'a str, at: &mut usize) -> Self {
        let bytes = line.as_bytes();
        let next = |at: &mut usize| {
            while b",: ".contains(&bytes[*at]) {
                *at += 1;
            }
            bytes[*at]
        };
        let first = next(at);
        let start = *at;
        let (mut items, mut names) = (Vec::new(), Vec::new());
        *at += 1;
        match first {
            b'{' | b'[' => {
                while !b"}]".contains(&next(at)) {
                    if first == b'{' {
                        names.push(Self::read(line, at).text());
                    }
                    items.push(Self::read(line, at));
                }
                *at += 1;
            }
            b'"' => {
                while bytes[*at] != b'"' {
                    *at += if bytes[*at] == b'\\' { 2 } else { 1 };
                }
                *at += 1;
            }
            _ => {
                while !b",]} ".contains(&bytes[*at]) {
                    *at += 1;
                }
            }
        }
        Json {
            source: &line[start..*at],
            items,
            names,
        }
    }
}

impl<'a> Index<&str> for Json<'a> {
    type Output = Json<'a>;

    fn index(&self, name: &str) -> &Json<'a> {
        let found = self.names.iter().position(|known| *known == name);
        found.map_or(&MISSING, |index| &self.items[index])
    }
}

impl<'a> Index<usize> for Json<'a> {
    type Output = Json<'a>;

    fn index(&self, index: usize) -> &Json<'a> {
        &self.items[index]
    }
}
