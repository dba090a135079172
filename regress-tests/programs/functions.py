"""Calls the functions of the providers time and aws, in their plain and their output forms."""

import pulumi
import pulumi_aws as aws
import pulumi_time as time

role = aws.trim_iam_role_path_output("arn:aws:iam::123456789012:role/path/builder")
pulumi.export("day", time.rfc3339_parse("2024-02-29T12:00:00Z").weekday_name)
pulumi.export("role", role)
pulumi.export("resource", aws.arn_parse_output(role).resource)
