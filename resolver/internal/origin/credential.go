package origin

import (
	"github.com/shelf-skills/shelf/internal/base/address"
	"github.com/shelf-skills/shelf/internal/base/fault"
)

// CredentialsVariable lists whole addresses of archives and sites, credentials included.
const CredentialsVariable = "SHELF_URL_CREDENTIALS"

// RefuseCredential fails if spelled holds a credential, and does not repeat it.
func RefuseCredential(spelled string) error {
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
	if advice := s.Traits().CredentialAdvice; advice != nil {
		return advice(s)
	}
	return "use an address that needs none"
}
