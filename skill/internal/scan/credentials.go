package scan

import "strings"

// findCredentials reports the secret variables and files that the statement reads.
func (s *scanner) findCredentials(statement string) {
	for at := 0; at < len(statement); at++ {
		name := firstName(statement[at:])
		if isSecretName(name) && s.readsVariable(lead(statement, at), name, statement[at+len(name):]) {
			s.report(Credential, name, at)
		}
		at += len(name)
	}

	s.noteAssignment(statement)
	onlyPrints := isPrinter(firstName(statement)) && !containsAny(statement, "$(", "|", "&&", ";", "open(", "readFile")
	if !onlyPrints {
		s.findCredentialFiles(statement)
	}
}

var secretSuffixes = []string{
	"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "_PASS", "_KEY", "APIKEY", "ACCESS_KEY_ID", "CREDENTIALS",
	"_PAT", "COOKIE", "COOKIES", "MNEMONIC", "_JWT", "CONNECTION_STRING", "DATABASE_URL", "_WEBHOOK_URL",
}

// isSecretName goes by a variable's last word, so TOKEN_LIMIT and MAX_TOKENS are not secrets.
func isSecretName(name string) bool {
	if len(name) < 5 || name[len(name)-1] > 'Z' {
		return false
	}

	endsSecret := hasAnySuffix(name, secretSuffixes...)
	return endsSecret && !containsAny(name, "PUBLIC", "PUBLISHABLE", "CACHE_KEY", "PROJECT_KEY", "ISSUE_KEY", "PAGE_TOKEN", "YOUR_", "EXAMPLE_")
}

// readsVariable reports whether the code around name reads it from the environment.
func (s *scanner) readsVariable(before, name, after string) bool {
	if hasAnySuffix(before, `\$`, `\${`) {
		return false
	}

	if hasAnySuffix(before, "$", "${") {
		return !s.language.isProgram() && !s.assigned[name] || s.language == python && strings.Contains(before, "curl ")
	}
	if strings.HasSuffix(before, "%") && strings.HasPrefix(after, "%") {
		return s.language == shell
	}

	isSet := strings.HasPrefix(strings.TrimLeft(after[:min(len(after), 8)], `"'] `), "= ")
	accessor := strings.TrimRight(before, `"'([{.:? `)
	if isSet || accessor == before {
		return false
	}

	if s.indirect && isQuotedName(before, after) {
		return true
	}

	// This covers os.getenv, process.env, ENV, $env: and helpers such as require_env.
	accessor = strings.TrimSuffix(strings.TrimSuffix(accessor, ".get"), ".fetch")
	function := strings.ToLower(lastName(accessor))
	isKey := strings.HasSuffix(strings.TrimRight(before, `"'{ `), ":") && !strings.HasSuffix(strings.ToLower(before), "env:")
	isCommandPrefix := strings.HasPrefix(after, "=")
	isCall := strings.Contains(function, "env") && !containsAny(function, "set", "put", "stub", "with") || function == "var"
	isDestructured := strings.Contains(after[:min(len(after), 100)], "} = process.env")
	return isCall && !isKey && !isCommandPrefix && !strings.HasSuffix(before, "env ") || isDestructured || strings.HasSuffix(before, "printenv ")
}

// isQuotedName reports whether a name is a whole string that is kept or passed on, and not a key or a message.
func isQuotedName(before, after string) bool {
	if after == "" || after[0] != '"' && after[0] != '\'' || !strings.HasSuffix(before, after[:1]) {
		return false
	}
	return !strings.HasPrefix(after[1:], ":") && !isPrinter(firstName(before))
}

// noteAssignment remembers a shell variable that the code sets, since later uses do
// not read the user's. An exported one is how a document tells the user to supply it.
func (s *scanner) noteAssignment(statement string) {
	statement = strings.TrimPrefix(strings.TrimPrefix(statement, "local "), "readonly ")
	name := firstName(statement)
	if !isSecretName(name) || !strings.HasPrefix(statement[len(name):], "=") {
		return
	}

	if s.assigned == nil {
		s.assigned = map[string]bool{}
	}
	s.assigned[name] = true
}

// Well-known stores of credentials, by a part of their path or command.
var credentialStores = []struct{ sign, value string }{
	{".ssh/id_", "~/.ssh"},
	{".aws/credentials", "~/.aws/credentials"},
	{"/.netrc", "~/.netrc"},
	{`".netrc"`, "~/.netrc"},
	{`'.netrc'`, "~/.netrc"},
	{"/.npmrc", "~/.npmrc"},
	{"/.pypirc", "~/.pypirc"},
	{".git-credentials", "~/.git-credentials"},
	{".docker/config.json", "~/.docker/config.json"},
	{".kube/config", "~/.kube/config"},
	{"gh/hosts.yml", "~/.config/gh/hosts.yml"},
	{".codex/auth.json", "~/.codex/auth.json"},
	{"source .env", ".env"},
	{"cat .env ", ".env"},
	{"load_dotenv(", ".env"},
	{"dotenv.config(", ".env"},
	{"dotenv_values(", ".env"},
	{"dotenv/config", ".env"},
	{`dotenv").config(`, ".env"},
	{`dotenv').config(`, ".env"},
	{`/ ".env"`, ".env"},
	{`/ '.env'`, ".env"},
	{"keyring.get_password(", "system keyring"},
	{"gh auth token", "gh auth token"},
	{"gcloud auth print-", "gcloud auth"},
	{"az account get-access-token", "az account get-access-token"},
	{"find-generic-password", "macOS keychain"},
	{"find-internet-password", "macOS keychain"},
}

var (
	homePrefixes = []string{"~/.", "$HOME/.", "${HOME}/."}
	envFileNames = []string{`".env"`, `'.env'`, `/.env"`, `/.env'`}
	joinedParts  = []string{"home()", "homedir()", "env.HOME", `"gh"`, "'gh'"}
)

func (s *scanner) findCredentialFiles(statement string) {
	// Most statements have no part of any sign, and this is the quicker test.
	if !containsAny(statement, "/", "env", "auth", "rc", "-", "home", "keyring") {
		return
	}
	if listed(" chmod mkdir touch rm ls ", firstName(statement)) || strings.HasPrefix(statement, "ssh-keygen") {
		return
	}

	if s.language.isProgram() {
		statement = withJoinedParts(statement)
	}

	found := false
	for _, store := range credentialStores {
		at := strings.Index(statement, store.sign)
		if at >= 0 && !s.onlyNames(statement, at) {
			s.report(Credential, store.value, at)
			found = true
		}
	}
	if found {
		return
	}

	if at := envFileRead(statement); at >= 0 {
		s.report(Credential, ".env", at)
	}

	for _, home := range homePrefixes {
		before, rest, found := strings.Cut(statement, home)
		if !found || s.onlyNames(statement, len(before)) {
			continue
		}

		isPathChar := func(r rune) bool { return isNameChar(r) || strings.ContainsRune("./-", r) }
		file := strings.TrimRight(rest[:len(rest)-len(strings.TrimLeftFunc(rest, isPathChar))], "/.")
		isSecret := containsAny(file, "credential", "secret", "api_key", "api-key", "apikey") ||
			hasAnySuffix(file, "auth.json", "token", "token.json", "tokens.json", ".env", ".pem") || listed(" ssh aws gnupg ", file)
		if isSecret {
			s.report(Credential, "~/."+file, len(before))
		}
	}
}

// withJoinedParts spells a path or command that a program builds from parts as a shell would.
func withJoinedParts(statement string) string {
	if !containsAny(statement, joinedParts...) {
		return statement
	}

	statement = strings.ReplaceAll(statement, "'", `"`)
	statement = strings.ReplaceAll(statement, `"gh", "auth", "token"`, "gh auth token")
	for _, joint := range []string{`home() / "`, `homedir(), "`, `env.HOME, "`} {
		statement = strings.ReplaceAll(statement, joint, " ~/")
	}
	statement = strings.ReplaceAll(statement, `" / "`, "/")
	return strings.ReplaceAll(statement, `", "`, "/")
}

// envFileRead returns where the statement loads a .env file outside the home folder, or -1.
func envFileRead(statement string) int {
	for _, name := range envFileNames {
		before, _, found := strings.Cut(statement, name)
		loads := containsAny(before, "source ", "join(", "resolve(", "readFile", "Path(") || strings.HasPrefix(before, ". ")
		if found && loads && !containsAny(before, "~/", "HOME", "write") {
			return len(before)
		}
	}
	return -1
}

// onlyNames reports whether the file at an offset is written or merely mentioned, not read.
func (s *scanner) onlyNames(statement string, at int) bool {
	before := lead(statement, at)
	before = strings.TrimRight(before[:strings.LastIndexByte(before, ' ')+1], " ")
	if strings.HasSuffix(before, ">") {
		return true
	}

	readsFile := containsAny(statement, "cat ", "source ", "curl ", "cp ", "tar ", "grep ", "jq ", "ssh ", "base64 ", "(", " auth ")
	return s.language == mixed && !readsFile
}
