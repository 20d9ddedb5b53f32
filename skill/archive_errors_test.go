package skill_test

import (
	"archive/zip"
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/skill"
)

func TestUnreadableArchivesNameTheCauseAndTheWayOut(t *testing.T) {
	raw := func(flags, method uint16) []byte {
		var out bytes.Buffer
		archive := zip.NewWriter(&out)
		_, err := archive.CreateRaw(&zip.FileHeader{Name: skill.FileName, Flags: flags, Method: method})
		require.NoError(t, err)
		require.NoError(t, archive.Close())
		return out.Bytes()
	}

	main, gbk := member{name: skill.FileName, content: document("a")}, member{name: "\xb2\xce\xbf\xbc.md"}
	packed, zipped := tarOf(t, main), zipOf(t, main)
	for _, test := range []struct {
		data       []byte
		says, hint string
	}{
		{zipOf(t, main, gbk), "not in UTF-8", "unzip -O"},
		{tarOf(t, main, gbk), "not in UTF-8", "add the folder"},
		{raw(1, zip.Deflate), "encrypted", "password"},
		{raw(1, 99), "encrypted", "password"},
		{raw(0, 9), "Deflate64", "add the folder"},
		{raw(0, 77), "method 77", "add the folder"},
		{zipped[:len(zipped)/2], "cut short", "again"},
		{packed[:len(packed)/2], "cut short", "again"},
		{bytes.Replace(zipped, []byte("Body"), []byte("Evil"), 1), "damaged", "again"},
		{nil, "empty", "again"},
		{[]byte("\n<!doctype html>"), "web page", "sign-in"},
		{[]byte("\xfd7zXZ\x00"), "xz", "add the folder"},
		{[]byte("Not found"), "not a zip", "add the folder"},
	} {
		_, err := skill.OpenArchive(test.data, "a")
		if test.says == "damaged" { // a checksum is compared when its file is read
			_, err = skill.Unpack(test.data, "a")
		}
		require.ErrorContains(t, err, test.says)
		assert.Contains(t, fault.Hint(err), test.hint, test.says)
	}
}
