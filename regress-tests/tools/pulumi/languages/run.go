package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
)

// The harness names an interpreter that has Pulumi's library, and a node_modules with that library and TypeScript.
var pythonCommand, nodeModules = os.Getenv("PULUMI_PYTHON_CMD"), os.Getenv("NODE_PATH")

// Node's library has a program that runs the user's. Python's has none.
const pythonRunner = `
import asyncio, runpy, sys
import pulumi
from pulumi.runtime.stack import run_in_stack
program, project, stack, monitor, engine, dry_run = sys.argv[1:]
loop = asyncio.new_event_loop()
asyncio.set_event_loop(loop)
pulumi.runtime.configure(pulumi.runtime.Settings(
    project=project, stack=stack, monitor=monitor, engine=engine, dry_run=dry_run == "true"))
loop.run_until_complete(run_in_stack(lambda: runpy.run_path(program, run_name="__main__")))
`

func (h *host) InstallDependencies(r *rpc.InstallDependenciesRequest, _ rpc.LanguageRuntime_InstallDependenciesServer) error {
	root := r.Info.RootDirectory
	sdks, err := filepath.Glob(filepath.Join(root, "sdks", "*"))
	if err != nil {
		return err
	}
	for _, sdk := range sdks {
		switch h.language {
		case "python":
			err = quietly(pythonCommand, "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation",
				"--isolated", "--upgrade", "--target", filepath.Join(root, "site"), sdk)
		case "nodejs":
			err = installForNode(root, sdk)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func installForNode(root, sdk string) error {
	text, err := os.ReadFile(filepath.Join(sdk, "package.json"))
	if err != nil {
		return err
	}
	var manifest struct{ Name string }
	if err := json.Unmarshal(text, &manifest); err != nil {
		return err
	}
	installed := filepath.Join(root, "node_modules", manifest.Name)
	tsc := filepath.Join(nodeModules, "typescript/bin/tsc")
	if err := quietly("node", tsc, "--project", sdk, "--noCheck", "--outDir", installed); err != nil {
		return err
	}
	// The SDK reads its version from there.
	return os.WriteFile(filepath.Join(installed, "package.json"), text, 0o644)
}

// quietly runs a command, and shows what it printed only if it fails.
func quietly(program string, arguments ...string) error {
	if output, err := exec.Command(program, arguments...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

func (h *host) Run(ctx context.Context, r *rpc.RunRequest) (*rpc.RunResponse, error) {
	config, err := json.Marshal(r.Config)
	if err != nil {
		return nil, err
	}
	dryRun := strconv.FormatBool(r.DryRun)
	var command *exec.Cmd
	switch h.language {
	case "python":
		command = exec.CommandContext(ctx, pythonCommand, "-c", pythonRunner,
			r.Info.EntryPoint, r.Project, r.Stack, r.MonitorAddress, h.engine, dryRun)
		command.Env = append(os.Environ(), "PYTHONPATH="+filepath.Join(r.Info.RootDirectory, "site"))
	case "nodejs":
		command = exec.CommandContext(ctx, "node", filepath.Join(nodeModules, "@pulumi/pulumi/cmd/run"),
			"--project="+r.Project, "--stack="+r.Stack, "--monitor="+r.MonitorAddress, "--engine="+h.engine,
			"--dry-run="+dryRun, r.Info.EntryPoint)
		command.Env = append(os.Environ(), "PULUMI_NODEJS_TYPESCRIPT=true")
	default:
		return nil, fmt.Errorf("this host cannot run a program in %s", h.language)
	}
	if r.Config != nil {
		command.Env = append(command.Env, "PULUMI_CONFIG="+string(config))
	}
	command.Dir, command.Stdout, command.Stderr = r.Info.ProgramDirectory, os.Stdout, os.Stderr
	if err := command.Run(); err != nil {
		return &rpc.RunResponse{Error: "the program failed: " + err.Error()}, nil
	}
	return &rpc.RunResponse{}, nil
}
