package skill

import (
	"bytes"
	"cmp"
	"path"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/fsx"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// A privacy says which kinds of private file are left out of a folder.
type privacy struct {
	credentials bool
	agentFiles  bool
	gitIgnored  bool
	whole       string // if set, why everything in the folder is private
}

// without stops leaving out the kind of file that reason names.
func (p privacy) without(reason string) privacy {
	switch reason {
	case ReasonCredentials:
		p.credentials = false
	case ReasonPrivate:
		p.agentFiles = false
	}

	p.gitIgnored, p.whole = false, ""
	return p
}

// privateReason returns why an entry is private, or "". name is its path in the skill,
// and target is what it leads to, if it is a link.
func (c *collector) privateReason(name string, entry, target *node, rules privacy) (string, error) {
	if strings.EqualFold(name, FileName) {
		return "", nil
	}

	reason := cmp.Or(privateByName(name, target, rules), rules.whole)
	if reason != "" {
		return reason, nil
	}

	// A link's target must pass the rules too, except for the folders that hold the skill
	// itself.
	if entry != target {
		for at := target.Path; at != "." && !strings.HasPrefix(c.folder.Path+"/", at+"/"); at = path.Dir(at) {
			if reason := privateByName(at, c.tree.resolve(at), rules); reason != "" {
				return reason, nil
			}
		}
	}

	if !rules.gitIgnored || !target.hasFiles() {
		return "", nil
	}

	ignored, err := c.tree.checkout.ignores(entry.Path)
	if err == nil && !ignored && entry != target {
		ignored, err = c.tree.checkout.ignores(target.Path)
	}
	if !ignored {
		return "", err
	}
	return ReasonGitIgnored, nil
}

func privateByName(name string, found *node, rules privacy) string {
	switch {
	case rules.credentials && fsx.CredentialName(name, found.children != nil) && !holdsNoKey(name, found):
		return ReasonCredentials
	case rules.agentFiles && fsx.PrivateName(name):
		return ReasonPrivate
	}
	return ""
}

// holdsNoKey recognizes the other uses of .pem and .key: certificates, public
// keys and Keynote's slides.
func holdsNoKey(name string, file *node) bool {
	extension := strings.ToLower(path.Ext(name))
	if (extension != ".pem" && extension != ".key") || file.Read == nil || file.Size > MaxSize {
		return false
	}

	data, err := file.Read()
	if err != nil {
		return false
	}
	if bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return true
	}

	content := text.Decode(data)
	public := strings.Contains(content, "-----BEGIN CERTIFICATE") || strings.Contains(content, " PUBLIC KEY")
	return public && !strings.Contains(content, "PRIVATE KEY")
}
