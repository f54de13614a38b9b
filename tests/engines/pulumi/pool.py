"""Creates a pool with no ID, on the SDK in the folder that is given, and prints the ID that it got."""

import importlib
import sys

import pulumi
from pulumi import automation

sys.path.insert(0, sys.argv[1])
gcp = importlib.import_module("pulumi_gcp")


def program() -> None:
    pool = gcp.iam.WorkloadIdentityPool("agents", description="CI")
    pulumi.export("id", pool.workload_identity_pool_id)


stack = automation.create_stack("dev", project_name="inline", program=program)
print("pool:", stack.up().outputs["id"].value)
