//! Values that the stub makes up. Each is marked, so that it is known where it turns up again.

const ASSIGNED_TEXT: &str = "madeup";
const ASSIGNED_NUMBER: u32 = 7_731_000;
const FOUND_TEXT: &str = "lookedup";
const FOUND_NUMBER: u32 = 5_513_000;
const NUMBERS_OF_A_ROUND: u32 = 500;

/// A repeated create gets other values, which shows all that depends on them.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Round {
    #[default]
    First,
    Repeat,
}

/// Whose value it is.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// That of an object which the provider has made.
    Assigned,
    /// That of an object which is said to be there already.
    Found,
}

#[derive(Clone, Default)]
pub(crate) struct Inventor {
    round: Round,
    count: u32,
}

impl Inventor {
    pub(crate) fn new(round: Round) -> Inventor {
        Inventor { round, count: 0 }
    }

    pub(super) fn number(&mut self, source: Source) -> u32 {
        self.count += 1;
        self.nth_number(source, self.count)
    }

    /// The same number for the same `position`, throughout a round.
    pub(super) fn nth_number(&self, source: Source, position: u32) -> u32 {
        let first = match source {
            Source::Assigned => ASSIGNED_NUMBER,
            Source::Found => FOUND_NUMBER,
        };
        first + self.round as u32 * NUMBERS_OF_A_ROUND + position % NUMBERS_OF_A_ROUND
    }

    /// A text for the member with this `name`. Clients parse one that is called an ARN.
    pub(crate) fn value_of(&self, name: &str, region: &str, source: Source) -> String {
        let word = self.text(source);
        if name.to_lowercase().trim_end_matches('s').ends_with("arn") {
            format!("arn:stub:stub:{region}:000000000000:thing/{word}")
        } else {
            word
        }
    }

    pub(super) fn text(&self, source: Source) -> String {
        let word = match source {
            Source::Assigned => ASSIGNED_TEXT,
            Source::Found => FOUND_TEXT,
        };
        format!("{word}{}", self.round as u32)
    }
}

impl Source {
    /// Whether `text` holds a value from this source.
    pub(crate) fn shows_in(self, text: &str) -> bool {
        let (word, first) = match self {
            Source::Assigned => (ASSIGNED_TEXT, ASSIGNED_NUMBER),
            Source::Found => (FOUND_TEXT, FOUND_NUMBER),
        };
        let thousands = first / (2 * NUMBERS_OF_A_ROUND);
        text.to_lowercase().contains(word) || text.contains(&thousands.to_string())
    }
}
