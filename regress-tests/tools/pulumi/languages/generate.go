package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/blang/semver"
	dotnet "github.com/pulumi/pulumi-dotnet/pulumi-language-dotnet/v3/codegen"
	"github.com/pulumi/pulumi-java/pkg/codegen/java"
	golang "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
)

const tool = "sdkgen"

// noPackages stands in for the loader that would start plugins. Our schemas refer to no other package.
type noPackages struct{}

func (noPackages) LoadPackage(name string, _ *semver.Version) (*schema.Package, error) {
	return nil, fmt.Errorf("the schema refers to the package %q", name)
}

func (n noPackages) LoadPackageV2(_ context.Context, wanted *schema.PackageDescriptor) (*schema.Package, error) {
	return n.LoadPackage(wanted.Name, wanted.Version)
}

func writeSDK(language string, schemaText []byte, folder string) error {
	files, err := generateSDK(language, schemaText)
	if err != nil {
		return err
	}
	for name, content := range files {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func generateSDK(language string, schemaText []byte) (map[string][]byte, error) {
	var spec schema.PackageSpec
	if err := json.Unmarshal(schemaText, &spec); err != nil {
		return nil, err
	}
	pkg, diagnostics, err := schema.BindSpec(spec, noPackages{}, schema.ValidationOptions{})
	if err != nil {
		return nil, err
	}
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	switch language {
	case "python":
		return python.GeneratePackage(tool, pkg, nil, nil)
	case "nodejs":
		return nodejs.GeneratePackage(tool, pkg, nil, nil, false, nil)
	case "go":
		return golang.GeneratePackage(tool, pkg, nil)
	case "java":
		return java.GeneratePackage(tool, pkg, nil, nil, true, false)
	}
	return nil, fmt.Errorf("no SDK generator for %q", language)
}

func writeProject(language, folder string, project workspace.Project, program *pcl.Program) error {
	switch language {
	case "python":
		return python.GenerateProject(folder, project, program, nil, "", "")
	case "nodejs":
		return nodejs.GenerateProject(folder, project, program, nil, false, "nodejs")
	case "go":
		return golang.GenerateProject(folder, project, program, nil)
	case "dotnet":
		return dotnet.GenerateProject(folder, project, program, nil)
	case "java":
		return java.GenerateProject(folder, project, program, nil)
	}
	return fmt.Errorf("no generator for %q", language)
}
