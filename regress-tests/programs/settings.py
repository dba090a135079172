"""Configures the fixture provider through its generated SDK, with dictionaries and with outputs of None."""

import pulumi
import pulumi_fixture as fixture
from pulumi import automation


def program() -> None:
    nothing = pulumi.Output.from_input(None)
    fixture.Provider(
        "explicit",
        ignore_tags=[{"key_prefixes": ["x"], "lambda_": "url", "sign_in": {"api_token": "t"}}],
        max_retries=nothing,
        insecure=nothing,
    )


options = automation.LocalWorkspaceOptions(work_dir=".")
automation.select_stack("dev", project_name="test", program=program, opts=options).up()
