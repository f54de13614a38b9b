//! Each public item of release 1, used as a program of that release may use it. If this does not compile, that
//! program is broken: change the crates, and never this file.

#![allow(dead_code, clippy::all)]

use schema_runtime::table::*;
use schema_runtime::*;

mod names {
    #![allow(unused_imports)]
    use schema_runtime::table::{DefaultHook, FORMAT, NormaliseHook, ReplaceHook, UpgradeHook, require_format};
    use schema_runtime::{
        Action, Cause, Change, Code, Desired, Diff, Document, Error, Example, Identity, Ignored, Map, MaybeUnknown,
        Number, Occasion, Plan, PlanOptions, PlanStep, Prepared, Problem, Provider, Resource, Sameness, Secret, Seed,
        Severity, Stored, TypedResource, Upgraded, Value, Verdict, plan,
    };
}

fn build_script(folder: &std::path::Path) -> Result<(), Box<dyn std::error::Error>> {
    let build: schema_compiler::Build = schema_compiler::Build::new(folder).out_dir("out").deny_warnings(true);
    build.clone().run();
    build.try_run().map_err(|error: schema_compiler::Error| error.into())
}

// `schema_proxy::serve` is held by the programs of that crate's own tests.
static SHIPPED: &[&Provider<'_>] = schema_generated::PROVIDERS;

mod of_action {
    use super::*;

    fn traits(this: Action) -> impl Copy + std::fmt::Debug + Ord + std::hash::Hash {
        this
    }
    const fn as_str(this: Action) -> &'static str {
        Action::as_str(this)
    }
    fn variants() {
        let _: Action = Action::Same;
        let _: Action = Action::Create;
        let _: Action = Action::Update;
        let _: Action = Action::Replace;
        let _: Action = Action::Delete;
        let _: Action = Action::Forget;
    }
}

mod of_block {
    use super::*;

    fn traits<'a>(this: Block<'a>) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    const fn new<'a>(fields: &'a [Field<'a>]) -> Block<'a> {
        Block::new(fields)
    }
    const fn fields<'a>(this: &Block<'a>) -> &'a [Field<'a>] {
        Block::fields(this)
    }
    const fn field<'a>(this: &Block<'a>, name: &str) -> Option<&'a Field<'a>> {
        Block::field(this, name)
    }
}

mod of_cause {
    use super::*;

    fn traits(this: Cause) -> impl Copy + std::fmt::Debug + Eq {
        this
    }
    fn variants() {
        let _: Cause = Cause::Tainted;
        let _: Cause = Cause::Requested;
        let _: Cause = Cause::Deposed;
        let _: Cause = Cause::Retained;
        let _: Cause = Cause::SharedIdentity;
        let _: Cause = Cause::SplitReplacement;
    }
}

mod of_change {
    use super::*;

    fn traits(this: Change) -> impl Clone + std::fmt::Debug + PartialEq {
        this
    }
    fn field(this: &Change) -> String {
        Change::field(this)
    }
    fn members(this: &mut Change) {
        let _: &mut String = &mut this.path;
        let _: &mut Value = &mut this.old;
        let _: &mut Value = &mut this.new;
        let _: &mut bool = &mut this.replaces;
    }
}

mod of_code {
    use super::*;

    const VARIANTS: &[Code] = &[
        Code::AtLeastOneOf,
        Code::Conflict,
        Code::DuplicateIdentity,
        Code::DuplicateName,
        Code::ExactlyOneOf,
        Code::HookNotLinked,
        Code::IdentityUnknown,
        Code::InvalidDocument,
        Code::InvalidTable,
        Code::MissingRequired,
        Code::NameInvalid,
        Code::NameReserved,
        Code::NameStaysReserved,
        Code::NameTooLong,
        Code::NewerState,
        Code::ReplacementUnknown,
        Code::RequiredWith,
        Code::ScopeChanged,
        Code::SecretEncrypted,
        Code::Skipped,
        Code::UnknownField,
        Code::UnknownResource,
        Code::UpgradeFailed,
        Code::WrongType,
    ];
}

mod of_condition {
    use super::*;

    fn traits<'a>(this: Condition<'a>) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    fn variants<'a>() {
        let _: Condition<'a> = Condition::Decreases;
        let _: Condition<'a> = Condition::Added;
        let _: Condition<'a> = Condition::Removed;
        let _: fn(Hook<'a, ReplaceHook>) -> Condition<'a> = Condition::Rust;
    }
}

mod of_constraint {
    use super::*;

    fn traits<'a>(this: Constraint<'a>) -> impl Copy + std::fmt::Debug + Ord + std::hash::Hash {
        this
    }
    fn variants<'a>() {
        let _: fn(&'a str, &'a str) -> Constraint<'a> = Constraint::Conflict;
        let _: fn(&'a [&'a str]) -> Constraint<'a> = Constraint::ExactlyOneOf;
        let _: fn(&'a [&'a str]) -> Constraint<'a> = Constraint::AtLeastOneOf;
        let _: fn(&'a str, &'a str) -> Constraint<'a> = Constraint::Requires;
    }
}

mod of_default_value {
    use super::*;

    fn traits<'a>(this: DefaultValue<'a>) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    fn variants<'a>() {
        let _: fn(&'a str) -> DefaultValue<'a> = DefaultValue::Json;
        let _: fn(Hook<'a, DefaultHook>) -> DefaultValue<'a> = DefaultValue::Rust;
    }
}

mod of_desired {
    use super::*;

    fn traits(this: Desired) -> impl Clone + Default + PartialEq {
        this
    }
    fn new(type_name: impl Into<String>, name: impl Into<String>, values: Map) -> Desired {
        Desired::new(type_name, name, values)
    }
    fn members(this: &mut Desired) {
        let _: &mut String = &mut this.type_name;
        let _: &mut String = &mut this.name;
        let _: &mut String = &mut this.parent;
        let _: &mut Map = &mut this.values;
        let _: &mut Map = &mut this.scope;
        let _: &mut Option<String> = &mut this.alias;
    }
}

mod of_diff {
    use super::*;

    fn traits(this: Diff) -> impl Clone + std::fmt::Debug + Default {
        this
    }
    fn replaces(this: &Diff) -> bool {
        Diff::replaces(this)
    }
    fn members(this: &mut Diff) {
        let _: &mut Vec<Change> = &mut this.changes;
        let _: &mut Vec<Ignored> = &mut this.ignored;
        let _: &mut Vec<Problem> = &mut this.warnings;
    }
}

mod of_digest {
    use super::*;

    fn traits(this: Digest) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    fn variants() {
        let _: Digest = Digest::Sha1;
        let _: Digest = Digest::Sha256;
    }
}

mod of_document {
    use super::*;

    fn traits(this: Document) -> impl Clone + std::fmt::Debug {
        this
    }
    fn parse(text: &str) -> Result<Document, Error> {
        Document::parse(text)
    }
    fn into_desired(this: Document) -> Vec<Desired> {
        Document::into_desired(this)
    }
    fn members(this: &mut Document) {
        let _: &mut Vec<Stored> = &mut this.records;
        let _: &mut Vec<Problem> = &mut this.warnings;
    }
}

mod of_error {
    use super::*;

    fn traits(this: Error) -> impl Clone + std::fmt::Debug + Eq {
        this
    }
    fn has(this: &Error, code: Code) -> bool {
        Error::has(this, code)
    }
    fn members(this: &mut Error) {
        let _: &mut Vec<Problem> = &mut this.problems;
    }
}

mod of_example {
    use super::*;

    fn traits<'a>(this: Example<'a>) -> impl Copy + std::fmt::Debug + Default + Eq {
        this
    }
    fn action<'a>(action: Action) -> Example<'a> {
        Example::action(action)
    }
    fn error<'a>(code: Code) -> Example<'a> {
        Example::error(code)
    }
    fn state<'a>(this: Example<'a>, json: &'a str) -> Example<'a> {
        Example::state(this, json)
    }
    fn inputs<'a>(this: Example<'a>, json: &'a str) -> Example<'a> {
        Example::inputs(this, json)
    }
    fn upgraded<'a>(this: Example<'a>, json: &'a str) -> Example<'a> {
        Example::upgraded(this, json)
    }
    fn schema_version<'a>(this: Example<'a>, version: u64) -> Example<'a> {
        Example::schema_version(this, version)
    }
    fn renamed<'a>(this: Example<'a>) -> Example<'a> {
        Example::renamed(this)
    }
    fn run<'a>(this: &Example<'a>, resource: &Resource<'_>) -> Verdict {
        Example::run(this, resource)
    }
}

mod of_field {
    use super::*;

    fn traits<'a>(this: Field<'a>) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    const fn sensitive<'a>(this: Field<'a>) -> Field<'a> {
        Field::sensitive(this)
    }
    const fn write_only<'a>(this: Field<'a>) -> Field<'a> {
        Field::write_only(this)
    }
    const fn input_only<'a>(this: Field<'a>) -> Field<'a> {
        Field::input_only(this)
    }
    const fn replaces<'a>(this: Field<'a>) -> Field<'a> {
        Field::replaces(this)
    }
    const fn in_place<'a>(this: Field<'a>) -> Field<'a> {
        Field::in_place(this)
    }
    const fn replaces_when<'a>(this: Field<'a>, conditions: &'a [Condition<'a>]) -> Field<'a> {
        Field::replaces_when(this, conditions)
    }
    const fn insensitive<'a>(this: Field<'a>, kinds: &'a [Kind<'a>]) -> Field<'a> {
        Field::insensitive(this, kinds)
    }
    const fn default<'a>(this: Field<'a>, json: &'a str) -> Field<'a> {
        Field::default(this, json)
    }
    const fn default_from<'a>(this: Field<'a>, hook: Hook<'a, DefaultHook>) -> Field<'a> {
        Field::default_from(this, hook)
    }
    const fn autoname<'a>(this: Field<'a>, options: &'a [Naming<'a>]) -> Field<'a> {
        Field::autoname(this, options)
    }
    const fn name<'a>(this: &Field<'a>) -> &'a str {
        Field::name(this)
    }
    const fn ty<'a>(this: &Field<'a>) -> Type<'a> {
        Field::ty(this)
    }
    const fn presence<'a>(this: &Field<'a>) -> Presence {
        Field::presence(this)
    }
    const fn is_sensitive<'a>(this: &Field<'a>) -> bool {
        Field::is_sensitive(this)
    }
    const fn is_write_only<'a>(this: &Field<'a>) -> bool {
        Field::is_write_only(this)
    }
    const fn is_input_only<'a>(this: &Field<'a>) -> bool {
        Field::is_input_only(this)
    }
    const fn replacement<'a>(this: &Field<'a>) -> Option<bool> {
        Field::replacement(this)
    }
    const fn conditions<'a>(this: &Field<'a>) -> &'a [Condition<'a>] {
        Field::conditions(this)
    }
    const fn kinds<'a>(this: &Field<'a>) -> &'a [Kind<'a>] {
        Field::kinds(this)
    }
    const fn default_value<'a>(this: &Field<'a>) -> Option<DefaultValue<'a>> {
        Field::default_value(this)
    }
    const fn naming<'a>(this: &Field<'a>) -> Option<&'a [Naming<'a>]> {
        Field::naming(this)
    }
}

mod of_guard {
    use super::*;

    fn traits<'a>(this: Guard<'a>) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    fn variants<'a>() {
        let _: Guard<'a> = Guard::Always;
        let _: fn(u64) -> Guard<'a> = Guard::SchemaVersionAtMost;
        let _: fn(&'a str) -> Guard<'a> = Guard::Missing;
        let _: fn(&'a str) -> Guard<'a> = Guard::Present;
        let _: fn(&'a str, &'a str) -> Guard<'a> = Guard::Matches;
    }
}

mod of_hook {
    use super::*;

    const fn linked<'a, F: Copy>(path: &'a str, function: F) -> Hook<'a, F> {
        Hook::linked(path, function)
    }
    const fn unlinked<'a, F: Copy>(path: &'a str) -> Hook<'a, F> {
        Hook::unlinked(path)
    }
    const fn path<'a, F: Copy>(this: &Hook<'a, F>) -> &'a str {
        Hook::path(this)
    }
}

mod of_identity {
    use super::*;

    fn traits(this: Identity) -> impl Clone {
        this
    }
}

mod of_ignored {
    use super::*;

    fn traits(this: Ignored) -> impl Clone + std::fmt::Debug + PartialEq {
        this
    }
    fn field(this: &Ignored) -> String {
        Ignored::field(this)
    }
    fn members(this: &mut Ignored) {
        let _: &mut String = &mut this.path;
        let _: &mut Vec<&'static str> = &mut this.rules;
    }
}

mod of_kind {
    use super::*;

    fn traits<'a>(this: Kind<'a>) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    const fn name(this: &Kind<'_>) -> &'static str {
        Kind::name(this)
    }
    fn variants<'a>() {
        let _: Kind<'a> = Kind::Case;
        let _: Kind<'a> = Kind::Spaces;
        let _: Kind<'a> = Kind::Trim;
        let _: Kind<'a> = Kind::TrailingDot;
        let _: Kind<'a> = Kind::TrailingSlash;
        let _: Kind<'a> = Kind::Json;
        let _: Kind<'a> = Kind::IamPolicy;
        let _: Kind<'a> = Kind::Duration;
        let _: Kind<'a> = Kind::Timestamp;
        let _: Kind<'a> = Kind::Ip;
        let _: Kind<'a> = Kind::SelfLink;
        let _: Kind<'a> = Kind::AzureId;
        let _: Kind<'a> = Kind::Order;
        let _: Kind<'a> = Kind::KeyCase;
        let _: Kind<'a> = Kind::Empty;
        let _: Kind<'a> = Kind::EmptyBlock;
        let _: fn(&'a [&'a str]) -> Kind<'a> = Kind::Keys;
        let _: fn(&'a [(&'a str, &'a str)]) -> Kind<'a> = Kind::Aliases;
        let _: fn(&'a str) -> Kind<'a> = Kind::Ignore;
        let _: fn(Hook<'a, NormaliseHook>) -> Kind<'a> = Kind::Rust;
    }
}

mod of_maybe_unknown {
    use super::*;

    fn known<'s, T>(this: &'s MaybeUnknown<T>) -> Option<&'s T> {
        MaybeUnknown::known(this)
    }
    fn variants<T>() {
        let _: fn(T) -> MaybeUnknown<T> = MaybeUnknown::Known;
        let _: MaybeUnknown<T> = MaybeUnknown::Unknown;
    }
}

mod of_naming {
    use super::*;

    fn traits<'a>(this: Naming<'a>) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    fn variants<'a>() {
        let _: fn(&'a str) -> Naming<'a> = Naming::Prefix;
        let _: fn(&'a str) -> Naming<'a> = Naming::Suffix;
        let _: fn(&'a [(&'a str, &'a str)]) -> Naming<'a> = Naming::SuffixWhen;
        let _: fn(&'a str) -> Naming<'a> = Naming::Separator;
        let _: fn(u32) -> Naming<'a> = Naming::RandomLength;
        let _: fn(&'a str) -> Naming<'a> = Naming::RandomCharset;
        let _: fn(&'a str) -> Naming<'a> = Naming::Charset;
        let _: fn(u32) -> Naming<'a> = Naming::MinLength;
        let _: fn(u32) -> Naming<'a> = Naming::MaxLength;
        let _: fn(&'a [&'a str]) -> Naming<'a> = Naming::ReservedPrefixes;
        let _: fn(&'a str) -> Naming<'a> = Naming::Pattern;
        let _: Naming<'a> = Naming::Lower;
        let _: Naming<'a> = Naming::Truncate;
    }
}

mod of_number {
    use super::*;

    fn traits(this: Number) -> impl Clone + Eq + std::hash::Hash {
        this
    }
    fn parse(text: &str) -> Option<Number> {
        Number::parse(text)
    }
    fn is_integer(this: &Number) -> bool {
        Number::is_integer(this)
    }
    fn to_i64(this: &Number) -> Option<i64> {
        Number::to_i64(this)
    }
}

mod of_occasion {
    use super::*;

    fn traits<'s>(this: Occasion<'s>) -> impl Copy + std::fmt::Debug {
        this
    }
    fn variants<'s>() {
        let _: Occasion<'s> = Occasion::Create;
        let _: fn(&'s Upgraded) -> Occasion<'s> = Occasion::Update;
        let _: fn(&'s Upgraded) -> Occasion<'s> = Occasion::Replace;
    }
}

mod of_plan {
    use super::*;

    fn traits(this: Plan) -> impl Clone + std::fmt::Debug + Default {
        this
    }
    fn failed(this: &Plan) -> bool {
        Plan::failed(this)
    }
    fn members(this: &mut Plan) {
        let _: &mut Vec<PlanStep> = &mut this.steps;
        let _: &mut Vec<Problem> = &mut this.problems;
    }
}

mod of_plan_options {
    use super::*;

    fn traits(this: PlanOptions) -> impl Clone + std::fmt::Debug + Default {
        this
    }
    fn members(this: &mut PlanOptions) {
        let _: &mut Seed = &mut this.seed;
        let _: &mut Vec<String> = &mut this.replace;
    }
}

mod of_plan_step {
    use super::*;

    fn traits(this: PlanStep) -> impl Clone + std::fmt::Debug {
        this
    }
    fn members(this: &mut PlanStep) {
        let _: &mut String = &mut this.type_name;
        let _: &mut String = &mut this.name;
        let _: &mut Action = &mut this.action;
        let _: &mut Option<Cause> = &mut this.cause;
        let _: &mut Option<usize> = &mut this.record;
        let _: &mut Option<String> = &mut this.renamed_from;
        let _: &mut bool = &mut this.delete_first;
        let _: &mut Vec<Change> = &mut this.changes;
        let _: &mut Vec<Ignored> = &mut this.ignored;
        let _: &mut Option<Map> = &mut this.state;
        let _: &mut Option<Map> = &mut this.inputs;
        let _: &mut Option<Map> = &mut this.raw_inputs;
    }
}

mod of_prepared {
    use super::*;

    fn traits(this: Prepared) -> impl Clone + std::fmt::Debug {
        this
    }
    fn members(this: &mut Prepared) {
        let _: &mut Map = &mut this.raw_inputs;
        let _: &mut Map = &mut this.inputs;
        let _: &mut Vec<Problem> = &mut this.warnings;
    }
}

mod of_presence {
    use super::*;

    fn traits(this: Presence) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    fn variants() {
        let _: Presence = Presence::Required;
        let _: Presence = Presence::Optional;
        let _: Presence = Presence::Computed;
        let _: Presence = Presence::Output;
    }
}

mod of_problem {
    use super::*;

    fn traits(this: Problem) -> impl Clone + std::fmt::Debug + Eq {
        this
    }
    fn members(this: &mut Problem) {
        let _: &mut Severity = &mut this.severity;
        let _: &mut Code = &mut this.code;
        let _: &mut String = &mut this.message;
        let _: &mut Option<String> = &mut this.help;
    }
}

mod of_provider {
    use super::*;

    fn traits<'a>(this: Provider<'a>) -> impl Copy + std::fmt::Debug + Eq {
        this
    }
    const fn new<'a>(name: &'a str, release: &'a str, resources: &'a [&'a Resource<'a>]) -> Provider<'a> {
        Provider::new(name, release, resources)
    }
    const fn name<'a>(this: &Provider<'a>) -> &'a str {
        Provider::name(this)
    }
    const fn release<'a>(this: &Provider<'a>) -> &'a str {
        Provider::release(this)
    }
    const fn resources<'a>(this: &Provider<'a>) -> &'a [&'a Resource<'a>] {
        Provider::resources(this)
    }
    const fn resource<'a>(this: &Provider<'a>, name: &str) -> Option<&'a Resource<'a>> {
        Provider::resource(this, name)
    }
}

mod of_resource {
    use super::*;

    fn traits<'a>(this: Resource<'a>) -> impl Copy + std::fmt::Debug + Eq {
        this
    }
    fn prepare(this: &Resource<'_>, desired: &Desired, occasion: Occasion<'_>, seed: &Seed) -> Result<Prepared, Error> {
        Resource::prepare(this, desired, occasion, seed)
    }
    fn diff(this: &Resource<'_>, stored: &Upgraded, prepared: &Prepared) -> Result<Diff, Error> {
        Resource::diff(this, stored, prepared)
    }
    fn stored_identity<'a>(this: &Resource<'a>, stored: &Upgraded) -> Result<Identity, Error> {
        Resource::stored_identity(this, stored)
    }
    fn desired_identity<'a>(
        this: &Resource<'a>,
        prepared: &Prepared,
        namesake: Option<&Upgraded>,
    ) -> Result<Identity, Error> {
        Resource::desired_identity(this, prepared, namesake)
    }
    fn sameness<'a>(this: &Resource<'a>, a: &Identity, b: &Identity) -> Sameness {
        Resource::sameness(this, a, b)
    }
    const fn new<'a>(name: &'a str, block: &'a Block<'a>) -> Resource<'a> {
        Resource::new(name, block)
    }
    const fn schema_version<'a>(this: Resource<'a>, version: u64) -> Resource<'a> {
        Resource::schema_version(this, version)
    }
    const fn replacement_known<'a>(this: Resource<'a>) -> Resource<'a> {
        Resource::replacement_known(this)
    }
    const fn identity<'a>(this: Resource<'a>, keys: &'a [&'a str]) -> Resource<'a> {
        Resource::identity(this, keys)
    }
    const fn identity_when<'a>(this: Resource<'a>, key_conditions: &'a [(&'a str, &'a str)]) -> Resource<'a> {
        Resource::identity_when(this, key_conditions)
    }
    const fn scope<'a>(this: Resource<'a>, settings: &'a [&'a str]) -> Resource<'a> {
        Resource::scope(this, settings)
    }
    const fn soft_delete<'a>(this: Resource<'a>) -> Resource<'a> {
        Resource::soft_delete(this)
    }
    const fn guard_deletes<'a>(this: Resource<'a>) -> Resource<'a> {
        Resource::guard_deletes(this)
    }
    const fn constraints<'a>(this: Resource<'a>, constraints: &'a [Constraint<'a>]) -> Resource<'a> {
        Resource::constraints(this, constraints)
    }
    const fn upgrades<'a>(this: Resource<'a>, upgrades: &'a [Upgrade<'a>]) -> Resource<'a> {
        Resource::upgrades(this, upgrades)
    }
    const fn previous_types<'a>(this: Resource<'a>, previous_types: &'a [&'a str]) -> Resource<'a> {
        Resource::previous_types(this, previous_types)
    }
    const fn also_secret<'a>(this: Resource<'a>, other_secrets: &'a [&'a str]) -> Resource<'a> {
        Resource::also_secret(this, other_secrets)
    }
    const fn allow<'a>(this: Resource<'a>, allowed: &'a [Code]) -> Resource<'a> {
        Resource::allow(this, allowed)
    }
    const fn recursive<'a>(this: Resource<'a>, recursive: &'a [(&'a str, &'a Block<'a>)]) -> Resource<'a> {
        Resource::recursive(this, recursive)
    }
    const fn name<'a>(this: &Resource<'a>) -> &'a str {
        Resource::name(this)
    }
    const fn block<'a>(this: &Resource<'a>) -> &'a Block<'a> {
        Resource::block(this)
    }
    const fn version<'a>(this: &Resource<'a>) -> u64 {
        Resource::version(this)
    }
    const fn is_replacement_known<'a>(this: &Resource<'a>) -> bool {
        Resource::is_replacement_known(this)
    }
    const fn identity_keys<'a>(this: &Resource<'a>) -> &'a [&'a str] {
        Resource::identity_keys(this)
    }
    const fn identity_conditions<'a>(this: &Resource<'a>) -> &'a [(&'a str, &'a str)] {
        Resource::identity_conditions(this)
    }
    const fn scope_settings<'a>(this: &Resource<'a>) -> &'a [&'a str] {
        Resource::scope_settings(this)
    }
    const fn is_soft_deleted<'a>(this: &Resource<'a>) -> bool {
        Resource::is_soft_deleted(this)
    }
    const fn guards_deletes<'a>(this: &Resource<'a>) -> bool {
        Resource::guards_deletes(this)
    }
    const fn all_constraints<'a>(this: &Resource<'a>) -> &'a [Constraint<'a>] {
        Resource::all_constraints(this)
    }
    const fn all_upgrades<'a>(this: &Resource<'a>) -> &'a [Upgrade<'a>] {
        Resource::all_upgrades(this)
    }
    const fn previous_type_names<'a>(this: &Resource<'a>) -> &'a [&'a str] {
        Resource::previous_type_names(this)
    }
    const fn other_secrets<'a>(this: &Resource<'a>) -> &'a [&'a str] {
        Resource::other_secrets(this)
    }
    const fn allowed<'a>(this: &Resource<'a>) -> &'a [Code] {
        Resource::allowed(this)
    }
    const fn recursive_blocks<'a>(this: &Resource<'a>) -> &'a [(&'a str, &'a Block<'a>)] {
        Resource::recursive_blocks(this)
    }
    const fn block_of<'a>(this: &Resource<'a>, ty: Type<'a>) -> Option<&'a Block<'a>> {
        Resource::block_of(this, ty)
    }
    fn field<'a>(this: &Resource<'a>, path: &str) -> Option<&'a Field<'a>> {
        Resource::field(this, path)
    }
    fn blocks_in<'a>(this: &Resource<'a>, ty: Type<'a>) -> Vec<&'a Block<'a>> {
        Resource::blocks_in(this, ty)
    }
    fn upgrade(this: &Resource<'_>, stored: &Stored) -> Result<Upgraded, Error> {
        Resource::upgrade(this, stored)
    }
}

mod of_sameness {
    use super::*;

    fn traits(this: Sameness) -> impl Copy + std::fmt::Debug + Ord {
        this
    }
    fn variants() {
        let _: Sameness = Sameness::Same;
        let _: Sameness = Sameness::SettingUnstated;
        let _: Sameness = Sameness::Unknown;
        let _: Sameness = Sameness::Different;
    }
}

mod of_secret {
    use super::*;

    const fn new<T>(value: T) -> Secret<T> {
        Secret::new(value)
    }
    const fn expose<'s, T>(this: &'s Secret<T>) -> &'s T {
        Secret::expose(this)
    }
    fn into_exposed<T>(this: Secret<T>) -> T {
        Secret::into_exposed(this)
    }
}

mod of_seed {
    use super::*;

    fn traits(this: Seed) -> impl Clone + std::fmt::Debug + Default {
        this
    }
    fn variants() {
        let _: Seed = Seed::Random;
        let _: fn(Vec<u8>) -> Seed = Seed::Fixed;
    }
}

mod of_severity {
    use super::*;

    fn traits(this: Severity) -> impl Copy + std::fmt::Debug + Ord + std::hash::Hash {
        this
    }
    fn variants() {
        let _: Severity = Severity::Error;
        let _: Severity = Severity::Warning;
    }
}

mod of_step {
    use super::*;

    fn traits<'a>(this: Step<'a>) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    fn variants<'a>() {
        let _: fn(&'a str, &'a str) -> Step<'a> = Step::Rename;
        let _: fn(&'a str) -> Step<'a> = Step::Drop;
        let _: fn(&'a str, &'a str) -> Step<'a> = Step::Fill;
        let _: fn(&'a str) -> Step<'a> = Step::EmptyToNull;
        let _: fn(&'a str, Type<'a>) -> Step<'a> = Step::Convert;
        let _: fn(&'a str, &'a [(&'a str, &'a str)]) -> Step<'a> = Step::MapValues;
        let _: fn(&'a str, &'a str) -> Step<'a> = Step::RecaseLike;
        let _: fn(&'a str, &'a [&'a str]) -> Step<'a> = Step::RecaseValues;
        let _: fn(&'a str, &'a str, &'a str) -> Step<'a> = Step::RegexReplace;
        let _: fn(&'a str, &'a str) -> Step<'a> = Step::Template;
        let _: fn(&'a str, Digest) -> Step<'a> = Step::Hashed;
        let _: fn(&'a str, Digest) -> Step<'a> = Step::HashedTrimmed;
        let _: fn(Hook<'a, UpgradeHook>) -> Step<'a> = Step::Rust;
    }
}

mod of_stored {
    use super::*;

    fn traits(this: Stored) -> impl Clone + Default + PartialEq {
        this
    }
    fn new(type_name: impl Into<String>, name: impl Into<String>, values: Map) -> Stored {
        Stored::new(type_name, name, values)
    }
    fn members(this: &mut Stored) {
        let _: &mut String = &mut this.type_name;
        let _: &mut String = &mut this.name;
        let _: &mut String = &mut this.parent;
        let _: &mut Map = &mut this.values;
        let _: &mut Option<Map> = &mut this.inputs;
        let _: &mut Map = &mut this.scope;
        let _: &mut Option<String> = &mut this.alias;
        let _: &mut u64 = &mut this.schema_version;
        let _: &mut bool = &mut this.tainted;
        let _: &mut bool = &mut this.deposed;
        let _: &mut bool = &mut this.retained;
        let _: &mut bool = &mut this.wraps_dynamic;
    }
}

mod of_type {
    use super::*;

    fn traits<'a>(this: Type<'a>) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    fn holds_block<'a>(this: &Type<'a>) -> bool {
        Type::holds_block(this)
    }
    fn variants<'a>() {
        let _: Type<'a> = Type::String;
        let _: Type<'a> = Type::Number;
        let _: Type<'a> = Type::Integer;
        let _: Type<'a> = Type::Bool;
        let _: Type<'a> = Type::Any;
        let _: fn(&'a Type<'a>) -> Type<'a> = Type::List;
        let _: fn(&'a Type<'a>) -> Type<'a> = Type::Set;
        let _: fn(&'a Type<'a>) -> Type<'a> = Type::Map;
        let _: fn(&'a [Type<'a>]) -> Type<'a> = Type::Tuple;
        let _: fn(&'a [Type<'a>]) -> Type<'a> = Type::OneOf;
        let _: fn(&'a Block<'a>) -> Type<'a> = Type::Block;
        let _: fn(&'a str) -> Type<'a> = Type::Recursive;
    }
}

mod of_upgrade {
    use super::*;

    fn traits<'a>(this: Upgrade<'a>) -> impl Copy + std::fmt::Debug + Eq + std::hash::Hash {
        this
    }
    const fn new<'a>(guard: Guard<'a>, steps: &'a [Step<'a>]) -> Upgrade<'a> {
        Upgrade::new(guard, steps)
    }
    const fn guard<'a>(this: &Upgrade<'a>) -> Guard<'a> {
        Upgrade::guard(this)
    }
    const fn steps<'a>(this: &Upgrade<'a>) -> &'a [Step<'a>] {
        Upgrade::steps(this)
    }
}

mod of_upgraded {
    use super::*;

    fn traits(this: Upgraded) -> impl Clone + std::fmt::Debug {
        this
    }
    fn members(this: &mut Upgraded) {
        let _: &mut Map = &mut this.state;
        let _: &mut Option<Map> = &mut this.inputs;
        let _: &mut u64 = &mut this.schema_version;
        let _: &mut Vec<Problem> = &mut this.warnings;
    }
}

mod of_value {
    use super::*;

    fn traits(this: Value) -> impl Clone + Default + Eq {
        this
    }
    fn from_json(text: &str) -> Result<Value, Error> {
        Value::from_json(text)
    }
    fn to_json(this: &Value) -> String {
        Value::to_json(this)
    }
    fn into_secret(this: Value) -> Value {
        Value::into_secret(this)
    }
    fn reveal<'s>(this: &'s Value) -> &'s Value {
        Value::reveal(this)
    }
    fn is_null(this: &Value) -> bool {
        Value::is_null(this)
    }
    fn is_secret(this: &Value) -> bool {
        Value::is_secret(this)
    }
    fn as_str<'s>(this: &'s Value) -> Option<&'s str> {
        Value::as_str(this)
    }
    fn as_list<'s>(this: &'s Value) -> Option<&'s [Value]> {
        Value::as_list(this)
    }
    fn as_map<'s>(this: &'s Value) -> Option<&'s Map> {
        Value::as_map(this)
    }
    fn get<'s>(this: &'s Value, name: &str) -> &'s Value {
        Value::get(this, name)
    }
    fn variants() {
        let _: Value = Value::Null;
        let _: fn(bool) -> Value = Value::Bool;
        let _: fn(Number) -> Value = Value::Number;
        let _: fn(String) -> Value = Value::String;
        let _: fn(Vec<Value>) -> Value = Value::List;
        let _: fn(Map) -> Value = Value::Map;
        let _: Value = Value::Unknown;
        let _: fn(Box<Value>) -> Value = Value::Secret;
        let _: fn(String) -> Value = Value::Encrypted;
    }
}

mod of_verdict {
    use super::*;

    fn traits(this: Verdict) -> impl Clone + std::fmt::Debug + Eq {
        this
    }
    fn variants() {
        let _: Verdict = Verdict::Passed;
        let _: fn(String) -> Verdict = Verdict::Failed;
        let _: fn(String) -> Verdict = Verdict::Skipped;
    }
}

mod of_functions {
    use super::*;

    fn plan(providers: &[&Provider<'_>], stored: &[Stored], desired: &[Desired], options: &PlanOptions) -> Plan {
        super::plan(providers, stored, desired, options)
    }
    const fn required<'a>(name: &'a str, ty: Type<'a>) -> Field<'a> {
        super::required(name, ty)
    }
    const fn optional<'a>(name: &'a str, ty: Type<'a>) -> Field<'a> {
        super::optional(name, ty)
    }
    const fn computed<'a>(name: &'a str, ty: Type<'a>) -> Field<'a> {
        super::computed(name, ty)
    }
    const fn output<'a>(name: &'a str, ty: Type<'a>) -> Field<'a> {
        super::output(name, ty)
    }
}
