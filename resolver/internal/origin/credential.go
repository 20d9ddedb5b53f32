package origin

import (
	"strings"

	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// CredentialsVariable lists whole addresses of archives and sites, credentials included.
const CredentialsVariable = "SHELF_URL_CREDENTIALS"

// refuseCredential fails if spelled holds a credential, and does not repeat it.
func refuseCredential(spelled string) error {
	if IsPath(spelled) || !address.HasCredential(spelled) {
		return nil
	}

	clean := address.Clean(spelled)
	typed, err := parse(clean)
	if err != nil {
		return err
	}
	return credentialError(clean, typed.Source)
}

func credentialError(clean string, source Source) error {
	return fault.New(fault.CredentialInAddress, "the address of %s holds a password or token, which shelf never writes into a project", clean).
		WithHint("leave it out of the address, and %s", source.CredentialAdvice())
}

// CredentialAdvice says how to supply a credential for s, other than in its address.
func (s Source) CredentialAdvice() string {
	switch {
	case s.Kind == URL:
		return "put the whole address, with the credential, in the environment variable " + CredentialsVariable
	case s.Kind == Git && strings.HasPrefix(s.Location, "http"):
		return "give it as the password to git's credential helper, so that this works: git ls-remote " + text.ShellWord(s.Location)
	case s.Kind == Git:
		return "set up an ssh key, so that this works: git ls-remote " + text.ShellWord(s.Location)
	}
	return "log in with: shelf login " + text.ShellWord(s.Host())
}
