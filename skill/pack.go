package skill

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"time"
)

// Pack returns a gzipped tar of the bundle's files under the folder root, or at
// the top if root is empty. The same files always give the same bytes.
func (b *Bundle) Pack(root string) ([]byte, error) {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	if root != "" {
		root += "/"
	}

	written := map[string]bool{}
	for _, file := range b.Files {
		name := root + file.Path
		for end := range len(name) {
			folder := name[:end+1]
			if name[end] == '/' && !written[folder] {
				written[folder] = true

				header := tar.Header{Typeflag: tar.TypeDir, Name: folder, Mode: 0o755, ModTime: time.Unix(0, 0)}
				if err := archive.WriteHeader(&header); err != nil {
					return nil, err
				}
			}
		}

		header := tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: int64(file.mode()), Size: int64(len(file.Data)), ModTime: time.Unix(0, 0)}
		if err := archive.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(file.Data); err != nil {
			return nil, err
		}
	}

	err := errors.Join(archive.Close(), zipped.Close())
	return packed.Bytes(), err
}
