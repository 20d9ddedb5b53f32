package fsx

import (
	"path"
	"slices"
	"strings"
)

// CredentialName reports whether the file or folder at a slash-separated path
// is known by its name to hold passwords, tokens or keys.
func CredentialName(name string, folder bool) bool {
	parent, base := lastTwo(name)
	if folder {
		return slices.Contains([]string{".ssh", ".gnupg", ".secrets", ".password-store", ".env"}, base)
	}
	if isTemplate(base) {
		return false
	}

	// An editor's or a person's spare copy holds the same.
	for _, suffix := range []string{"~", ".bak", ".old", ".orig", ".backup", ".save", ".swp"} {
		base = strings.TrimSuffix(base, suffix)
	}
	return credentialFile(base) || credentialOfTool(parent, base)
}

func credentialFile(base string) bool {
	switch base {
	case ".envrc", ".envrc.local", ".dev.vars", ".secrets",
		".npmrc", ".pypirc", ".netrc", "_netrc", ".git-credentials", ".dockercfg", ".htpasswd", ".authinfo",
		".pgpass", "pgpass.conf", ".my.cnf", ".mylogin.cnf", ".s3cfg", ".boto", "rclone.conf", ".databrickscfg",
		".vault-token", ".vault_pass", ".terraformrc", "credentials.tfrc.json", "kubeconfig",
		"credentials", ".credentials", ".credentials.json", "credentials.json", "credentials.toml", "credentials.yaml", "credentials.yml", "credentials.csv",
		"secrets.json", "secrets.toml", "secrets.yaml", "secrets.yml",
		"token.json", "token.pickle", "application_default_credentials.json":
		return true
	}

	extension := path.Ext(base)
	switch extension {
	case ".env", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".keytab", ".kdbx", ".kubeconfig", ".tfstate":
		return true
	case ".json":
		googleKey := hasPrefix(base, "client_secret", "service-account", "service_account", "serviceaccountkey")
		if googleKey || strings.Contains(base, "firebase-adminsdk") {
			return true
		}
	}

	sshKey := extension == "" && hasPrefix(base, "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
	return sshKey || hasPrefix(base, ".env.", ".env-", ".env_", ".dev.vars.")
}

func credentialOfTool(parent, base string) bool {
	switch parent + "/" + base {
	case ".aws/config", ".docker/config.json", ".kube/config", "gh/hosts.yml", ".kaggle/kaggle.json",
		"gcloud/credentials.db", "gcloud/access_tokens.db", ".azure/accesstokens.json", ".azure/msal_token_cache.json",
		".huggingface/token", "huggingface/token", ".composer/auth.json", "containers/auth.json":
		return true
	}
	return false
}

// isTemplate reports whether a name is like .env.example, which shows what to fill in.
func isTemplate(base string) bool {
	words := strings.FieldsFunc(base, func(r rune) bool { return r == '.' || r == '-' || r == '_' })
	return slices.ContainsFunc(words, func(word string) bool {
		switch word {
		case "example", "examples", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema", "md", "j2":
			return true
		}
		return false
	})
}

// PrivateName reports whether a slash-separated path is where an agent or shelf
// keeps one person's or one project's settings, logins, memories or conversations.
func PrivateName(name string) bool {
	parent, base := lastTwo(name)
	switch base {
	case "claude.local.md", "agents.local.md", "agents.override.md", "gemini.local.md", "qwen.local.md",
		".claude.json", ".claude.json.backup", ".specstory", ".shelf-server", ".agent-notes",
		".aider.chat.history.md", ".aider.input.history", ".aider.llm.history", ".aider.conf.yml":
		return true
	}

	switch parent {
	case ".agents", ".claude", ".codex", ".gemini", ".opencode", ".cursor", ".copilot", ".windsurf", ".codeium",
		".cline", ".amp", ".goose", ".kiro", ".roo", ".qwen", ".trae", ".junie":
		return privateToAgent(base)
	}

	kiroServers := strings.HasSuffix("/"+strings.ToLower(name), "/.kiro/settings/mcp.json")
	return kiroServers || (parent == "copilot" && base == "settings.local.json")
}

// privateToAgent tells the private part of an agent's folder from its commands, rules and skills.
func privateToAgent(base string) bool {
	switch base {
	case "auth.json", "oauth_creds.json", "google_accounts.json", "mcp-oauth-tokens.json",
		"mcp", "mcp.json", "mcp_config.json", "mcp-config.json",
		"memory", "memories", "agent-memory", "agent-memory-local", "notes", "plans", "todos",
		"projects", "sessions", "archived_sessions", "session-state", "session-env", "chats", "history", "history.jsonl",
		"file-history", "shell-snapshots", "worktrees", "log", "logs", "debug", "tmp", ".skill-lock.json":
		return true
	}
	return strings.Contains(base, ".local.")
}

func lastTwo(name string) (parent, base string) {
	folder, base := path.Split(strings.ToLower(name))
	return path.Base(folder), base
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// InPrivatePath reports whether a file, or a folder above it, has a name that
// [CredentialName] or [PrivateName] knows.
func InPrivatePath(name string) bool {
	for folder := false; name != "." && name != "/"; name, folder = path.Dir(name), true {
		if CredentialName(name, folder) || PrivateName(name) {
			return true
		}
	}
	return false
}
