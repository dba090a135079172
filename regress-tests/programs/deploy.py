"""Deploys through the generated SDK of the fixture provider, and prints the stack's outputs."""

import json
import sys

import pulumi
import pulumi_fixture as fixture
from pulumi import automation


def program() -> None:
    # From an inline program's second run on, the engine gives this the plugin's version in place of the package's.
    provider = fixture.Provider(
        "explicit", region="north", retry_codes=[429], opts=pulumi.ResourceOptions(ignore_changes=["version"])
    )
    rich = fixture.Rich(
        "rich",
        only_set=fixture.RichOnlySetArgs(port=1, key="hunter2"),
        required_entries=[{"port": 2}, {"port": 3}],
        anything={"snake_key": [True]},
        description=pulumi.StringAsset("hello"),
        opts=pulumi.ResourceOptions(provider=provider),
    )
    pulumi.export("name", rich.name)
    pulumi.export("key", rich.only_set.key)
    pulumi.export("anything", rich.anything)
    pulumi.export("path", rich.description)
    pulumi.export("label", fixture.get_plain_output(label=rich.name).label)


stack = automation.select_stack(
    "dev", project_name="test", program=program, opts=automation.LocalWorkspaceOptions(work_dir=".")
)
outputs = stack.up(expect_no_changes="--expect-no-changes" in sys.argv).outputs
print(json.dumps({name: {"value": output.value, "secret": output.secret} for name, output in outputs.items()}))
