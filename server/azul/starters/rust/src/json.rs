//! Just enough JSON to find a few fields. A missing one is empty.

#[derive(Clone, Copy)]
pub struct Json<'a>(pub &'a str);

impl<'a> Json<'a> {
    /// The items of an array. For an object, its names and values in turn.
    pub fn items(self) -> Vec<Json<'a>> {
        let (mut found, mut start, mut depth) = (Vec::new(), 0, 0);
        let (mut in_string, mut escaped) = (false, false);
        for (at, byte) in self.0.bytes().enumerate() {
            if in_string || byte == b'"' {
                in_string ^= byte == b'"' && !escaped;
                escaped = byte == b'\\' && !escaped;
                continue;
            }
            depth += i32::from(b"{[".contains(&byte));
            if depth == 1 && b"{[,:]}".contains(&byte) {
                if !b"{[".contains(&byte) {
                    found.push(Json(self.0[start..at].trim()));
                }
                start = at + 1;
            }
            depth -= i32::from(b"]}".contains(&byte));
        }
        found.retain(|item| item.exists());
        found
    }

    pub fn get(self, name: &str) -> Json<'a> {
        let parts = self.items();
        let pair = parts.chunks_exact(2).find(|pair| pair[0].text() == name);
        pair.map_or(Json(""), |pair| pair[1])
    }

    pub fn exists(self) -> bool {
        !self.0.is_empty()
    }

    /// A number's digits, or a string with its escapes left as they are.
    pub fn text(self) -> &'a str {
        let inner = self.0.strip_prefix('"');
        inner.map_or(self.0, |rest| &rest[..rest.len() - 1])
    }
}

pub fn quote(text: &str) -> String {
    let escape = |letter| match letter {
        '\0'..='\x1f' | '"' | '\\' => format!("\\u{:04x}", letter as u32),
        _ => letter.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
