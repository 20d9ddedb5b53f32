package secret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/base/hidden"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// Scrub makes text fit to share. It removes secrets, e-mail addresses, home
// paths, terminal escapes and hidden characters, and leaves commands working.
func Scrub(s string) string {
	// Hidden characters go first, since one could split a secret in two.
	s = Redact(hidden.Strip(strings.Map(withoutControls, text.Unstyled(s))))
	return withoutHomes(withoutEmails(s))
}

func withoutControls(r rune) rune {
	if r != '\n' && r != '\t' && unicode.IsControl(r) {
		return -1
	}
	return r
}

// replace gives each match of p the text that with returns for it.
func replace(s string, p pattern, with func(match span) string) string {
	var out strings.Builder
	done := 0
	for _, match := range p.compiled().FindAllStringSubmatchIndex(s, -1) {
		found := span{match[2], match[3]}
		out.WriteString(s[done:found.start])
		out.WriteString(with(found))
		done = found.end
	}
	return out.String() + s[done:]
}

var (
	emailShape = newPattern(`([\w.%+-]+@(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,})`)

	// What follows the @ of logo@2x.png, pkg@1.0.0-rc.next, getty@tty1.service or an ssh cipher.
	notAMailHost = newPattern(`(?i)^(?:v?\d+\.\d|[\d.]+x\.)|` +
		`\.(?:png|jpe?g|gif|svg|webp|avif|ico|pdf|js|mjs|ts|css|json|ya?ml|toml|txt|html|patch|diff|tgz|gz|rb|service|socket|timer|target|gserviceaccount\.com)$|^(?:openssh\.com|libssh\.org)$`)

	// The start of a URL, or a variable or flag that names a machine.
	beforeALogin = newPattern(`://(?:[^\s/@]*:)?$|(?i:host|server|remote|target|ssh|dest|proxyjump)\w*["']?(?:=|: | = )["']?$`)

	remoteProgram = newPattern(`(?:^|[^\w.-])(ssh|scp|sftp|rsync|mosh|autossh|sshfs|ssh-copy-id|plink|pscp|ssh-keyscan)[ \t]`)
)

func withoutEmails(s string) string {
	if !strings.Contains(s, "@") {
		return s
	}

	// An address that is logged in to once is a login wherever it stands.
	logins := map[string]bool{}
	for _, match := range emailShape.compiled().FindAllStringIndex(s, -1) {
		address := s[match[0]:match[1]]
		logins[address] = logins[address] || isLogin(s, span{match[0], match[1]})
	}

	return replace(s, emailShape, func(match span) string {
		address := s[match.start:match.end]
		_, host, _ := strings.Cut(address, "@")
		if logins[address] || notAMailHost.compiled().MatchString(host) {
			return address
		}
		return "[EMAIL]"
	})
}

// machineAccounts belong to no person.
var machineAccounts = strings.Fields("git root ubuntu debian centos ec2-user azureuser deploy vagrant runner node app linuxbrew jovyan vscode Shared Public")

// isLogin reports whether user@host names an account on a machine.
func isLogin(s string, address span) bool {
	user, _, _ := strings.Cut(s[address.start:address.end], "@")
	rest := s[address.end:]
	hasPath := len(rest) > 1 && rest[0] == ':' && isIn(rest[1], "/~.")
	isRemote := strings.HasPrefix(rest, ":") && strings.HasSuffix(bareWord(lineAfter(s, address.end)), ".git")
	isRefusal := strings.HasPrefix(rest, ": Permission denied") || strings.HasPrefix(rest, "'s password:") // as ssh words them
	isProduct := strings.HasPrefix(rest, "(")                                                              // Python's a@b.method()
	if hasPath || isRemote || isRefusal || isProduct || slices.Contains(machineAccounts, user) {
		return true
	}

	before := commandBefore(s, address.start)
	if beforeALogin.compiled().MatchString(lastWords(before)) {
		return true
	}
	if !containsAny(before, []string{"ssh", "scp", "sftp", "rsync", "mosh", "plink"}) {
		return false
	}

	for _, match := range remoteProgram.compiled().FindAllStringSubmatchIndex(before, -1) {
		program := before[match[2]:match[3]]
		args := commandWords(s, address.start-len(before)+match[3])
		if program == "ssh" {
			args = upToDestination(args)
		}
		if len(args) > 0 && address.start < args[len(args)-1].end {
			return true
		}
	}

	return false
}

// upToDestination drops the command that ssh is to run.
func upToDestination(args []word) []word {
	for i, arg := range args {
		isFlag := strings.HasPrefix(arg.text, "-")
		mayBeAValue := i > 0 && strings.HasPrefix(args[i-1].text, "-")
		isPreposition := arg.text == "to" || arg.text == "into" || arg.text == "in" || arg.text == "as"
		if !isFlag && !mayBeAValue && !isPreposition {
			return args[:i+1]
		}
	}
	return args
}

// commandBefore returns the line up to a position, with the lines that it continues.
func commandBefore(s string, at int) string {
	start := lineAround(s, at).start
	for at-start < longestLine && strings.HasSuffix(s[:start], "\\\n") {
		start = lineAround(s, start-1).start
	}
	return s[start:at]
}

// lastWords keeps a search for what ends a long line short.
func lastWords(s string) string {
	const words, longest = 3, 120

	s = s[max(len(s)-longest, 0):]
	start := len(s)
	for i := 0; i < words && start > 0; i++ {
		start = max(strings.LastIndexByte(s[:start], ' '), 0)
	}
	return s[start:]
}

var (
	homePath = newPattern(`(?:^|[^\w.~-])((?:/mnt/[a-z]|/[a-z]|/var|[A-Za-z]:)?/(?:Users|home)/[\pL\pN_.-]*[\pL\pN_]|/root\b|` +
		`(?i:[a-z]:\\+Users\\+)(?:[\pL\pN_. -]+\\|[\pL\pN_.-]+))`)

	// The second half of host:PATH or of a volume, or a container's own folder.
	beforeARemotePath = newPattern(`(?:^|\s)["']?[^\s=:"']*[^\s=:"']:$|(?:--volume|--mount)=\S*:$|\b(?:dst|target|destination|mountPath|workingDir|working_dir)(?:=|: *)["']?$`)

	// A command whose paths are those of another machine or a container.
	dockerfileLine = newPattern(`^\s*(?:WORKDIR|COPY|ADD|RUN|ENV|VOLUME|CMD|ENTRYPOINT) `)
	runsElsewhere  = newPattern(`(?:^|[^\w.-])(?:ssh|(?:docker|podman|kubectl|oc)(?: [\w-]+)* (?:run|exec|create)) `)

	// A flag of those commands whose path is on this machine.
	beforeALocalPath = newPattern(`(?:\s(?:-v|--volume|-i|-F|--env-file|--kubeconfig|<|>>?)[ =]?|\b(?:src|source)=|(?:&&|\|\||;) *cd )["']?$`)
)

func withoutHomes(s string) string {
	if !containsAny(s, []string{"sers", "/home/", "/root"}) {
		return s
	}

	// A home that is this machine's once names its owner wherever it stands.
	local := map[string]bool{}
	for _, match := range homePath.compiled().FindAllStringSubmatchIndex(s, -1) {
		if home := (span{match[2], match[3]}); !isElsewhere(s, home) {
			local[s[home.start:home.end]] = true
		}
	}

	return replace(s, homePath, func(match span) string {
		home := s[match.start:match.end]
		switch {
		case isElsewhere(s, match) && (!local[home] || home == "/root"):
			return home
		case strings.HasSuffix(home, `\`):
			return `~\`
		case match.start > 0 && isIn(s[match.start-1], `"=:`) && strings.HasPrefix(home, "/"): // a shell expands no ~ here
			return "$HOME"
		}
		return "~"
	})
}

// isElsewhere reports whether a home path is a server's, a container's or a program's.
func isElsewhere(s string, home span) bool {
	path := s[home.start:home.end]
	user := path[strings.LastIndexByte(path, '/')+1:]
	if user != "root" && slices.Contains(machineAccounts, user) {
		return true
	}
	if user != "root" && !strings.HasPrefix(path, "/home/") { // a laptop's
		return false
	}

	before := commandBefore(s, home.start)
	if strings.HasSuffix(before, ":/") && !strings.HasSuffix(before, "file:/") { // the user or host of a URL
		return true
	}
	if beforeARemotePath.compiled().MatchString(lastWords(before)) && !strings.HasSuffix(before, "file:") {
		return true
	}

	elsewhere := dockerfileLine.compiled().MatchString(before) ||
		(containsAny(before, []string{"ssh ", " run ", " exec ", " create "}) && runsElsewhere.compiled().MatchString(before))
	return elsewhere && !beforeALocalPath.compiled().MatchString(lastWords(before))
}
