package main

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/resource/provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/util/rpcutil/rpcerror"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/structpb"
)

const nativeProperties = `{
  "name": {"type": "string"}, "location": {"type": "string"}, "size": {"type": "number"}, "note": {"type": "string"},
  "tags": {"type": "object", "additionalProperties": {"type": "string"}}
}`

// A provider with no Terraform in it. Its service stores a location in lower case and without spaces.
//
// With a file `own-diff`, it compares old and new inputs itself. Without one, it leaves that to the engine.
type native struct {
	rpc.UnimplementedResourceProviderServer
	version string
}

func serveNative(name string, server rpc.ResourceProviderServer) {
	err := provider.Main(name, func(*provider.HostClient) (rpc.ResourceProviderServer, error) {
		return server, nil
	})
	if err != nil {
		panic(err)
	}
}

func (p *native) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{Version: p.version}, nil
}

func (p *native) GetSchema(context.Context, *rpc.GetSchemaRequest) (*rpc.GetSchemaResponse, error) {
	resource := fmt.Sprintf(`{"inputProperties": %s, "properties": %[1]s, "requiredInputs": ["name"]}`, nativeProperties)
	all := `{"name": "depot", "version": %q, "resources": {"depot:index:Store": %s}}`
	return &rpc.GetSchemaResponse{Schema: fmt.Sprintf(all, p.version, resource)}, nil
}

func (*native) Configure(context.Context, *rpc.ConfigureRequest) (*rpc.ConfigureResponse, error) {
	return &rpc.ConfigureResponse{AcceptSecrets: true}, nil
}

func (*native) Check(_ context.Context, request *rpc.CheckRequest) (*rpc.CheckResponse, error) {
	return &rpc.CheckResponse{Inputs: request.News}, nil
}

func (*native) Diff(_ context.Context, request *rpc.DiffRequest) (*rpc.DiffResponse, error) {
	if !has("own-diff") {
		return &rpc.DiffResponse{}, nil
	}
	answer := &rpc.DiffResponse{Changes: rpc.DiffResponse_DIFF_NONE}
	old, wanted := request.OldInputs.AsMap(), request.News.AsMap()
	for _, name := range []string{"name", "location", "size", "note", "tags"} {
		if !reflect.DeepEqual(old[name], wanted[name]) {
			answer.Changes, answer.Diffs = rpc.DiffResponse_DIFF_SOME, append(answer.Diffs, name)
			if name == "name" || name == "location" {
				answer.Replaces = append(answer.Replaces, name)
			}
		}
	}
	return answer, nil
}

// The service notes what it was sent as the location, and how many creates the object has seen.
func write(inputs *structpb.Struct, isCreate bool) (string, *structpb.Struct, error) {
	outputs := inputs.AsMap()
	id, _ := outputs["name"].(string)
	object := maps.Clone(outputs)
	if location, isText := outputs["location"].(string); isText {
		outputs["location"] = strings.ToLower(strings.ReplaceAll(location, " ", ""))
	}
	count, _ := load("creates")["count"].(float64)
	if isCreate {
		_ = store("creates", map[string]any{"count": count + 1})
	}
	properties, _ := structpb.NewStruct(outputs)
	return id, properties, store(id, object)
}

func (*native) Create(_ context.Context, request *rpc.CreateRequest) (*rpc.CreateResponse, error) {
	id, outputs, err := write(request.Properties, true)
	if has("fail-half-way") {
		outputs.Fields["note"] = structpb.NewStringValue(strings.Repeat("long ", 100_000))
		detail := &rpc.ErrorResourceInitFailed{
			Id: id, Properties: outputs, Inputs: request.Properties, Reasons: []string{"it never became ready"},
		}
		return nil, rpcerror.WithDetails(rpcerror.New(codes.Unknown, "it never became ready"), detail)
	}
	return &rpc.CreateResponse{Id: id, Properties: outputs}, err
}

func (*native) Update(_ context.Context, request *rpc.UpdateRequest) (*rpc.UpdateResponse, error) {
	_, outputs, err := write(request.News, false)
	return &rpc.UpdateResponse{Properties: outputs}, err
}

func (*native) Read(_ context.Context, request *rpc.ReadRequest) (*rpc.ReadResponse, error) {
	if load(request.Id) == nil {
		return &rpc.ReadResponse{}, nil
	}
	outputs, _ := structpb.NewStruct(load(request.Id))
	return &rpc.ReadResponse{Id: request.Id, Properties: outputs, Inputs: outputs}, nil
}

func (*native) Delete(_ context.Context, request *rpc.DeleteRequest) (*emptypb.Empty, error) {
	return &emptypb.Empty{}, remove(request.Id)
}
