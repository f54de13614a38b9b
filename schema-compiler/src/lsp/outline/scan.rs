//! From TOML's tokens to words. Nothing is an error here: a bracket that is not closed ends at the
//! next statement.

use std::ops::Range;

use toml_parser::lexer::{Token, TokenKind};

use super::{Quotes, Role, Word, WordId};

/// Keeps the scan within the stack. No overlay comes near it.
const MOST_NESTED_BRACKETS: usize = 64;

struct Scanner<'t> {
    text: &'t str,
    /// Without blanks and comments.
    tokens: Vec<Token>,
    next: usize,
    words: Vec<Word>,
}

/// The words, and the bytes of each statement.
pub(super) fn scan(text: &str) -> (Vec<Word>, Vec<Range<usize>>) {
    let is_layout =
        |token: &Token| matches!(token.kind(), TokenKind::Whitespace | TokenKind::Comment);
    let tokens = toml_parser::Source::new(text).lex().filter(|token| !is_layout(token)).collect();
    let mut scanner = Scanner { text, tokens, next: 0, words: Vec::new() };
    let mut statements = Vec::new();
    let mut table = None;
    loop {
        scanner.skip_lines();
        if scanner.peek() == TokenKind::Eof {
            return (scanner.words, statements);
        }
        let first = scanner.next;
        if scanner.take(TokenKind::LeftSquareBracket) {
            table = scanner.heading();
        } else {
            scanner.entry(table, 0);
        }
        if scanner.next == first || !scanner.is_at_line_start() {
            scanner.skip_rest_of_line();
        }
        statements.push(scanner.bytes(first..scanner.next));
    }
}

impl Scanner<'_> {
    fn heading(&mut self) -> Option<WordId> {
        let is_array = self.take(TokenKind::LeftSquareBracket);
        let key = self.dotted_key(None)?;
        Some(if is_array { self.item(key, self.words[key.0].whole.end) } else { key })
    }

    fn entry(&mut self, table: Option<WordId>, depth: usize) {
        if let Some(key) = self.dotted_key(table)
            && self.take(TokenKind::Equals)
        {
            self.value(key, depth);
        }
    }

    /// Gives its last part.
    fn dotted_key(&mut self, table: Option<WordId>) -> Option<WordId> {
        let mut last = None;
        while is_word(self.peek()) {
            self.next += 1;
            last = Some(self.word(last.or(table), Role::Key, self.next - 1));
            if !self.take(TokenKind::Dot) {
                break;
            }
        }
        last
    }

    fn value(&mut self, parent: WordId, depth: usize) {
        let first = self.next;
        let may_nest = depth < MOST_NESTED_BRACKETS;
        if may_nest && self.take(TokenKind::LeftSquareBracket) {
            self.array(parent, depth + 1);
        } else if may_nest && self.take(TokenKind::LeftCurlyBracket) {
            self.table(parent, depth + 1);
        } else if is_word(self.peek()) {
            self.next += 1;
            // A number, or a path whose quotes are still to come.
            while self.kind(first) == TokenKind::Atom
                && matches!(self.peek(), TokenKind::Dot | TokenKind::Atom)
            {
                if self.tokens[self.next].span().start() > self.tokens[self.next - 1].span().end() {
                    break;
                }
                self.next += 1;
            }
            self.word(Some(parent), Role::Value, first);
        }
    }

    fn array(&mut self, parent: WordId, depth: usize) {
        loop {
            self.skip_lines();
            let is_left_open = self.is_at_heading() || self.is_at_entry();
            if is_left_open || matches!(self.peek(), TokenKind::Eof | TokenKind::RightCurlyBracket)
            {
                return;
            }
            if self.take(TokenKind::RightSquareBracket) {
                return;
            }
            let first = self.next;
            if self.peek() != TokenKind::Comma {
                let item = self.item(parent, self.tokens[first].span().start());
                self.value(item, depth);
            }
            self.next = self.next.max(first + 1);
        }
    }

    fn table(&mut self, parent: WordId, depth: usize) {
        let mut awaits_entry = true;
        loop {
            self.skip_lines();
            if self.take(TokenKind::RightCurlyBracket) {
                return;
            }
            let is_left_open = self.is_at_heading() || self.is_at_line_start() && !awaits_entry;
            if is_left_open || matches!(self.peek(), TokenKind::Eof | TokenKind::RightSquareBracket)
            {
                return;
            }
            let first = self.next;
            awaits_entry = self.peek() == TokenKind::Comma;
            self.entry(Some(parent), depth);
            self.next = self.next.max(first + 1);
        }
    }

    /// Adds the tokens from `first` to here.
    fn word(&mut self, parent: Option<WordId>, role: Role, first: usize) -> WordId {
        let (quotes, mark) = match self.kind(first) {
            TokenKind::BasicString => (Quotes::Double, "\""),
            TokenKind::MlBasicString => (Quotes::Double, "\"\"\""),
            TokenKind::LiteralString => (Quotes::Single, "'"),
            TokenKind::MlLiteralString => (Quotes::Single, "'''"),
            _ => (Quotes::None, ""),
        };
        let whole = self.bytes(first..self.next);
        let start = whole.start + mark.len();
        let end = if self.text[start..whole.end].ends_with(mark) {
            whole.end - mark.len()
        } else {
            whole.end
        };
        self.words.push(Word { parent, role, quotes, whole, content: start..end });
        WordId(self.words.len() - 1)
    }

    fn item(&mut self, array: WordId, at: usize) -> WordId {
        let whole = at..at;
        let content = at..at;
        self.words.push(Word {
            parent: Some(array),
            role: Role::Item,
            quotes: Quotes::None,
            whole,
            content,
        });
        WordId(self.words.len() - 1)
    }

    /// An array in an array is indented, and starts with no bare word.
    fn is_at_heading(&self) -> bool {
        if self.peek() != TokenKind::LeftSquareBracket {
            return false;
        }
        let brackets = if self.kind(self.next + 1) == TokenKind::LeftSquareBracket { 2 } else { 1 };
        self.text[..self.tokens[self.next].span().start()].ends_with('\n')
            && self.kind(self.next + brackets) == TokenKind::Atom
    }

    fn is_at_entry(&self) -> bool {
        let mut after_key = (self.next..)
            .map(|at| self.kind(at))
            .skip_while(|kind| is_word(*kind) || *kind == TokenKind::Dot);
        self.is_at_line_start() && after_key.next() == Some(TokenKind::Equals)
    }

    fn is_at_line_start(&self) -> bool {
        self.next.checked_sub(1).is_none_or(|previous| self.kind(previous) == TokenKind::Newline)
    }

    fn skip_lines(&mut self) {
        while self.take(TokenKind::Newline) {}
    }

    fn skip_rest_of_line(&mut self) {
        while !matches!(self.peek(), TokenKind::Newline | TokenKind::Eof) {
            self.next += 1;
        }
    }

    fn take(&mut self, kind: TokenKind) -> bool {
        let is_next = self.peek() == kind;
        self.next += usize::from(is_next);
        is_next
    }

    fn peek(&self) -> TokenKind {
        self.kind(self.next)
    }

    fn kind(&self, at: usize) -> TokenKind {
        self.tokens.get(at).map_or(TokenKind::Eof, Token::kind)
    }

    fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.tokens[tokens.start].span().start()..self.tokens[tokens.end - 1].span().end()
    }
}

fn is_word(kind: TokenKind) -> bool {
    kind == TokenKind::Atom || kind.encoding().is_some()
}
