//! Small upstream schemas.

use serde_json::json;

use crate::support::Json;

/// Terraform's JSON from a short form. A field is `"TYPE FLAG..."`, and optional if it has no flag
/// for its presence. An object is a list of blocks, unless its `"$"` names another nesting mode. A
/// resource's `"$"` is its version.
pub(crate) fn terraform(resources: Json) -> Json {
    let schema = |(name, fields): (&String, &Json)| {
        (
            name.clone(),
            json!({"version": fields["$"].as_u64().unwrap_or(0), "block": block(fields)}),
        )
    };
    let resources: Json = resources.as_object().unwrap().iter().map(schema).collect();
    let settings =
        block(&json!({"project": "string", "region": "string", "token": "string sensitive"}));
    let provider = json!({"provider": {"block": settings}, "resource_schemas": resources});
    json!({"format_version": "1.0", "provider_schemas": {"example.com/acme/acme": provider}})
}

/// A release whose one resource is `acme_thing`.
pub(crate) fn thing(fields: Json) -> Json {
    terraform(json!({"acme_thing": fields}))
}

fn block(fields: &Json) -> Json {
    let mut schema = json!({"attributes": {}, "block_types": {}, "description": "Prose."});
    for (name, field) in fields.as_object().unwrap().iter().filter(|(name, _)| *name != "$") {
        let Some(mut words) = field.as_str().map(str::split_whitespace) else {
            let mode = field["$"].as_str().unwrap_or("list");
            schema["block_types"][name] = json!({"nesting_mode": mode, "block": block(field)});
            continue;
        };
        let mut attribute = json!({"type": cty(words.next().unwrap())});
        words.for_each(|flag| attribute[flag] = true.into());
        if attribute["required"].is_null() && attribute["computed"].is_null() {
            attribute["optional"] = true.into();
        }
        schema["attributes"][name] = attribute;
    }
    schema
}

fn cty(text: &str) -> Json {
    text.split_once('(')
        .map_or(json!(text), |(outer, inner)| json!([outer, cty(&inner[..inner.len() - 1])]))
}

/// Two releases of the provider that the reference's examples are about.
pub(crate) fn cloud() -> [Json; 2] {
    let bucket = json!({
        "id": "string computed", "name": "string required", "location": "string required",
        "project": "string optional computed", "size": "number", "tier": "string", "owner": "string",
        "policy": "string", "policy_file": "string", "public": "bool", "tags": "map(string)", "zones": "list(string)",
        "key_id": "string", "key_version": "number", "password": "string write_only",
        "rule": {"name": "string required", "action": "string", "days": "number"},
    });
    let queue = json!({"id": "string computed", "name": "string required", "location": "string", "fifo": "bool"});
    let grant = json!({"bucket": "string required", "role": "string required", "mode": "string", "users": "set(string)"});
    let old = json!({
        "id": "string computed", "key_pem": "string sensitive", "hours": "string", "algo": "string",
        "legacy": "bool", "subject": {"country": "string", "city": "string"},
    });
    let new = json!({
        "id": "string computed", "key_pem": "string sensitive", "hours": "number", "algorithm": "string",
        "is_ca": "bool", "subject": {"country": "string", "city": "string"},
    });
    [
        terraform(
            json!({"acme_bucket": bucket, "acme_queue": queue, "acme_acl": grant, "acme_key": old}),
        ),
        terraform(
            json!({"acme_bucket": bucket, "acme_queue": queue, "acme_grant": grant, "acme_key": new}),
        ),
    ]
}

pub(crate) const SITE: &str = "acme:index/site:Site";

pub(crate) fn reference(name: &str) -> Json {
    json!({"$ref": format!("#/types/acme:index/{name}:{name}")})
}

/// A Pulumi package whose resource [`SITE`] has `properties` as its inputs and outputs.
pub(crate) fn pulumi(properties: Json, types: Json) -> Json {
    let token = |(name, ty): (&String, &Json)| (format!("acme:index/{name}:{name}"), ty.clone());
    let types: Json = types.as_object().unwrap().iter().map(token).collect();
    json!({"name": "acme", "resources": {SITE: {"inputProperties": properties, "properties": properties}}, "types": types})
}

pub(crate) fn object(properties: Json) -> Json {
    json!({"type": "object", "properties": properties})
}

/// References, an enum, `oneOf`, secrets, a recursive type, and inputs that differ from outputs.
pub(crate) fn site() -> Json {
    let text = json!({"type": "string"});
    let types = json!({
        "Tier": {"type": "string", "enum": [{"value": "Free"}, {"value": "Paid", "description": "Prose."}]},
        "Route": object(json!({"host": text, "children": {"type": "array", "items": reference("Route")}})),
        "Origin": {"type": "object", "properties": {"url": text, "port": {"type": "integer"}}, "required": ["url"],
            "language": {"nodejs": {"requiredOutputs": ["port", "url"]}}},
        "Login": object(json!({"user": text})),
        "LoginResponse": object(json!({"user": text, "key": {"type": "string", "secret": true}})),
    });
    let mut schema = pulumi(
        json!({
            "name": {"type": "string", "willReplaceOnChanges": true},
            "zone": {"type": "string", "replaceOnChanges": true},
            "tier": reference("Tier"),
            "weight": {"type": "number", "default": 1.5},
            "token": {"type": "string", "secret": true},
            "route": reference("Route"),
            "origin": {"oneOf": [text, reference("Origin")]},
            "limit": {"oneOf": [{"type": "integer"}, {"type": "boolean"}]},
            "mirrors": {"type": "object", "additionalProperties": {"$ref": "#/types/acme:index%2FOrigin:Origin"}},
            "labels": {"type": "object"},
            "extra": {"$ref": "pulumi.json#/Any"},
            "login": reference("Login"),
        }),
        types,
    );
    let resource = &mut schema["resources"][SITE];
    resource["inputProperties"]["source"] = json!({"$ref": "pulumi.json#/Asset"});
    resource["properties"]["url"] = text.clone();
    resource["properties"]["login"] = reference("LoginResponse");
    resource["requiredInputs"] = json!(["name"]);
    resource["required"] = json!(["name", "url", "zone"]);
    schema["resources"]["acme:dns/record:Record"] = json!({"inputProperties": {"type": text}});
    schema["resources"]["acme:index:Stack"] = json!({"isComponent": true});
    schema["provider"] = json!({"inputProperties": {"region": text}});
    schema
}

/// Every nesting mode of blocks and of attributes, and every sort of type.
pub(crate) fn nestings() -> Json {
    let mut schema = thing(json!({
        "$": 3, "id": "string computed", "name": "string required", "zone": "string optional computed",
        "key": "string sensitive", "password": "string write_only", "extra": "dynamic", "grid": "map(list(number))",
        "block_single": {"$": "single", "a": "string"}, "block_group": {"$": "group", "b": "string"},
        "block_list": {"c": "string"}, "block_set": {"$": "set", "d": "string"}, "block_map": {"$": "map", "e": "bool"},
    }));
    let provider = &mut schema["provider_schemas"]["example.com/acme/acme"];
    provider["resource_identity_schemas"] =
        json!({"acme_thing": {"attributes": {"name": {"type": "string"}}}});
    let block = &mut provider["resource_schemas"]["acme_thing"]["block"];
    block["block_types"]["block_list"]["min_items"] = 1.into();
    block["block_types"]["block_list"]["max_items"] = 1.into();
    for mode in ["single", "list", "set", "map"] {
        let nested = json!({"nesting_mode": mode, "attributes": {"f": {"type": "string", "required": true}}});
        block["attributes"][format!("nested_{mode}")] =
            json!({"nested_type": nested, "optional": true});
    }
    block["attributes"]["pair"] =
        json!({"type": ["tuple", ["string", "number"]], "optional": true});
    block["attributes"]["status"] =
        json!({"type": ["list", ["object", {"code": "number"}]], "computed": true});
    block["attributes"]["owner"] =
        json!({"type": ["object", {"email": "string"}, ["email"]], "required": true});
    schema
}
