package publishcmd

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

const maxPasswordSize = 64 << 10

func newLoginCmd(a *app.App) *cobra.Command {
	var username string
	var fromStdin bool
	cmd := &cobra.Command{
		Use:     "login HOST",
		Short:   "Log in to a registry, sharing Docker's credentials",
		Example: `  echo "$TOKEN" | shelf login ghcr.io --username acme --password-stdin`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var password string
			switch {
			case fromStdin && username != "":
				password, err = untilCanceled(cmd.Context(), func() (string, error) { return pipedPassword(a) })
			case !fromStdin && a.Interactive():
				username, password, err = askLogin(cmd.Context(), a, username)
			default:
				err = fault.Usage("a login that is not typed at a terminal needs --username and --password-stdin").
					WithHint("shelf login %s --username NAME --password-stdin < FILE", text.ShellWord(args[0]))
			}

			if err != nil {
				return err
			}

			login, err := a.Client().Login(cmd.Context(), args[0], username, password)
			if err != nil {
				return err
			}
			if login.Unencrypted {
				a.Warn("the password is saved unencrypted in %s; name a credential helper there as credsStore to avoid that", login.Config)
			}
			return a.Print(login, func(p *app.Page) { p.Line("logged in to %s", login.Host) })
		},
	}

	cmd.Flags().StringVarP(&username, "username", "u", "", "log in as `NAME`")
	cmd.Flags().BoolVar(&fromStdin, "password-stdin", false, "read the password or token from standard input")
	cmdutil.NetworkFlags(a, cmd)
	return cmd
}

func pipedPassword(a *app.App) (string, error) {
	data, err := io.ReadAll(io.LimitReader(a.Stdin, maxPasswordSize+1))
	if len(data) > maxPasswordSize {
		return "", fault.Usage("the password is longer than the limit of %d bytes", maxPasswordSize)
	}
	return strings.TrimRight(text.Decode(data), "\r\n"), err
}

// askLogin asks for the password, and first for the user name if none was given.
func askLogin(ctx context.Context, a *app.App, username string) (string, string, error) {
	if username == "" {
		typed, err := untilCanceled(ctx, func() (string, error) { return a.Ask("Username: ") })
		if err != nil {
			return "", "", err
		}
		username = typed
	}

	password, err := askHidden(ctx, a, "Password")
	return strings.TrimSpace(username), password, err
}

func newLogoutCmd(a *app.App) *cobra.Command {
	return &cobra.Command{
		Use:     "logout HOST",
		Short:   "Forget the login for a registry",
		Example: `  shelf logout ghcr.io`,
		RunE: func(cmd *cobra.Command, args []string) error {
			host, removed, err := a.Client().Logout(cmd.Context(), args[0])
			if err != nil {
				return err
			}

			report := struct {
				Host    string `json:"host"`
				Removed bool   `json:"removed"`
			}{host, removed}

			return a.Print(report, func(p *app.Page) {
				if removed {
					p.Line("logged out of %s", host)
				} else {
					p.Line("not logged in to %s", host)
				}
			})
		},
	}
}
