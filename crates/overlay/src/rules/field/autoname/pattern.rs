//! Whether `pattern` matches any name that the other options can give, by running its automaton on
//! all at once.

use foldhash::HashSet;
use regex_automata::hybrid::LazyStateID;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::util::start;
use schema_runtime::create::{Charset, NameRule};

const LARGEST_ALPHABET: usize = 512;
const MOST_TRANSITIONS: usize = 1 << 20;

type States = HashSet<LazyStateID>;

/// Each method gives `None` as soon as a match is found or cannot be ruled out.
struct Search {
    automaton: DFA,
    cache: Cache,
    budget: usize,
}

pub(super) fn may_match(rule: &NameRule<'_>) -> bool {
    rule.pattern.as_deref().and_then(|pattern| rule_out(pattern, rule)).is_none()
}

fn rule_out(pattern: &str, rule: &NameRule<'_>) -> Option<()> {
    let automaton = DFA::builder()
        .configure(DFA::config().minimum_cache_clear_count(Some(0)))
        .build(pattern)
        .ok()?;
    let mut search =
        Search { cache: automaton.create_cache(), automaton, budget: MOST_TRANSITIONS };
    let start = search.automaton.start_state(&mut search.cache, &start::Config::new()).ok()?;
    let letters = alphabet(rule.charset.as_ref());
    let random = alphabet(Some(&rule.random_charset));

    let mut states = search.advance(&States::from_iter([start]), &[rule.prefix.into()])?;
    let stems = search.repeat(states.clone(), &letters)?;
    states.extend(search.advance(&stems, &[rule.separator.into()])?);
    for _ in 0..rule.random_length {
        states = search.advance(&states, &random)?;
    }
    if rule.min_length > 0 {
        states = search.repeat(states, &random)?;
    }
    let mut ends = search.advance(&states, &[rule.suffix.into()])?;
    if rule.has_suffix_condition() {
        ends.extend(states);
    }
    let fails = |state| {
        search.automaton.next_eoi_state(&mut search.cache, state).is_ok_and(|end| !end.is_match())
    };
    ends.into_iter().all(fails).then_some(())
}

/// A set that is too large to list is widened to any byte.
fn alphabet(charset: Option<&Charset>) -> Vec<Vec<u8>> {
    match charset.filter(|charset| charset.characters().nth(LARGEST_ALPHABET).is_none()) {
        Some(charset) => {
            charset.characters().map(|character| character.to_string().into_bytes()).collect()
        }
        None => (0..=u8::MAX).map(|byte| vec![byte]).collect(),
    }
}

impl Search {
    /// The states after any one of `words`.
    fn advance(&mut self, states: &States, words: &[Vec<u8>]) -> Option<States> {
        self.budget = self.budget.checked_sub(states.len() * words.len())?;
        let mut reached = States::default();
        for (state, word) in
            states.iter().flat_map(|state| words.iter().map(move |word| (*state, word)))
        {
            let step = |state, byte: &u8| {
                self.automaton
                    .next_state(&mut self.cache, state, *byte)
                    .ok()
                    .filter(|next| !next.is_match())
            };
            reached.insert(word.iter().try_fold(state, step)?);
        }
        Some(reached)
    }

    /// The states after any number of `words`.
    fn repeat(&mut self, mut states: States, words: &[Vec<u8>]) -> Option<States> {
        let mut frontier = states.clone();
        while !frontier.is_empty() {
            frontier = self.advance(&frontier, words)?;
            frontier.retain(|state| states.insert(*state));
        }
        Some(states)
    }
}
