// Runs `pulumi ARGS` on the `index.js` in the working folder, with no language host.
// The engine calls back to the server that Pulumi's Automation API uses for inline programs.

const { spawn } = require("node:child_process");
const path = require("node:path");
const grpc = require("@grpc/grpc-js");
const { LanguageServer } = require("@pulumi/pulumi/automation/server");
const { LanguageRuntimeService } = require("@pulumi/pulumi/proto/language_grpc_pb");

async function program() {
  return require(path.resolve("index.js"));
}

const server = new grpc.Server();
server.addService(LanguageRuntimeService, new LanguageServer(program));
server.bindAsync("127.0.0.1:0", grpc.ServerCredentials.createInsecure(), (error, port) => {
  if (error) throw error;
  const pulumi = spawn("pulumi", [...process.argv.slice(2), `--client=127.0.0.1:${port}`], { stdio: "inherit" });
  pulumi.on("exit", (status) => process.exit(status ?? 1));
});
