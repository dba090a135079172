// A provider on terraform-plugin-framework 1.4.0, which names its types only once it has been asked for its schema or
// its metadata. It speaks protocol 5 if FRAMEWORK_PROTOCOL is "five", and otherwise 6.
package main

import (
	"context"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
)

func main() {
	options := providerserver.ServeOpts{Address: "example.test/causeway/early", ProtocolVersion: 6}
	if os.Getenv("FRAMEWORK_PROTOCOL") == "five" {
		options.ProtocolVersion = 5
	}
	if err := providerserver.Serve(context.Background(), func() provider.Provider { return early{} }, options); err != nil {
		log.Fatal(err)
	}
}

type early struct{}

func (early) Metadata(_ context.Context, _ provider.MetadataRequest, reply *provider.MetadataResponse) {
	reply.TypeName = "early"
}

func (early) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}

func (early) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {}

func (early) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (early) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return note{} }}
}

// A resource that lives in its state alone.
type note struct{}

func (note) Metadata(_ context.Context, request resource.MetadataRequest, reply *resource.MetadataResponse) {
	reply.TypeName = request.ProviderTypeName + "_note"
}

func (note) Schema(_ context.Context, _ resource.SchemaRequest, reply *resource.SchemaResponse) {
	reply.Schema.Attributes = map[string]schema.Attribute{"text": schema.StringAttribute{Required: true}}
}

func (note) Create(_ context.Context, request resource.CreateRequest, reply *resource.CreateResponse) {
	reply.State.Raw = request.Plan.Raw
}

func (note) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func (note) Update(_ context.Context, request resource.UpdateRequest, reply *resource.UpdateResponse) {
	reply.State.Raw = request.Plan.Raw
}

func (note) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}
