//! Tables hold regular expressions as text; this compiles each once a thread.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use regex::{Regex, RegexBuilder};

use crate::problem::{Code, Problem};

const LARGEST_PROGRAM: usize = 4 << 20;
const MOST_CACHED: usize = 1024;

/// Compiles `pattern` under the size limit that every rule has.
pub fn compile_regex(pattern: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(pattern).size_limit(LARGEST_PROGRAM).build()
}

pub(crate) fn cached(pattern: &str) -> Result<Rc<Regex>, Problem> {
    thread_local!(static CACHE: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default());
    CACHE.with_borrow_mut(|cache| {
        if let Some(regex) = cache.get(pattern) {
            return Ok(regex.clone());
        }
        let regex = compile_regex(pattern)
            .map_err(|error| Problem::error(Code::InvalidTable, error.to_string()))?;
        if cache.len() == MOST_CACHED {
            cache.clear();
        }
        Ok(cache.entry(pattern.to_owned()).or_insert(Rc::new(regex)).clone())
    })
}
