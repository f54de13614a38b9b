//! A resource on generated structs.

use schema_provider::{Check, Context, Lifecycle, Result};
use schema_runtime::MaybeUnknown::Known;

use crate::client::{Client, identifier, literal};
use crate::postgres::role::structs::{Access, Parameter, Role, draft};

impl Lifecycle for Role {
    type Settings = Client;
    const LASTING: &[&str] = &["oid"];

    async fn check(check: &Check<Client>) -> Result<()> {
        let role: draft::Role = check.written()?;
        let reserved = check.settings().and_then(|client| client.settings.reserved_prefix.as_ref());
        if let (Some(Known(name)), Some(prefix)) = (&role.name, reserved)
            && name.starts_with(prefix)
        {
            check.refuse("name", "starts with the provider's reserved prefix");
        }
        if let Some(Known(password)) = &role.password
            && password.expose().len() < 8
        {
            check.refuse("password", "is too short");
        }
        if role.password.is_some() && role.access.is_none() {
            check.warn("password", "is of no use without a login");
        }
        let Some(Known(parameters)) = role.parameter else { return Ok(()) };
        for (position, parameter) in parameters.iter().enumerate() {
            if let Known(draft::Parameter { name: Some(Known(name)), .. }) = parameter
                && name.contains(' ')
            {
                check.refuse(&format!("parameter[{position}].name"), "has a space");
            }
        }
        Ok(())
    }

    async fn create(self, context: &Context<Self>) -> Result<Role> {
        let create = format!("CREATE ROLE {};", identifier(self.name()));
        self.write(&create, context).await
    }

    async fn read(self, context: &Context<Self>) -> Result<Option<Role>> {
        let from = format!("FROM pg_roles WHERE rolname = {}", literal(self.name()));
        let sql = format!(
            "SELECT oid {from}; SELECT rolcanlogin {from}; SELECT unnest(rolconfig) {from}"
        );
        let lines = context.settings().run(&sql).await?;
        let [oid, can_log_in, settings @ ..] = &lines[..] else { return Ok(None) };
        let mut parameters = Vec::new();
        for (name, value) in settings.iter().filter_map(|line| line.split_once('=')) {
            parameters.push(Parameter { name: name.into(), value: value.into() });
        }
        Ok(Some(Role {
            oid: oid.parse()?,
            access: Some(if can_log_in == "t" { Access::Login } else { Access::NoLogin }),
            parameter: (!parameters.is_empty()).then_some(parameters),
            ..self
        }))
    }

    async fn update(self, _old: Role, context: &Context<Self>) -> Result<Role> {
        self.write("", context).await
    }

    async fn delete(self, context: &Context<Self>) -> Result<()> {
        let sql = format!("DROP ROLE IF EXISTS {}", identifier(self.name()));
        context.settings().run(&sql).await.map(drop)
    }
}

impl Role {
    /// Each call has it, written or generated.
    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }

    /// Sets all of the role, in one transaction with `first`.
    async fn write(self, first: &str, context: &Context<Self>) -> Result<Role> {
        let alter = format!("ALTER ROLE {}", identifier(self.name()));
        let access = if self.access == Some(Access::Login) { "LOGIN" } else { "NOLOGIN" };
        let password = self.password.as_ref().map_or("NULL".into(), |it| literal(it.expose()));
        let mut sql = format!("{first} {alter} {access} PASSWORD {password}; {alter} RESET ALL;");
        for Parameter { name, value } in self.parameter.iter().flatten() {
            sql += &format!("{alter} SET {} = {};", identifier(name), literal(value));
        }
        context.settings().run(&sql).await?;
        Lifecycle::read(self, context).await?.ok_or_else(|| "the role is gone".into())
    }
}
