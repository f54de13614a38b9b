package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// What `pulumi package gen-sdk` has the Python host do, which the tests then need not build.
func writePythonSDK(schemaFile, folder string) {
	var spec schema.PackageSpec
	must(0, json.Unmarshal(must(os.ReadFile(schemaFile)), &spec))
	bound := must(schema.ImportSpec(spec, map[string]schema.Language{"python": python.Importer}, schema.ValidationOptions{}))
	for name, text := range must(python.GeneratePackage("tests", bound, nil, nil)) {
		// Under a newer Go than its own, the generator counts one level too few.
		if strings.Count(name, "/") > 1 {
			text = bytes.ReplaceAll(text, []byte("from . import _utilities"), []byte("from .. import _utilities"))
		}
		path := filepath.Join(folder, name)
		must(0, os.MkdirAll(filepath.Dir(path), 0o700))
		must(0, os.WriteFile(path, text, 0o600))
	}
}
