// Stand-ins for published Pulumi plugins, built on the same libraries. The program's name says which it is.
// Under its own, it makes a Python SDK from a schema.
//
// Their service is the folder in STAND_IN_SERVICE, with a JSON file for each object. A file `fail-CALL` there makes
// that call fail.
package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	program, _ := filepath.Abs(os.Args[0])
	name := strings.TrimPrefix(filepath.Base(program), "pulumi-resource-")
	version := "1.0.0"
	if _, stated, found := strings.Cut(filepath.Base(filepath.Dir(program)), name+"-v"); found {
		version = stated
	}
	switch name {
	case "depot":
		serveNative(name, &native{version: version})
	case "azure-native":
		serveNative(name, &azure{native{version: version}})
	case "plugin":
		writePythonSDK(os.Args[1], os.Args[2])
	default:
		serveBridged(name, version)
	}
}

func servicePath(name string) string {
	return filepath.Join(os.Getenv("STAND_IN_SERVICE"), strings.ReplaceAll(name, "/", "-"))
}

func has(name string) bool {
	_, err := os.Stat(servicePath(name))
	return err == nil
}

func store(id string, object any) error {
	if has("fail-write") {
		return errors.New("the service refuses the write")
	}
	text, err := json.Marshal(object)
	if err != nil {
		return err
	}
	return os.WriteFile(servicePath(id), text, 0o600)
}

// It gives nil for an object that is not there.
func load(id string) map[string]any {
	var object map[string]any
	text, _ := os.ReadFile(servicePath(id))
	_ = json.Unmarshal(text, &object)
	return object
}

func remove(id string) error {
	if has("fail-delete") {
		return errors.New("the service refuses the delete")
	}
	return os.RemoveAll(servicePath(id))
}
