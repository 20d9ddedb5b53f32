package publishcmd

import (
	"cmp"
	"context"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/internal/server"
)

func newServeCmd(a *app.App) *cobra.Command {
	var opts server.Options
	var maxBlobMiB uint32
	var gc, dryRun bool
	var age time.Duration
	cmd := &cobra.Command{
		Use:     "serve",
		Short:   "Run a registry for your team, with a web page",
		Example: "  shelf serve\n  shelf serve --dir /srv/skills --addr :443 --tls-cert cert.pem --tls-key key.pem\n  shelf serve --dir /srv/skills --gc",
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			hasGCFlags := dryRun || cmd.Flags().Changed("gc-age")
			replicaWithDir := opts.Upstream != "" && opts.Dir != ""

			switch {
			case (opts.TLSCert == "") != (opts.TLSKey == ""):
				return fault.Usage("--tls-cert and --tls-key go together")
			case !gc && hasGCFlags:
				return fault.Usage("--dry-run and --gc-age are for --gc")
			case gc && opts.Upstream != "":
				return fault.Usage("a replica keeps no data, so --gc does not go with --upstream")
			case age < time.Minute:
				return fault.Usage("a --gc-age under a minute could take the blobs of a publish that is under way")
			case maxBlobMiB == 0 || opts.Timeout <= 0:
				return fault.Usage("--max-blob-size and --timeout must be above zero")
			case replicaWithDir && !fsx.Exists(opts.Dir):
				return fault.Usage("there is no folder %s, so the replica would have no tokens", opts.Dir).
					WithHint("check --dir, or make a first token there with shelf token create")
			}

			opts.Dir, err = servedFolder(opts.Dir)
			if err != nil {
				return err
			}

			ctx, stop := cmdutil.Interruptible(cmd)
			defer stop()
			if gc {
				return collectGarbage(ctx, a, opts.Dir, age, dryRun)
			}

			opts.MaxBlobSize, opts.Log = int64(maxBlobMiB)<<20, slog.New(slog.NewJSONHandler(a.Stderr, nil))
			opts.Network = a.Network
			return runServer(ctx, a, opts)
		},
	}

	flags := cmd.Flags()
	flags.StringVar(&opts.Addr, "addr", "127.0.0.1:5000", "listen on `HOST:PORT`; port 0 picks a free one")
	flags.StringVar(&opts.Dir, "dir", "", "the registry's `FOLDER` (default: your personal registry)")
	flags.StringVar(&opts.Upstream, "upstream", "", "be a read-only replica of `REGISTRY` (host or host/namespace); --dir then holds only tokens")
	cmdutil.NetworkFlags(a, cmd)
	flags.StringVar(&opts.TLSCert, "tls-cert", "", "serve HTTPS with the certificate in `FILE`")
	flags.StringVar(&opts.TLSKey, "tls-key", "", "the certificate's private key `FILE`")
	flags.BoolVar(&opts.AllowAnonymous, "allow-anonymous", false, "while there are no tokens, let anyone on the network read and publish")
	flags.Uint32Var(&maxBlobMiB, "max-blob-size", 512, "refuse a blob of more than `MIB` mebibytes")
	flags.DurationVar(&opts.Timeout, "timeout", 10*time.Minute, "end a request that takes longer")
	flags.BoolVar(&gc, "gc", false, "remove abandoned uploads and unused blobs, then exit")
	flags.DurationVar(&age, "gc-age", 24*time.Hour, "with --gc, keep what is younger")
	flags.BoolVar(&dryRun, "dry-run", false, "with --gc, only count")
	return cmd
}

func servedFolder(flag string) (string, error) {
	if flag != "" {
		return filepath.Abs(flag)
	}

	dirs, err := home.Find()
	if err != nil {
		return "", err
	}
	return dirs.Registry(), nil
}

func runServer(ctx context.Context, a *app.App, opts server.Options) error {
	s, err := server.Listen(ctx, opts)
	if err != nil {
		return err
	}

	result := struct {
		URL      string `json:"url"`
		Dir      string `json:"dir"`
		Upstream string `json:"upstream,omitempty"`
		KeyFile  string `json:"key_file,omitempty"`
	}{s.URL(), opts.Dir, opts.Upstream, s.KeyFile()}

	if err := a.Print(result, func(p *app.Page) { p.Line("Serving %s at %s", cmp.Or(result.Upstream, result.Dir), result.URL) }); err != nil {
		return err
	}
	return s.Serve(ctx)
}

func collectGarbage(ctx context.Context, a *app.App, dir string, age time.Duration, dryRun bool) error {
	garbage, err := server.Collect(ctx, dir, age, dryRun)
	if err != nil {
		return err
	}

	verb := "Removed"
	if dryRun {
		verb = "Would remove"
	}
	return a.Print(garbage, func(p *app.Page) {
		p.Line("%s %s, %s", verb, text.Count(garbage.Files, "file"), fsx.Size(garbage.Bytes))
	})
}
