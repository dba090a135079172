package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/pulumi/pulumi/pkg/v3/codegen/pcl"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil"
	"github.com/pulumi/pulumi/sdk/v3/go/common/workspace"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

// host generates programs in any language, and SDKs in all but C#. For Python and Node it also installs and runs them.
type host struct {
	rpc.UnimplementedLanguageRuntimeServer
	language string
	engine   string
}

func serve(h *host) error {
	server, err := rpcutil.ServeWithOptions(rpcutil.ServeOptions{Init: func(server *grpc.Server) error {
		rpc.RegisterLanguageRuntimeServer(server, h)
		return nil
	}})
	if err != nil {
		return err
	}
	fmt.Println(server.Port)
	return <-server.Done
}

func (*host) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{}, nil
}

// GetRequiredPackages names those in sdks/. The engine takes the version of an explicit provider from this.
func (h *host) GetRequiredPackages(
	_ context.Context, r *rpc.GetRequiredPackagesRequest,
) (*rpc.GetRequiredPackagesResponse, error) {
	pattern := "sdks/*/*/pulumi-plugin.json"
	if h.language == "nodejs" {
		pattern = "sdks/*/package.json"
	}
	files, err := filepath.Glob(filepath.Join(r.Info.RootDirectory, pattern))
	if err != nil {
		return nil, err
	}
	var response rpc.GetRequiredPackagesResponse
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		// Node has under the key "pulumi" what the others have at the top.
		var declared struct {
			plugin.PulumiPluginJSON
			Pulumi *plugin.PulumiPluginJSON
		}
		if err := json.Unmarshal(text, &declared); err != nil {
			return nil, err
		}
		sdk := cmp.Or(declared.Pulumi, &declared.PulumiPluginJSON)
		required := &rpc.PackageDependency{Kind: "resource", Name: sdk.Name, Version: sdk.Version}
		if p := sdk.Parameterization; p != nil {
			required.Parameterization = &rpc.PackageParameterization{Name: p.Name, Version: p.Version, Value: p.Value}
		}
		response.Packages = append(response.Packages, required)
	}
	return &response, nil
}

// Link has nothing to record, since InstallDependencies takes all that is in sdks/.
func (*host) Link(context.Context, *rpc.LinkRequest) (*rpc.LinkResponse, error) {
	return &rpc.LinkResponse{}, nil
}

func (h *host) GeneratePackage(_ context.Context, r *rpc.GeneratePackageRequest) (*rpc.GeneratePackageResponse, error) {
	if h.language == "dotnet" {
		// Its SDK generator downloads a logo, and tests reach only loopback. `pulumi convert` asks for an SDK regardless.
		return &rpc.GeneratePackageResponse{}, os.MkdirAll(r.Directory, 0o755)
	}
	return &rpc.GeneratePackageResponse{}, writeSDK(h.language, []byte(r.Schema), r.Directory)
}

func (h *host) GenerateProject(_ context.Context, r *rpc.GenerateProjectRequest) (*rpc.GenerateProjectResponse, error) {
	var project workspace.Project
	if err := json.Unmarshal([]byte(r.Project), &project); err != nil {
		return nil, err
	}
	loader, err := schema.NewLoaderClient(r.LoaderTarget)
	if err != nil {
		return nil, err
	}
	defer loader.Close()
	// Pulumi's hosts bind with these options too.
	var options []pcl.BindOption
	if h.language != "dotnet" {
		options = append(options, pcl.PreferOutputVersionedInvokes)
	}
	if !r.Strict {
		options = append(options, pcl.NonStrictBindOptions()...)
	}
	program, diagnostics, err := pcl.BindDirectory(r.SourceDirectory, schema.NewCachedLoader(loader), options...)
	if err == nil && !diagnostics.HasErrors() {
		err = writeProject(h.language, r.TargetDirectory, project, program)
	}
	return &rpc.GenerateProjectResponse{Diagnostics: plugin.HclDiagnosticsToRPCDiagnostics(diagnostics)}, err
}
