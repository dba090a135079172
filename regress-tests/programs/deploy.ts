// Deploys through the generated SDK of the fixture provider, and prints the stack's outputs.

import * as pulumi from "@pulumi/pulumi";
import * as fixture from "./sdk";

async function program() {
  // From an inline program's second run on, the engine gives this the plugin's version in place of the package's.
  const provider = new fixture.Provider(
    "explicit",
    { region: "north", retryCodes: [429] },
    { ignoreChanges: ["version"] },
  );
  const args: fixture.RichArgs = {
    onlySet: { port: 1, key: "hunter2" },
    requiredEntries: [{ port: 2 }, { port: 3 }],
    anything: { snake_key: [true] },
    description: new pulumi.asset.StringAsset("hello"),
  };
  const rich = new fixture.Rich("rich", args, { provider });
  return {
    name: rich.name,
    key: rich.onlySet.key,
    anything: rich.anything,
    path: rich.description,
    label: fixture.getPlainOutput({ label: rich.name }).label,
  };
}

async function main() {
  const options = { stackName: "dev", projectName: "test", program };
  const stack = await pulumi.automation.LocalWorkspace.selectStack(options, { workDir: "." });
  const { outputs } = await stack.up({ expectNoChanges: process.argv.includes("--expect-no-changes") });
  console.log(JSON.stringify(outputs));
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
