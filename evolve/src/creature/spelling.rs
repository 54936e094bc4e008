//! A creature file as a person or another language's JSON library spells it.

use crate::config::keeps_case;

/// The same JSON with `10` for `10.0`, which suits whole and real numbers alike, and with its keys
/// and keywords in lower case. Every byte keeps its line and column, so messages stay true.
pub(super) fn tidy(json: &str) -> String {
    let (mut tidied, mut rest) = (String::with_capacity(json.len()), json);
    let mut in_free_text = false;
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        let is_string = token.starts_with('"');
        let is_key = is_string && after.trim_start().starts_with(':');
        if is_key {
            in_free_text = keeps_case(token.trim_matches('"'));
        }
        match token.split_once('.') {
            _ if in_free_text && !is_key => tidied.push_str(token),
            Some((whole, zeros)) if !is_string && zeros.bytes().all(|digit| digit == b'0') => {
                tidied.push_str(whole);
                tidied.extend(std::iter::repeat_n(' ', token.len() - whole.len()));
            }
            _ => tidied.push_str(&token.to_ascii_lowercase()),
        }
        rest = after;
    }
    tidied
}

/// Of the string, the bare word or number, or the run of marks and spaces that `text` starts with.
fn token_length(text: &str) -> usize {
    let Some(string) = text.strip_prefix('"') else {
        let is_bare = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
        let starts_bare = text.starts_with(is_bare);
        return text.find(|c: char| c == '"' || is_bare(c) != starts_bare).unwrap_or(text.len());
    };
    let mut is_escaped = false;
    let closes = |c: char| {
        let was_escaped = is_escaped;
        is_escaped = c == '\\' && !was_escaped;
        c == '"' && !was_escaped
    };
    string.find(closes).map_or(text.len(), |length| length + 2)
}

#[cfg(test)]
mod tests {
    use super::tidy;

    #[test]
    fn only_keywords_and_whole_numbers_change() {
        assert_eq!(
            tidy(r#"{"Name": "É \": 1.0\\", "A": [1.0, 1.05, 1.0E9, True, "Box"], "b": "Cut"#),
            r#"{"name": "É \": 1.0\\", "a": [1  , 1.05, 1.0e9, true, "box"], "b": "cut"#
        );
    }
}
