//! Upper and lower case.

/// The text in lower case, as far as that joins only the two cases of one letter.
///
/// `str::to_lowercase` also turns the Kelvin sign into `k`, and a service would tell the two apart.
pub(crate) fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.chars().map(fold_letter).collect()
    }
}

fn fold_letter(letter: char) -> char {
    // Greek has a second small sigma, for the end of a word.
    if letter == 'ς' {
        return 'σ';
    }
    let mut small = letter.to_lowercase();
    match (small.next(), small.next()) {
        (Some(small), None) if small.to_uppercase().eq([letter]) => small,
        _ => letter,
    }
}
