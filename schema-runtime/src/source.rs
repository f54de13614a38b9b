//! A table's parts as the Rust expressions that build them.
//!
//! Each type describes itself in an exhaustive match beside its definition. So the emitter knows no
//! rule, and a variant that it could not write does not compile.

/// An expression. Text from a schema or an overlay is only ever in a [`Source::Text`].
pub enum Source<'a> {
    /// A string literal.
    Text(&'a str),
    /// An integer literal.
    Number(u64),
    /// A variant with no members, as its type and its name.
    Variant(&'static str, &'static str),
    /// A function, or a variant with members.
    Call(&'static str, Vec<Source<'a>>),
    /// An expression, and then calls of builders on it.
    Chain(Box<Source<'a>>, Vec<Builder<'a>>),
    /// A tuple.
    Tuple(Vec<Source<'a>>),
    /// A slice on one line.
    Slice(Vec<Source<'a>>),
    /// A slice with an item on each line.
    Rows(Vec<Source<'a>>),
    /// A reference to an expression.
    Reference(Box<Source<'a>>),
    /// The static that holds the block at this address.
    Block(*const ()),
    /// The function at this path.
    Function(&'a str),
}

/// A method's name, and its argument if it takes one.
pub type Builder<'a> = (&'static str, Option<Source<'a>>);

/// What a table is made of.
pub trait ToSource<'a> {
    /// The expression that builds it.
    fn to_source(&self) -> Source<'a>;
}

/// The source of `Type::Variant`, or of `Type::function(arguments)`.
macro_rules! source {
    ($owner:ident :: $name:ident) => {
        $crate::source::Source::Variant(stringify!($owner), stringify!($name))
    };
    ($owner:ident :: $name:ident ($($argument:expr),*)) => {
        $crate::source::Source::Call(
            concat!(stringify!($owner), "::", stringify!($name)),
            vec![$($crate::source::ToSource::to_source(&$argument)),*],
        )
    };
}
pub(crate) use source;

/// Collects the builders that differ from their defaults.
#[derive(Default)]
pub(crate) struct Builders<'a>(Vec<Builder<'a>>);

impl<'a> Builders<'a> {
    pub(crate) fn flag(&mut self, method: &'static str, is_on: bool) {
        self.0.extend(is_on.then_some((method, None)));
    }

    pub(crate) fn value(&mut self, method: &'static str, value: Option<impl ToSource<'a>>) {
        self.0.extend(value.map(|value| (method, Some(value.to_source()))));
    }

    pub(crate) fn slice<T: ToSource<'a>>(&mut self, method: &'static str, items: &[T]) {
        self.value(method, Some(items).filter(|items| !items.is_empty()));
    }

    pub(crate) fn rows<T: ToSource<'a>>(&mut self, method: &'static str, items: &[T]) {
        self.0.extend((!items.is_empty()).then(|| (method, Some(rows(items)))));
    }

    pub(crate) fn after(self, start: Source<'a>) -> Source<'a> {
        Source::Chain(Box::new(start), self.0)
    }
}

pub(crate) fn rows<'a, T: ToSource<'a>>(items: &[T]) -> Source<'a> {
    Source::Rows(items.iter().map(T::to_source).collect())
}

impl<'a> ToSource<'a> for &'a str {
    fn to_source(&self) -> Source<'a> {
        Source::Text(self)
    }
}

impl<'a> ToSource<'a> for u32 {
    fn to_source(&self) -> Source<'a> {
        Source::Number(u64::from(*self))
    }
}

impl<'a> ToSource<'a> for u64 {
    fn to_source(&self) -> Source<'a> {
        Source::Number(*self)
    }
}

impl<'a, T: ToSource<'a>> ToSource<'a> for &[T] {
    fn to_source(&self) -> Source<'a> {
        Source::Slice(self.iter().map(T::to_source).collect())
    }
}

impl<'a, A: ToSource<'a>, B: ToSource<'a>> ToSource<'a> for (A, B) {
    fn to_source(&self) -> Source<'a> {
        Source::Tuple(vec![self.0.to_source(), self.1.to_source()])
    }
}

impl<'a, T: ToSource<'a>> ToSource<'a> for Option<T> {
    fn to_source(&self) -> Source<'a> {
        match self {
            Some(value) => Source::Call("Some", vec![value.to_source()]),
            None => Source::Variant("Option", "None"),
        }
    }
}
