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
    /// None of these.
    Other,
}

impl Format {
    /// `has` says whether the document has a member. Only in a schema is the member `resources` an object.
    pub fn of(has: impl Fn(&str) -> bool, resources_is_object: bool) -> Format {
        let has_any = |names: &[&str]| names.iter().any(|name| has(name));
        let lists_resources = has("resources") && !resources_is_object;
        let signs = [
            (has("snapshot_format"), Format::Snapshot),
            (has("provider_schemas"), Format::TerraformSchema),
            (has_any(&["deployment", "checkpoint"]), Format::PulumiStack),
            (has("encrypted_data"), Format::EncryptedState),
            (has_any(&["resource_changes", "planned_values"]), Format::TerraformPlan),
            (has_any(&["steps", "changeSummary"]), Format::PulumiPreview),
            (resources_is_object, Format::PulumiSchema),
            (has("format_version") && has_any(&["values", "terraform_version"]), Format::ShownState),
            (has("format_version"), Format::EmptyOutput),
            (has_any(&["terraform_version", "lineage"]) || has("version") && lists_resources, Format::TerraformState),
            (lists_resources, Format::Plain),
            (has("name") && has_any(&["provider", "types"]), Format::PulumiSchema),
        ];
        signs.into_iter().find(|(is_there, _)| *is_there).map_or(Format::Other, |(_, format)| format)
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
