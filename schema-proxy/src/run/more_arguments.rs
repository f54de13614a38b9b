//! Splits `TF_CLI_ARGS` as the engines do, which is not as a shell does.
//!
//! A backslash escapes any character outside single quotes, `#` starts no comment, and the words
//! end at the first `;`, `&`, `|`, `<` or `>` that is not quoted.

/// What the text at hand lies in.
#[derive(Clone, Copy, PartialEq)]
enum Quote {
    None,
    Single,
    Double,
    /// Backticks, which stay in the word and run nothing.
    Backtick,
    /// `$(…)`, likewise.
    Command,
}

/// The words, unless the engine would refuse the text.
pub(super) fn split(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = Quote::None;
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let mut kept = Some(character);
        match (character, quote) {
            ('\\', Quote::Single) => {}
            ('\\', _) => kept = Some(characters.next()?),
            (' ' | '\t' | '\r' | '\n', Quote::None) => {
                words.extend(word.take());
                continue;
            }
            (';' | '&' | '|' | '<' | '>', Quote::None) => {
                // In `2>log`, the digit belongs to the redirection.
                word.take_if(|word| {
                    character == '>' && word.starts_with(|first: char| first.is_ascii_digit())
                });
                break;
            }
            ('\'' | '"', Quote::None) => {
                quote = if character == '"' { Quote::Double } else { Quote::Single };
                kept = None;
            }
            ('\'', Quote::Single) | ('"', Quote::Double) => {
                quote = Quote::None;
                kept = None;
            }
            ('`', Quote::None) => quote = Quote::Backtick,
            ('(', Quote::None) if word.as_ref().is_some_and(|word| word.ends_with('$')) => {
                quote = Quote::Command
            }
            ('`', Quote::Backtick) | (')', Quote::Command) => quote = Quote::None,
            // The engines pair quotes inside backticks in a way of their own, which is not guessed
            // at here.
            ('(', Quote::None | Quote::Command)
            | (')', Quote::None)
            | ('\'' | '"', Quote::Backtick) => return None,
            _ => {}
        }
        word.get_or_insert_default().extend(kept);
    }
    words.extend(word);
    (quote == Quote::None).then_some(words)
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn words_are_those_that_the_engines_find() {
        for (text, words) in [
            (r#"-var 'a=b c'  -var "d=e""#, &["-var", "a=b c", "-var", "d=e"][..]),
            (r#"-var "path=a\b" -var 'path=a\b'"#, &["-var", "path=ab", "-var", r"path=a\b"]),
            (r#"-target=a.b[\"k\"]"#, &[r#"-target=a.b["k"]"#]),
            ("-lock=false; -destroy", &["-lock=false"]),
            ("-var 'a=b;c' 2>log", &["-var", "a=b;c"]),
            ("-var a=1 #b -var c=$(d e) ''", &["-var", "a=1", "#b", "-var", "c=$(d e)", ""]),
        ] {
            assert_eq!(split(text).unwrap(), words, "{text}");
        }
        for refused in ["'a", "\"a", "a\\", "a(b)", "`a"] {
            assert_eq!(split(refused), None, "{refused}");
        }
    }
}
