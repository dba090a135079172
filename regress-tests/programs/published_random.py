"""Runs one step on every resource of the published SDK `pulumi-random`, and prints its changes and outputs."""

import json
import sys

import pulumi
import pulumi_random as random
from pulumi import automation

step = sys.argv[1]


def program() -> None:
    is_first = step == "first"
    outputs = {
        "bytes": random.RandomBytes("bytes", length=8).hex,
        "id": random.RandomId("id", byte_length=6).b64_url,
        "integer": random.RandomInteger("integer", min=10, max=20).result,
        "password": random.RandomPassword("password", length=20, min_upper=2, override_special="!").result,
        "pet": random.RandomPet("pet", prefix="my", length=2 if is_first else 3).id,
        "shuffle": random.RandomShuffle("shuffle", inputs=["a", "b", "c"], result_count=2).results,
        "string": random.RandomString("string", length=12, special=False).result,
        # This is the one change that the provider makes in place.
        "uuid": random.RandomUuid("uuid", keepers=None if is_first else {}).result,
        "uuid4": random.RandomUuid4("uuid4", keepers={"key_name": "value"}).result,
        "uuid7": random.RandomUuid7("uuid7").result,
    }
    for name, output in outputs.items():
        pulumi.export(name, output)


stack = automation.select_stack(
    "dev", project_name="test", program=program, opts=automation.LocalWorkspaceOptions(work_dir=".")
)
result = stack.destroy() if step == "destroy" else stack.up()
values = {name: output.value for name, output in stack.outputs().items()}
print(json.dumps({"changes": result.summary.resource_changes, "outputs": values}))
