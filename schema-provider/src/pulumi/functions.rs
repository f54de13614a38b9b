//! `Invoke`: a data source, as a function.

use bytes::Bytes;
use schema_engine::message::{decode, encoded};
use schema_engine::pulumi::value;

use super::messages::{InvokeRequest, InvokeResponse};
use super::{Answer, Plugin, failed, names};
use crate::failure::Result;
use crate::operation::Operation;

pub(super) async fn invoke(plugin: &Plugin, request: &Bytes) -> Result<Answer> {
    let host = &*plugin.host;
    let InvokeRequest { token, arguments } = decode(request)?;
    let mut all = host.data_sources.values();
    let served = all
        .find(|served| names::function_token(host, served.table.name()) == token)
        .ok_or_else(|| format!("this provider has no function `{token}`"))?;
    let layout = &served.layout;
    let fields = names::fields(layout);
    let written = layout.without_unset(fields.to_terraform(&value::read(&arguments)?));

    let mut operation = Operation::new(host, served);
    let outcome = operation.check_and_query(&written).await;
    let mut warnings = operation.take_warnings();
    warnings.iter_mut().for_each(|warning| warning.text = format!("{token}: {}", warning.text));
    plugin.warn("", layout, warnings).await;
    Ok(match outcome {
        Ok(found) => {
            let result = fields.to_pulumi(&layout.without_unset(operation.marked(found)));
            Ok(encoded(&InvokeResponse { result: Some(value::write(&result)) }))
        }
        Err(error) => Err(failed(names::in_message(layout, &operation.explain(&error)))),
    })
}
