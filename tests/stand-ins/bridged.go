package main

import (
	"encoding/json"
	"errors"
	"io"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	shimv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

type fields = map[string]*schema.Schema

// One resource of a package, under both of its names.
type bridged struct {
	provider, prefix, terraform string
	token                       tokens.Type
	resource                    *schema.Resource
}

func serveBridged(name, version string) {
	own := map[string]bridged{
		"azuredevops": {
			"azuredevops", "azuredevops", "azuredevops_variable_group",
			"azuredevops:index/variableGroup:VariableGroup", variableGroup(),
		},
		"gcp": {
			"google-beta", "google", "google_iam_workload_identity_pool",
			"gcp:iam/workloadIdentityPool:WorkloadIdentityPool", identityPool(),
		},
		"keycloak": {
			"keycloak", "keycloak", "keycloak_openid_client_default_scopes",
			"keycloak:openid/clientDefaultScopes:ClientDefaultScopes", defaultScopes(),
		},
		"legacy": {"legacy", "legacy", "legacy_login", "legacy:index/login:Login", login(version)},
	}[name]
	setting := &schema.Schema{Type: schema.TypeString, Optional: true}
	info := tfbridge.ProviderInfo{
		P: shimv2.NewProvider(&schema.Provider{
			Schema:       fields{"url": setting, "client_id": setting, "project": setting},
			ResourcesMap: map[string]*schema.Resource{own.terraform: own.resource},
		}),
		Name:           name,
		ResourcePrefix: own.prefix,
		Version:        version,
		Resources:      map[string]*tfbridge.ResourceInfo{own.terraform: {Tok: own.token}},
	}
	generated, err := tfgen.GenerateSchemaWithOptions(tfgen.GenerateSchemaOptions{
		ProviderInfo:    info,
		DiagnosticsSink: diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never}),
		XInMemoryDocs:   true,
	})
	if err != nil {
		panic(err)
	}
	text, _ := json.Marshal(generated.PackageSpec)
	info.Name = own.provider
	tfbridge.Main(name, version, info, text)
}

func key() *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true}
}

// A resource whose create takes over the object of its ID, once `vet` lets it.
func stored(all fields, id func(*schema.ResourceData) string, vet func(*schema.ResourceData) error) *schema.Resource {
	write := func(data *schema.ResourceData, _ any) error {
		if vet != nil {
			if err := vet(data); err != nil {
				return err
			}
		}
		object := map[string]any{}
		for name := range all {
			object[name] = data.Get(name)
			if set, isSet := object[name].(*schema.Set); isSet {
				object[name] = set.List()
			}
		}
		if err := store(id(data), object); err != nil {
			return err
		}
		data.SetId(id(data))
		return nil
	}
	read := func(data *schema.ResourceData, _ any) error {
		object := load(data.Id())
		if object == nil {
			data.SetId("")
		}
		for name := range all {
			if value, isThere := object[name]; isThere {
				_ = data.Set(name, value)
			}
		}
		return nil
	}
	return &schema.Resource{
		Schema: all, Create: write, Update: write, Read: read,
		Delete:   func(data *schema.ResourceData, _ any) error { return remove(data.Id()) },
		Importer: &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
}

func text(name string) func(*schema.ResourceData) string {
	return func(data *schema.ResourceData) string { return data.Get(name).(string) }
}

func defaultScopes() *schema.Resource {
	scopes := &schema.Schema{Type: schema.TypeSet, Required: true, Elem: &schema.Schema{Type: schema.TypeString}}
	id := func(data *schema.ResourceData) string { return text("realm_id")(data) + "/" + text("client_id")(data) }
	return stored(fields{"realm_id": key(), "client_id": key(), "default_scopes": scopes}, id, nil)
}

func identityPool() *schema.Resource {
	description := &schema.Schema{Type: schema.TypeString, Optional: true}
	all := fields{"workload_identity_pool_id": key(), "description": description}
	return stored(all, text("workload_identity_pool_id"), nil)
}

// Release 2 has another name for the password, and no upgrader.
func login(version string) *schema.Resource {
	password := map[bool]string{true: "pass", false: "pass_phrase"}[version < "2"]
	note := &schema.Schema{Type: schema.TypeString, Optional: true}
	return stored(fields{"user": key(), password: key(), "note": note}, text("user"), nil)
}

func variableGroup() *schema.Resource {
	unset := func(kind schema.ValueType, value any) *schema.Schema {
		return &schema.Schema{Type: kind, Optional: true, Default: value}
	}
	name := &schema.Schema{Type: schema.TypeString, Required: true}
	variable := fields{
		"name": name, "value": unset(schema.TypeString, ""), "secret_value": unset(schema.TypeString, ""),
		"is_secret": unset(schema.TypeBool, false),
	}
	vault := fields{"name": name, "search_depth": unset(schema.TypeInt, 20)}
	all := fields{
		"name":         key(),
		"allow_access": unset(schema.TypeBool, false),
		"variable":     {Type: schema.TypeList, Required: true, Elem: &schema.Resource{Schema: variable}},
		"key_vault":    {Type: schema.TypeList, Optional: true, MaxItems: 1, Elem: &schema.Resource{Schema: vault}},
	}
	return stored(all, text("name"), func(data *schema.ResourceData) error {
		written := data.GetRawConfig()
		for _, each := range written.GetAttr("variable").AsValueSlice() {
			if data.Get("key_vault.#").(int) > 0 && !each.GetAttr("value").IsNull() {
				return errors.New("a variable of a key vault cannot have a value")
			}
		}
		return nil
	})
}
