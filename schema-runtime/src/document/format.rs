//! Tells apart the JSON documents that engines and this project write, by their outermost members.

/// What a document is.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// What `import` writes.
    Snapshot,
    /// What `tofu providers schema -json` prints.
    TerraformSchema,
    /// A package's `schema.json`.
    PulumiSchema,
    /// What `tofu show -json` prints of a saved plan.
    TerraformPlan,
    /// What `pulumi preview --json` prints.
    PulumiPreview,
    /// A state file.
    TerraformState,
    /// A state file that OpenTofu has encrypted.
    EncryptedState,
    /// What `tofu show -json` prints of a state.
    ShownState,
    /// What either of those commands prints where there is nothing to show.
    EmptyOutput,
    /// A stack export or a checkpoint.
    PulumiStack,
    /// The plain form.
    Plain,
    /// Any other document.
    Other,
}

impl Format {
    /// The format of a document, by the members that it `has`. Only in a schema is the member
    /// `resources` an object.
    pub fn of(has: impl Fn(&str) -> bool, resources_is_object: bool) -> Format {
        let has_any = |names: &[&str]| names.iter().any(|name| has(name));
        let lists_resources = has("resources") && !resources_is_object;
        if has("snapshot_format") {
            Format::Snapshot
        } else if has("provider_schemas") {
            Format::TerraformSchema
        } else if has_any(&["deployment", "checkpoint"]) {
            Format::PulumiStack
        } else if has("encrypted_data") {
            Format::EncryptedState
        } else if has_any(&["resource_changes", "planned_values"]) {
            Format::TerraformPlan
        } else if has_any(&["steps", "changeSummary"]) {
            Format::PulumiPreview
        } else if resources_is_object {
            Format::PulumiSchema
        } else if has("format_version") && has_any(&["values", "terraform_version"]) {
            Format::ShownState
        } else if has("format_version") {
            Format::EmptyOutput
        } else if has_any(&["terraform_version", "lineage"]) || has("version") && lists_resources {
            Format::TerraformState
        } else if lists_resources {
            Format::Plain
        } else if has("name") && has_any(&["provider", "types"]) {
            Format::PulumiSchema
        } else {
            Format::Other
        }
    }

    /// What to call it where another kind of document is wanted.
    pub fn noun(self) -> &'static str {
        match self {
            Format::Snapshot | Format::TerraformSchema | Format::PulumiSchema => "a schema",
            Format::TerraformPlan | Format::PulumiPreview => "a plan",
            Format::TerraformState | Format::EncryptedState | Format::ShownState => "a state",
            Format::PulumiStack | Format::Plain => "a state",
            Format::EmptyOutput | Format::Other => "some other JSON document",
        }
    }
}
