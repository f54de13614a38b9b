//! Terraform's addresses, such as `module.a["x"].cloud_disk.b[0]`.

/// A module call or a resource, with the key of one instance.
#[derive(Clone, Copy, PartialEq)]
pub struct Step<'a> {
    /// As in `module.a`.
    pub name: &'a str,
    /// With its brackets, or empty.
    pub key: &'a str,
}

pub fn steps(address: &str) -> Vec<Step<'_>> {
    let mut steps = Vec::new();
    let mut rest = address;
    while !rest.is_empty() {
        let second_word = rest.find('.').map_or(0, |dot| dot + 1);
        let (name, after) = rest.split_at(
            rest[second_word..].find(['.', '[']).map_or(rest.len(), |end| second_word + end),
        );
        let (key, after) =
            after.split_at(if after.starts_with('[') { key_length(after) } else { 0 });
        steps.push(Step { name, key });
        rest = after.strip_prefix('.').unwrap_or(after);
    }
    steps
}

/// The length of the key in brackets with which `text` starts.
pub fn key_length(text: &str) -> usize {
    let mut in_text = false;
    let mut is_escaped = false;
    for (position, character) in text.char_indices() {
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = in_text,
            '"' => in_text = !in_text,
            ']' if !in_text => return position + 1,
            _ => {}
        }
    }
    text.len()
}

pub fn joined(steps: &[Step<'_>]) -> String {
    steps.iter().map(|step| format!("{}{}", step.name, step.key)).collect::<Vec<_>>().join(".")
}

/// The address of the block that an instance comes from.
pub fn without_keys(address: &str) -> String {
    steps(address).iter().map(|step| step.name).collect::<Vec<_>>().join(".")
}

/// What a rename of blocks leaves as it is.
pub fn keys(address: &str) -> String {
    steps(address).iter().map(|step| step.key).collect()
}
