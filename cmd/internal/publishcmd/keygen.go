package publishcmd

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/registry"
)

const maxKeyFileSize = 64 << 10

type keygenReport struct {
	Private string `json:"private_key"`
	Public  string `json:"public_key"`
}

func newKeygenCmd(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:   "keygen [NAME]",
		Short: "Make a pair of keys for signing skills",
		Long: `Write NAME.key and NAME.pub in cosign's format; NAME is cosign by default.
The private key is encrypted with SHELF_PASSWORD, COSIGN_PASSWORD or a typed password.`,
		Example: `  shelf keygen ~/keys/acme
  shelf publish skills/release-notes --key ~/keys/acme.key`,
		RunE: func(cmd *cobra.Command, args []string) error {
			name := "cosign"
			if len(args) > 0 {
				name = strings.TrimSuffix(args[0], ".key")
			}
			if name == "" || os.IsPathSeparator(name[len(name)-1]) {
				name += "cosign"
			}

			name = cmdutil.ExpandTilde(name)
			report := keygenReport{name + ".key", name + ".pub"}
			if err := writeKeys(cmd.Context(), a, report); err != nil {
				return err
			}

			return a.Print(report, func(p *app.Page) {
				p.Line("wrote %s: keep it private, and sign with shelf publish --key %s", text.Line(report.Private), text.ShellWord(report.Private))
				p.Line("wrote %s: share it, and list it under [trust] in shelf.toml", text.Line(report.Public))
			})
		},
	}
}

func writeKeys(ctx context.Context, a *app.App, files keygenReport) error {
	for _, path := range []string{files.Private, files.Public} {
		if _, err := os.Lstat(path); err == nil {
			return fault.New(fault.Exists, "%s is there already, and a key is never overwritten", path).WithHint("choose another name: shelf keygen NAME")
		}
	}

	password, err := keyPassword(ctx, a, true)
	if err != nil {
		return err
	}
	if password == "" {
		a.Warn("the password is empty, so whoever can read %s can sign with it", files.Private)
	}

	private, public, err := registry.GenerateKey(password)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(files.Private), 0o700); err != nil {
		return err
	}
	if err := fsx.Create(files.Private, private, 0o600, true); err != nil {
		return err
	}
	if err := fsx.Create(files.Public, public, 0o644, true); err != nil {
		return errors.Join(err, os.Remove(files.Private))
	}
	return nil
}

func signingKey(ctx context.Context, a *app.App, path string) (*registry.PrivateKey, error) {
	data, err := fsx.ReadFile(path, maxKeyFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.New(fault.BadKey, "there is no key file %q", path).WithHint("make one with: shelf keygen")
	}
	if err != nil {
		return nil, err
	}

	var noPassword error
	key, err := registry.ParsePrivateKey(data, func() (password string, _ error) {
		password, noPassword = keyPassword(ctx, a, false)
		return password, noPassword
	})

	if err != nil && noPassword == nil {
		err = fault.New(fault.BadKey, "cannot sign with %s: %w", path, err).
			WithHint("--key takes the .key file of shelf keygen or cosign, with its password in SHELF_PASSWORD")
	}
	return key, err
}
