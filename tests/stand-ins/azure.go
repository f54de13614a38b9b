package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	account    = "azure-native:storage:StorageAccount"
	oldAccount = "azure-native:storage/v20220901:StorageAccount"
)

// A native provider whose outputs lack the names in an object's path. It compares old and new inputs as they are.
//
// With a file `old-types`, it is a release that has its one type under an earlier token.
type azure struct{ native }

func accountType() string {
	if has("old-types") {
		return oldAccount
	}
	return account
}

func knows(urn, token string) error {
	if own := string(resource.URN(urn).Type()); own != accountType() || token != own {
		return fmt.Errorf("resource type %s not found", own)
	}
	return nil
}

// It notes where it takes its own files to be.
func (*azure) Handshake(_ context.Context, request *rpc.ProviderHandshakeRequest) (*rpc.ProviderHandshakeResponse, error) {
	program, _ := os.Executable()
	_ = store("whereabouts", map[string]any{"program": program, "told": request.GetProgramDirectory(), "folder": filepath.Dir(program)})
	return &rpc.ProviderHandshakeResponse{}, nil
}

// A native provider may have one for `pulumi convert`, with no Terraform schema in it.
func (*azure) GetMapping(context.Context, *rpc.GetMappingRequest) (*rpc.GetMappingResponse, error) {
	mapping := fmt.Sprintf(`{"name": "azurerm", "provider": {}, "resources": {"azurerm_storage_account": {"tok": %q}}}`, account)
	return &rpc.GetMappingResponse{Provider: "azurerm", Data: []byte(mapping)}, nil
}

func (p *azure) GetSchema(context.Context, *rpc.GetSchemaRequest) (*rpc.GetSchemaResponse, error) {
	const text = `{"type": "string"}`
	inputs := fmt.Sprintf(`{"accountName": %s, "resourceGroupName": %[1]s, "location": %[1]s}`, text)
	outputs := fmt.Sprintf(`{"name": %s, "location": %[1]s}`, text)
	one := fmt.Sprintf(`{"inputProperties": %s, "properties": %s, "aliases": [{"type": %q}]}`, inputs, outputs, oldAccount)
	all := `{"name": "azure-native", "version": %q, "resources": {%q: %s}}`
	return &rpc.GetSchemaResponse{Schema: fmt.Sprintf(all, p.version, accountType(), one)}, nil
}

func (*azure) Diff(_ context.Context, request *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	answer := &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE, DeleteBeforeReplace: true}
	for name, wanted := range request.News.AsMap() {
		if request.OldInputs.AsMap()[name] != wanted {
			answer.Changes = rpc.DiffResponse_DIFF_SOME
			answer.Diffs, answer.Replaces = append(answer.Diffs, name), append(answer.Replaces, name)
		}
	}
	return answer, knows(request.Urn, request.Type)
}

func (*azure) Create(_ context.Context, request *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	if request.Preview {
		return &rpc.CreateResponse{}, nil
	}
	inputs := request.Properties.AsMap()
	name, _ := inputs["accountName"].(string)
	if has(name) {
		return nil, errors.New("cannot create already existing resource")
	}
	location := strings.ToLower(strings.ReplaceAll(inputs["location"].(string), " ", ""))
	object := map[string]any{"name": name, "location": location}
	outputs, _ := structpb.NewStruct(object)
	return &rpc.CreateResponse{Id: name, Properties: outputs}, store(name, object)
}

func (*azure) Read(_ context.Context, request *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	outputs, _ := structpb.NewStruct(load(request.Id))
	return &rpc.ReadResponse{Id: request.Id, Properties: outputs, Inputs: request.Inputs}, knows(request.Urn, request.Type)
}

func (*azure) Delete(_ context.Context, request *rpc.DeleteRequest) (*emptypb.Empty, error) {
	if err := knows(request.Urn, request.Type); err != nil {
		return nil, err
	}
	return &emptypb.Empty{}, remove(request.Id)
}
