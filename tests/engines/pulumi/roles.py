"""Makes a role and lists it, on the SDK in the folder that is given. The arguments after that are settings."""

import importlib
import sys

import pulumi
from pulumi import automation

sys.path.insert(0, sys.argv[1])
postgres = importlib.import_module("pulumi_postgres")
name, port, client, password = sys.argv[2:]


def program() -> None:
    login = postgres.ProviderLoginArgs(password=password)
    provider = postgres.Provider("server", host="127.0.0.1", port=int(port), psql=client, login=login)
    options = pulumi.ResourceOptions(provider=provider)
    parameter = postgres.RoleParameterArgs(name="work_mem", value="8MB")
    role = postgres.Role("app", name=name, access="login", parameter=[parameter], opts=options)
    listing = postgres.get_roles_output(prefix=role.name, opts=pulumi.InvokeOptions(provider=provider))
    again = postgres.Role.get("again", role.id, encrypted=True, opts=options)
    pulumi.export("names", listing.names)
    pulumi.export("is_same", pulumi.Output.all(role.oid, again.oid).apply(lambda oids: oids[0] == oids[1] > 0))


stack = automation.create_stack("dev", project_name="inline", program=program)
outputs = stack.up().outputs
print("names:", outputs["names"].value, "same:", outputs["is_same"].value)
