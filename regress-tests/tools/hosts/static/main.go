// Command static is one provider on terraform-plugin-sdk/v2, served in either of two ways. Started by Pulumi, it is a
// static provider on the Go bridge, as in a downstream repository. Started as a Terraform plugin, it is that alone.
//
// Each call appends a line of JSON, with what the provider was given, to $FIXTURE_DIR/static.jsonl.
package main

import (
	"context"
	"encoding/json"
	"io"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	pschema "github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	pulumidiag "github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

const version = "1.0.0"

func main() {
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") != "" {
		plugin.Serve(&plugin.ServeOpts{ProviderFunc: provider})
		return
	}
	info := tfbridge.ProviderInfo{
		P:       shimv2.NewProvider(provider()),
		Name:    "static",
		Version: version,
		Resources: map[string]*tfbridge.ResourceInfo{"static_net_wall": {
			Tok: "static:net/firewall:Firewall",
			ComputeID: func(_ context.Context, state resource.PropertyMap) (resource.ID, error) {
				return resource.ID("wall/" + state["name"].StringValue()), nil
			},
			Fields: map[string]*tfbridge.SchemaInfo{
				"name":     tfbridge.AutoName("name", 255, "-"),
				"max_size": {Name: "limit"},
				"owner":    {Default: &tfbridge.DefaultInfo{Value: "Pulumi"}},
				"serial":   {Type: "string"},
				"zone":     {MaxItemsOne: tfbridge.True()},
			},
			Docs: &tfbridge.DocInfo{Markdown: []byte(" ")},
		}, "static_plain": {Tok: "static:index/plain:Plain", Docs: &tfbridge.DocInfo{Markdown: []byte(" ")}}},
		DataSources: map[string]*tfbridge.DataSourceInfo{"static_note": {
			Tok:  "static:text/getMemo:getMemo",
			Docs: &tfbridge.DocInfo{Markdown: []byte(" ")},
		}},
		Config: map[string]*tfbridge.SchemaInfo{
			"retries": {Default: &tfbridge.DefaultInfo{Value: 3, EnvVars: []string{"STATIC_RETRIES"}}},
		},
		ExtraTypes: map[string]pschema.ComplexTypeSpec{"static:text/Tone:Tone": {
			ObjectTypeSpec: pschema.ObjectTypeSpec{Type: "string"},
			Enum:           []pschema.EnumValueSpec{{Name: "Loud", Value: "LOUD"}, {Value: "soft"}},
		}},
	}
	info.RenameResourceWithAlias("static_note", "static:index/note:Note", "static:text/memo:Memo", "index", "text",
		&tfbridge.ResourceInfo{
			DeleteBeforeReplace: true,
			Fields: map[string]*tfbridge.SchemaInfo{
				"tone":   {Type: "string", AltTypes: []tokens.Type{"static:text/Tone:Tone"}},
				"memo":   {CSharpName: "MemoText", Secret: tfbridge.True()},
				"margin": {MaxItemsOne: tfbridge.False(), Elem: &tfbridge.SchemaInfo{NestedType: "Edge"}},
			},
			Docs: &tfbridge.DocInfo{Markdown: []byte(" ")},
		})
	quiet := pulumidiag.DefaultSink(io.Discard, io.Discard, pulumidiag.FormatOptions{Color: colors.Never})
	spec, err := tfgen.GenerateSchemaWithOptions(
		tfgen.GenerateSchemaOptions{ProviderInfo: info, DiagnosticsSink: quiet, XInMemoryDocs: true})
	if err != nil {
		log.Fatal(err)
	}
	spec.PackageSpec.Version = version
	text, err := json.Marshal(spec.PackageSpec)
	if err != nil {
		log.Fatal(err)
	}
	tfbridge.Main("static", version, info, text)
}

func provider() *schema.Provider {
	optional := func(kind schema.ValueType) *schema.Schema { return &schema.Schema{Type: kind, Optional: true} }
	block := func(kind schema.ValueType, most int, members map[string]*schema.Schema) *schema.Schema {
		return &schema.Schema{Type: kind, Optional: true, MaxItems: most, Elem: &schema.Resource{Schema: members}}
	}
	text := &schema.Schema{Type: schema.TypeString}
	wall := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":     {Type: schema.TypeString, Required: true, ForceNew: true},
			"min_size": {Type: schema.TypeInt, Optional: true, Default: 2, ForceNew: true},
			"owner":    {Type: schema.TypeString, Optional: true, ForceNew: true},
			"max_size": optional(schema.TypeInt),
			"note":     optional(schema.TypeString),
			"serial":   {Type: schema.TypeInt, Computed: true},
			"password": {Type: schema.TypeString, Optional: true, Sensitive: true},
			"tags":     {Type: schema.TypeMap, Optional: true, Elem: text},
			"zone":     {Type: schema.TypeList, Optional: true, ForceNew: true, Elem: text},
			"logging":  block(schema.TypeList, 1, map[string]*schema.Schema{"log_level": optional(schema.TypeString)}),
			"backup":   block(schema.TypeList, 1, map[string]*schema.Schema{"days": optional(schema.TypeInt)}),
			"rule": block(schema.TypeSet, 0, map[string]*schema.Schema{
				"from_port": optional(schema.TypeInt),
				"protocol":  {Type: schema.TypeString, Optional: true, Default: "tcp"},
			}),
		},
		SchemaVersion: 1,
		StateUpgraders: []schema.StateUpgrader{{
			Type: (&schema.Resource{}).CoreConfigSchema().ImpliedType(),
			// State that loses its version would come through here.
			Upgrade: func(_ context.Context, state map[string]any, _ any) (map[string]any, error) {
				state["note"] = "upgraded"
				return state, nil
			},
		}},
		Timeouts: &schema.ResourceTimeout{Delete: schema.DefaultTimeout(10 * time.Minute)},
	}
	call := func(action string) func(context.Context, *schema.ResourceData, any) diag.Diagnostics {
		return func(_ context.Context, data *schema.ResourceData, _ any) diag.Diagnostics {
			if action == "create" {
				data.SetId("id-" + data.Get("name").(string))
				if err := data.Set("serial", 4711); err != nil {
					return diag.FromErr(err)
				}
			}
			return diag.FromErr(record(map[string]any{
				"action":         action,
				"state":          data.State().Attributes,
				"delete_minutes": data.Timeout(schema.TimeoutDelete).Minutes(),
			}))
		}
	}
	wall.CreateContext, wall.ReadContext = call("create"), call("read")
	wall.UpdateContext, wall.DeleteContext = call("update"), call("delete")
	// With no version and no timeouts, its state has no __meta. It names itself.
	plain := &schema.Resource{
		Schema: map[string]*schema.Schema{"name": {Type: schema.TypeString, Optional: true, Computed: true, ForceNew: true}},
		Create: func(data *schema.ResourceData, _ any) error {
			data.SetId("plain")
			return data.Set("name", "chosen-by-the-provider")
		},
		Read:   schema.Noop,
		Delete: schema.RemoveFromState,
	}
	note := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"body":   {Type: schema.TypeString, Optional: true, ForceNew: true},
			"tone":   optional(schema.TypeString),
			"memo":   optional(schema.TypeString),
			"margin": block(schema.TypeList, 1, map[string]*schema.Schema{"width": optional(schema.TypeFloat)}),
		},
		Create: func(data *schema.ResourceData, _ any) error {
			data.SetId("note")
			return nil
		},
		Read:   schema.Noop,
		Update: schema.Noop,
		Delete: schema.RemoveFromState,
	}
	return &schema.Provider{
		Schema:       map[string]*schema.Schema{"retries": optional(schema.TypeInt)},
		ResourcesMap: map[string]*schema.Resource{"static_net_wall": wall, "static_plain": plain, "static_note": note},
		DataSourcesMap: map[string]*schema.Resource{"static_note": {
			Schema: map[string]*schema.Schema{"lines": {Type: schema.TypeInt, Computed: true}},
			Read:   schema.Noop,
		}},
	}
}

func record(line map[string]any) error {
	path := filepath.Join(os.Getenv("FIXTURE_DIR"), "static.jsonl")
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	return json.NewEncoder(file).Encode(line)
}
