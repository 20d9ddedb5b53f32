package publishcmd

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shelf-skills/shelf/cmd/internal/app"
	"github.com/shelf-skills/shelf/cmd/internal/cmdutil"
	"github.com/shelf-skills/shelf/cmd/internal/complete"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/server/token"
)

type tokenAction func(ctx context.Context, a *app.App, store *token.Store, args []string) error

func newTokenCmd(a *app.App) *cobra.Command {
	var dir string
	var read, publish []string
	cmd := &cobra.Command{
		Use:     "token",
		Short:   "Create, list and revoke the tokens of shelf serve",
		Example: "  shelf token create ci --read 'org/**' --publish 'team-a/**'",
		RunE:    cmdutil.NeedSubcommand,
	}

	cmd.PersistentFlags().StringVar(&dir, "dir", "", "the registry's `FOLDER` (default: your personal registry)")
	sub := func(use, short, example string, action tokenAction) *cobra.Command {
		child := &cobra.Command{Use: use, Short: short, Example: example, RunE: func(child *cobra.Command, args []string) error {
			folder, err := servedFolder(dir)
			if err != nil {
				return err
			}

			// A mistyped folder would leave the real registry open.
			if dir != "" && !fsx.Exists(folder) {
				if child.Name() != "create" {
					return fault.New(fault.NotFound, "there is no folder %s", folder).WithHint("--dir names the folder that shelf serve is given")
				}
				a.Warn("%s is a new folder; the token counts only for a shelf serve with that --dir", folder)
			}
			return action(child.Context(), a, token.Open(folder), args)
		}}

		cmd.AddCommand(child)
		return child
	}

	create := sub("create NAME", "Create a token, and print it once", cmd.Example+"\n  shelf token create anonymous --read 'org/**'",
		func(ctx context.Context, a *app.App, store *token.Store, args []string) error {
			return createToken(ctx, a, store, args[0], read, publish)
		})
	create.Flags().StringSliceVar(&read, "read", nil, "allow reading the repositories that match `GLOB`")
	create.Flags().StringSliceVar(&publish, "publish", nil, "allow publishing and yanking in, and reading, those that match `GLOB`")
	sub("list", "List the tokens and their grants", "  shelf token list", listTokens)
	revoke := sub("revoke NAME", "Revoke a token, at once", "  shelf token revoke ci", revokeToken)
	revoke.ValidArgsFunction = complete.Args(a, func(*app.App, []string) []complete.Offer { return offerTokens(dir) })
	return cmd
}

type tokenResult struct {
	Name  string `json:"name"`
	Token string `json:"token,omitempty"`
}

func createToken(ctx context.Context, a *app.App, store *token.Store, name string, read, publish []string) error {
	secret, err := store.Create(ctx, name, read, publish)
	if err != nil {
		return err
	}
	if secret == "" {
		return a.Print(tokenResult{Name: name}, func(p *app.Page) { p.Line("Anyone may read %s", strings.Join(read, ", ")) })
	}

	a.Note("This token is shown only once. It is the password for: shelf login HOST --username %s", name)
	return a.Print(tokenResult{name, secret}, func(p *app.Page) { p.Line("%s", secret) })
}

func listTokens(_ context.Context, a *app.App, store *token.Store, _ []string) error {
	tokens, err := store.List()
	if err != nil {
		return err
	}

	result := struct {
		Tokens []token.Token `json:"tokens"`
	}{tokens}
	return a.Print(result, func(p *app.Page) {
		rows := make([][]string, len(tokens))
		for i, t := range tokens {
			rows[i] = []string{t.Name, strings.Join(t.Read, ", "), strings.Join(t.Publish, ", "), t.Created.Format(time.DateOnly)}
		}
		p.Table([]string{"NAME", "READ", "PUBLISH", "CREATED"}, rows)
	})
}

func revokeToken(ctx context.Context, a *app.App, store *token.Store, args []string) error {
	if err := store.Revoke(ctx, args[0]); err != nil {
		return err
	}
	return a.Print(tokenResult{Name: args[0]}, func(p *app.Page) { p.Line("Revoked %s", args[0]) })
}

func offerTokens(dirFlag string) (offers []complete.Offer) {
	folder, err := servedFolder(dirFlag)
	if err != nil {
		return nil
	}

	tokens, _ := token.Open(folder).List()
	for _, t := range tokens {
		offers = append(offers, complete.Offer{Word: t.Name})
	}
	return offers
}
