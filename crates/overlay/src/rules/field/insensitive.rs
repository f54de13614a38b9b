//! `insensitive`: the spellings that are equal.

use bumpalo::Bump;
use schema_runtime::table::Kind;

use super::erasure::erases_whole_values;
use super::kinds::{self, BARE_UNITS, DURATION_KEYS, JSON_KEYS, TABLE_KEYS, WORDS, WrittenKind};
use super::{FieldKey, FieldRule, Meaning, Row, Site, Statement};
use crate::check::Checker;
use crate::check::fit::{self, Misfit};
use crate::diagnostic::{Code, Diagnostic, Help, listed};
use crate::impact::Impact::{Disruptive, Masking};
use crate::impact::{Effect, FieldSide, is_within};
use crate::model::{Attribute, Blocks, Presence, Shape};
use crate::probed::Respelling;
use crate::resolved::{Fact, Stated};
use crate::rules::Vocabulary;
use crate::rules::probed::{Evidence, misfit};
use crate::source::Span;
use crate::spelling::{self, Speller, Spelling, later};
use crate::syntax::node::Node;
use crate::syntax::reader::{Path, Reader, Tables};
use crate::syntax::tokens::Names;

pub(super) const KEY: FieldKey = FieldKey {
    names: &[NAME],
    paths: Names::InKeys,
    vocabulary,
    read,
    apply,
    loosest,
    finish: None,
    impact,
};
const NAME: &str = "insensitive";

/// In their one order. Empty for `false`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Kinds<'a> {
    written: &'a [WrittenKind<'a>],
    lowered: &'a [Kind<'a>],
}

const NO_KINDS: Kinds<'static> = Kinds { written: &[], lowered: &[] };

fn vocabulary() -> Vec<Vocabulary> {
    let words = WORDS.iter().map(|(kind, _)| kind.name()).collect();
    vec![
        Vocabulary::Keys("kind", TABLE_KEYS.to_vec()),
        Vocabulary::Keys("kind/properties/json", JSON_KEYS.to_vec()),
        Vocabulary::Keys("kind/properties/duration", DURATION_KEYS.to_vec()),
        Vocabulary::Words("kind/properties/duration/properties/bare", BARE_UNITS.to_vec()),
        Vocabulary::Words("word", words),
    ]
}

fn loosest() -> Meaning<'static> {
    Meaning::Insensitive(NO_KINDS)
}

fn read<'a>(reader: &mut Reader<'_, 'a>, section: &Node<'_>) -> Vec<Statement<'a>> {
    let written = reader.by_path(section, NAME, Tables::WithKeys(TABLE_KEYS), read_kinds);
    written.into_iter().map(|(path, kinds)| statement(reader.arena, path, kinds)).collect()
}

fn statement<'a>(arena: &'a Bump, path: Path, kinds: Kinds<'a>) -> Statement<'a> {
    Statement {
        key: NAME,
        path,
        meaning: Meaning::Insensitive(kinds),
        spelling: kinds.spelling(arena),
    }
}

fn sort(kinds: &mut [WrittenKind<'_>]) {
    kinds.sort_by_cached_key(|kind| {
        let position = if let WrittenKind::Word(position) = kind { *position } else { usize::MAX };
        (position, format!("{kind:?}"))
    });
}

fn read_kinds<'a>(reader: &mut Reader<'_, 'a>, node: &Node<'_>) -> Result<Kinds<'a>, Diagnostic> {
    let mut written = match node.as_flag() {
        Some(false) => Vec::new(),
        _ if node.is_array() => reader.items(node, kinds::read)?.concat(),
        _ => kinds::read(reader, node)?,
    };
    sort(&mut written);
    written.dedup();
    let lowered = &*reader.arena.alloc_slice_fill_iter(written.iter().map(|kind| kind.lower()));
    let parsers: Vec<_> = lowered.iter().filter(|kind| kind.is_parser()).map(Kind::name).collect();
    // The one takes a link to its path, and the other a path to its name.
    if parsers.len() > 1 && parsers != [Kind::SelfLink.name(), Kind::ShortFor("").name()] {
        let message = format!(
            "`{}` cannot be parsed in two ways: keep one of {}",
            node.name,
            listed(parsers)
        );
        return Err(node.invalid(message));
    }
    for [first, second] in lowered.array_windows() {
        if first.name() == second.name() && !matches!(first, Kind::Ignore(_)) {
            return Err(node.invalid(format!("`{}` has `{}` twice", node.name, first.name())));
        }
    }
    Ok(Kinds { written: reader.arena.alloc_slice_copy(&written), lowered })
}

impl<'a> Kinds<'a> {
    /// These kinds, and those of the `respellings` that can stand beside them.
    fn with(self, arena: &'a Bump, respellings: &[Respelling]) -> Kinds<'a> {
        let mut written = self.written.to_vec();
        for (position, (kind, _)) in WORDS.iter().enumerate() {
            let clashes = |other: &WrittenKind<'_>| {
                let other = other.lower();
                other == *kind
                    || other.is_parser() && kind.is_parser()
                    || kind.erases_meaning_of(&other)
                    || other.erases_meaning_of(kind)
            };
            let is_proved = respellings.iter().any(|respelling| respelling.kind() == *kind);
            if is_proved && !written.iter().any(clashes) {
                written.push(WrittenKind::Word(position));
            }
        }
        sort(&mut written);
        let lowered = arena.alloc_slice_fill_iter(written.iter().map(|kind| kind.lower()));
        Kinds { written: arena.alloc_slice_copy(&written), lowered }
    }

    fn spelling(self, arena: &'a Bump) -> Spelling<'a> {
        later(arena, move |speller, path| self.spell(speller, path))
    }

    fn spell(self, speller: Speller<'_>, path: &str) -> String {
        match self.written {
            [] => "false".into(),
            [only] => only.spell(speller, path),
            several => spelling::array(several.iter().map(|kind| kind.spell(speller, path))),
        }
    }

    pub(super) fn fits(&self, field: &Attribute, blocks: &Blocks) -> Result<(), Misfit> {
        fit::compared(field)?;
        self.written.iter().try_for_each(|kind| kind.fits(&field.shape, blocks))
    }
}

fn apply<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>, row: &mut Row<'a>) {
    let always_present = site.field.facts.always_present;
    if may_have_unseen_default(site) {
        row.field = row.field.exact();
    }
    let probed = probed_kinds(checker, site);
    let pick = |meaning: &Meaning<'a>| {
        if let Meaning::Insensitive(kinds) = meaning { Some(kinds.lowered) } else { None }
    };
    let Some((rule, mut kinds, mut fact)) = site.strongest(checker, pick) else {
        if let Some(Proved { kinds, stated, .. }) = probed {
            row.field = row.field.insensitive(kinds.lowered);
            let words = kinds.lowered.iter().map(Kind::name).collect();
            row.facts.push(Fact { words, ..Fact::new(NAME, stated) });
        } else if always_present {
            row.field = row.field.insensitive(&[Kind::EmptyBlock]);
            row.facts.push(Fact::new(
                NAME,
                Stated::by_schema(&|_, _| spelling::string(Kind::EmptyBlock.name())),
            ));
        }
        return;
    };
    if !site.subject.allows(Code::ErasesValue) && checker.is_first_look_at(&rule.path.span) {
        warn_of_erasure(checker, site, kinds, &rule.path.span);
    }
    check_names(checker, site, kinds, rule);
    if let (Some(probed), Meaning::Insensitive(written)) = (probed, &rule.meaning) {
        // A rule that does not name the field cannot have meant to take a proved kind from it.
        if rule.path.value.is_exact() || kinds.is_empty() {
            fact.overridden.push(probed.stated);
        } else {
            let both = written.with(checker.arena, &probed.respellings);
            kinds = both.lowered;
            fact.stated.value = both.spelling(checker.arena);
        }
    }
    // An empty block can be a choice, such as `allow {}`, so only a rule that names it may equate
    // it with none.
    if always_present || rule.path.value.is_exact() && !site.field.shape.blocks().is_empty() {
        let widen = |kind: &Kind<'a>| if *kind == Kind::Empty { Kind::EmptyBlock } else { *kind };
        kinds = checker.arena.alloc_slice_fill_iter(kinds.iter().map(widen));
    }
    if kinds.is_empty() && site.subject.probed.as_ref().is_some_and(Evidence::has_legacy_types) {
        row.field = row.field.exact();
    }
    row.field = row.field.insensitive(kinds);
    row.facts.push(Fact {
        words: kinds.iter().map(Kind::name).collect(),
        ..fact.on_if(!kinds.is_empty())
    });
}

/// The kinds that the probe has proved of a field.
struct Proved<'a> {
    respellings: Vec<Respelling>,
    kinds: Kinds<'a>,
    stated: Stated<'a>,
}

fn probed_kinds<'a>(checker: &mut Checker<'_, 'a>, site: &Site<'_, 'a>) -> Option<Proved<'a>> {
    let finding = site.probed?;
    let respellings = finding.respellings();
    if respellings.is_empty() {
        return None;
    }
    let kinds = NO_KINDS.with(checker.arena, &respellings);
    if kinds.fits(site.field, &checker.folder.blocks).is_err() {
        checker.sink.push_once(misfit(&finding.span()));
        return None;
    }
    let stated = finding.stated_respellings(kinds.spelling(checker.arena));
    Some(Proved { respellings, kinds, stated })
}

/// Legacy types take `false` for unset, which would hide a change to a default of `true` that no
/// plan has shown.
fn may_have_unseen_default(site: &Site<'_, '_>) -> bool {
    let is_single =
        matches!(site.field.shape, Shape::String | Shape::Number | Shape::Integer | Shape::Bool);
    is_single
        && site.field.presence == Presence::Optional
        && site.subject.probed.as_ref().is_some_and(Evidence::has_legacy_types)
        && site.probed.is_none_or(|finding| !finding.is_in_planned_block())
}

/// The `{name}` of a `short_for` must be a field or a setting, or the kind would never hold.
fn check_names(
    checker: &mut Checker<'_, '_>,
    site: &Site<'_, '_>,
    kinds: &[Kind<'_>],
    rule: &FieldRule<'_>,
) {
    let folder = checker.folder;
    let resource = site.subject.name;
    let fields = folder.blocks.fields(site.subject.root()).iter().map(|field| field.name.as_str());
    let known = fields.chain(folder.current().settings.iter().map(String::as_str));
    for name in
        kinds.iter().filter(|kind| matches!(kind, Kind::ShortFor(_))).flat_map(Kind::context_names)
    {
        if !known.clone().any(|known| known == name) {
            let message = format!(
                "`short_for` names `{{{name}}}`, but `{resource}` has no such field or setting"
            );
            let error = Diagnostic::error(Code::UNKNOWN_FIELD, message).at(&rule.path.span);
            checker.sink.push_once(error.maybe_help(Help::nearest(name, known.clone())));
        }
    }
}

fn warn_of_erasure(
    checker: &mut Checker<'_, '_>,
    site: &Site<'_, '_>,
    kinds: &[Kind<'_>],
    span: &Span,
) {
    if kinds
        .iter()
        .any(|kind| matches!(kind, Kind::Ignore(pattern) if erases_whole_values(pattern)))
    {
        let name = &site.field.name;
        let message = format!(
            "this `ignore` can match all of `{name}`, and any two such values are then equal"
        );
        let help = "each match is removed whole, with its groups: match only the part that is to be ignored";
        checker.sink.push_once(Diagnostic::warning(Code::ErasesValue, message).at(span).help(help));
    }
    for parser in kinds {
        for kind in kinds.iter().filter(|kind| kind.erases_meaning_of(parser)) {
            let message = format!(
                "`{}` would hide real changes beside `{}`, so it is not applied",
                kind.name(),
                parser.name()
            );
            let help =
                format!("remove it: `{}` already ignores what does not count", parser.name());
            checker
                .sink
                .push_once(Diagnostic::warning(Code::ErasesValue, message).at(span).help(help));
        }
    }
}

/// Its kinds, with `empty` on a block as two: all that it ignores elsewhere, and a block with
/// nothing set.
fn kinds_with_effect<'a>(side: FieldSide<'a>, other: FieldSide<'_>) -> Vec<Kind<'a>> {
    let row = side.row;
    let mut kinds = row.kinds().to_vec();
    if kinds.contains(&Kind::EmptyBlock) {
        kinds.retain(|kind| *kind != Kind::EmptyBlock || row.ty().holds_block());
        kinds.push(Kind::Empty);
    }
    // That a resource gains or loses legacy types is reported once, on the resource.
    if (side.has_legacy_types || other.has_legacy_types) && !row.is_exact() {
        kinds.extend([Kind::Empty, Kind::Zero]);
    }
    kinds
}

fn impact(old: FieldSide<'_>, new: FieldSide<'_>) -> Option<Effect> {
    let was = kinds_with_effect(old, new);
    let is = kinds_with_effect(new, old);
    match (is_within(&was, &is), is_within(&is, &was)) {
        (true, true) => None,
        (true, false) => Some((Masking, "some differences in it no longer show")),
        _ if new.replaces => {
            Some((Disruptive, "stored resources that spell it differently are now replaced"))
        }
        _ => Some((Disruptive, "stored resources that spell it differently are now updated")),
    }
}
