"""Renames and edits a component that has a parent and its children, and prints what that update does."""

import pulumi
from pulumi import automation


def store(name: str, properties: pulumi.Inputs, parent: pulumi.Resource) -> pulumi.CustomResource:
    options = pulumi.ResourceOptions(parent=parent, version="1.0.0")
    return pulumi.CustomResource("depot:index:Store", name, properties, options)


def program(name: str, note: str) -> None:
    component = pulumi.ComponentResource("shop:index:Orders", name)
    table = store(f"{name}-table", {"name": "table", "note": note}, component)
    for index in range(2):
        store(f"{name}-index-{index}", {"name": table.id.apply(f"{{}}-{index}".format)}, component)


stack = automation.create_stack("dev", project_name="inline", program=lambda: program("old", "one"))
stack.up()
result = stack.up(program=lambda: program("new", "two"))
print(sorted((result.summary.resource_changes or {}).items()))
