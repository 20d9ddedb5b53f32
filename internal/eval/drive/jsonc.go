package drive

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// readJSONC returns a settings file as plain JSON. A missing one is empty.
func readJSONC(path string) (string, error) {
	data, err := fsx.ReadFile(path, maxSettings)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading %s: %w", path, err)
	}
	return plainJSON(path, text.Decode(data))
}

// plainJSON drops comments and trailing commas from the settings that source holds.
func plainJSON(source, content string) (string, error) {
	if strings.TrimSpace(content) == "" {
		return "{}", nil
	}
	data, err := hujson.Standardize([]byte(content + "\n"))
	if err != nil {
		return "", fmt.Errorf("reading %s: %w", source, err)
	}
	if !gjson.ParseBytes(data).IsObject() {
		return "", fmt.Errorf("reading %s: it is not a JSON object", source)
	}
	return string(data), nil
}

// mergeJSON lays over on top of base. Keys keep their order, because the last
// permission rule that matches wins.
func mergeJSON(base, over gjson.Result) gjson.Result {
	if !over.Exists() {
		return base
	}
	if !base.IsObject() || !over.IsObject() {
		return over
	}

	var members []string
	inBase, inOver := base.Map(), over.Map()
	for key, value := range base.ForEach {
		members = append(members, key.Raw+":"+mergeJSON(value, inOver[key.Str]).Raw)
	}
	for key, value := range over.ForEach {
		if !inBase[key.Str].Exists() {
			members = append(members, key.Raw+":"+value.Raw)
		}
	}
	return gjson.Parse("{" + strings.Join(members, ",") + "}")
}

func jsonString(value string) string {
	data, _ := json.Marshal(value) // a string always encodes
	return string(data)
}
