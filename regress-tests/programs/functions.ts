// Calls the functions of the providers time and aws, in their plain and their output forms.

import * as aws from "@pulumi/aws";
import * as time from "@pulumi/time";

export const day: Promise<string> = time.rfc3339Parse("2024-02-29T12:00:00Z").then((date) => date.weekdayName);
export const role = aws.trimIamRolePathOutput("arn:aws:iam::123456789012:role/path/builder");
export const resource = aws.arnParseOutput(role).resource;
