"""Creates a client's scopes, renames them and destroys them, and prints whether the service has them after each."""

import os
import sys
from pathlib import Path

import pulumi_keycloak as keycloak
from pulumi import automation

name = "a"


def program() -> None:
    keycloak.openid.ClientDefaultScopes(name, realm_id="r", client_id="c", default_scopes=["email"])


command = automation.PulumiCommand(root=os.path.abspath(sys.argv[1]) if sys.argv[1] else None)
options = automation.LocalWorkspaceOptions(pulumi_command=command)
stack = automation.create_stack("dev", project_name="inline", program=program, opts=options)
scopes = Path(os.environ["STAND_IN_SERVICE"], "r-c")

stack.up()
name = "b"
stack.up()
print("renamed:", scopes.exists())
stack.refresh()
stack.destroy()
print("destroyed:", scopes.exists())
