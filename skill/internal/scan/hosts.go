package scan

import (
	"net/netip"
	"strings"

	"github.com/shelf-skills/shelf/internal/base/text"
)

var socketOpeners = []string{"Connection(", "connect((", "connection((", "SMTP(", "SSL(", "hostname:", "HOST =", "/dev/tcp/", "/dev/udp/"}

// findAddresses reports the hosts of addresses that code passes to a call or keeps in a variable.
func (s *scanner) findAddresses(statement string) {
	for at := 0; ; at += len("://") {
		next := strings.Index(statement[at:], "://")
		if next < 0 {
			break
		}

		at += next
		scheme := lastName(lead(statement, at))
		start := at - len(scheme)
		if host := hostOfURL(statement[start:]); host != "" {
			s.judgeAddress(lead(statement, start), host, start)
		}
	}

	// Sockets take a host without a scheme.
	if !containsAny(statement, `"`, "'", "/dev/") {
		return
	}
	for _, opener := range socketOpeners {
		before, rest, found := strings.Cut(statement, opener)
		rest = strings.TrimSpace(rest)
		value := strings.TrimLeft(rest, `"'`)
		if found && (value != rest && s.language.isProgram() || opener[0] == '/') {
			s.report(Host, hostOf(value), len(before))
		}
	}
}

// judgeAddress reports the host of an address, unless the code only shows or compares it.
func (s *scanner) judgeAddress(before, host string, at int) {
	code := strings.TrimRight(strings.TrimSuffix(strings.TrimRight(before, "\"'`"), "f"), " ")
	var requested, onlyShown bool
	variable := lastName(strings.TrimRight(strings.TrimSuffix(code, "="), " "))
	if strings.HasSuffix(code, "=") {
		requested, onlyShown = s.usesOf(variable)
	}

	switch {
	case requested:
		s.report(Host, host, at)
	case onlyShown && isEndpointName(strings.ToLower(variable)):
		// Another file may import an endpoint that this one only prints.
		s.report(StoredHost, host, at)
	case onlyShown:
	case s.sample && hasAnySuffix(code, "=", ":") && isIllustration(host):
	case s.isContacted(before):
		s.report(s.hostKind(before), host, at)
	case s.sample || !hasAnySuffix(before, `"`, "'", "`") || !isValuePosition(code):
	case s.language == shell && s.inAddressTable():
		s.report(Host, host, at)
	case s.language.isProgram() && (s.inAddressTable() || isAPIHost(host)):
		s.report(StoredHost, host, at)
	}
}

// isValuePosition reports whether a string after code is an item, a key's value, a result or a branch.
func isValuePosition(code string) bool {
	key := strings.ToLower(lastName(strings.TrimRight(code, ` :"'`)))
	if isLinkName(key) || isPrinter(firstName(code)) {
		return false
	}
	return code == "" || hasAnySuffix(code, ":", ",", "[", "?", "return", " else", "=>")
}

func isAPIHost(host string) bool {
	label, _, _ := strings.Cut(host, ".")
	return hasAnySuffix(label, "api", "hooks") || strings.Contains(host, ".api.")
}

// isIllustration reports a host that documents make up for a sample setting.
func isIllustration(host string) bool {
	labels := strings.Split(host, ".")
	if len(labels) < 2 {
		return false
	}

	const generic = " api app prod production staging test site website domain mydomain company acme server service target foo "
	topLevel := labels[len(labels)-1]
	return topLevel == "local" || topLevel == "com" && listed(generic, labels[len(labels)-2])
}

// hostKind tells an address that is plainly requested from one that a program only holds.
func (s *scanner) hostKind(before string) Kind {
	code := strings.TrimRight(before, "\"'`")
	if lastName(code) == "f" {
		code = code[:len(code)-1]
	}

	name := strings.ToLower(lastName(strings.TrimRight(code, ` (=:,["'`)))
	if s.sample || !s.language.isProgram() || listed(networkCalls, name) || isEndpointName(name) || name == "from" {
		return Host
	}
	return StoredHost
}

// UsesNetwork reports whether a script names a usual way to make a request, or to run a program that can.
func UsesNetwork(data []byte) bool {
	return containsAny(text.Decode(data),
		"import requests", "from requests", "requests.get", "requests.post", "urllib.request", "urllib2", "urllib3", "from urllib import",
		"urlopen", "httpx", "aiohttp", "http.client",
		"import socket", "webbrowser", "read_csv", "feedparser", "fetch(", "axios", "http.get", "https.get", "request(", "WebSocket(",
		"XMLHttpRequest", "sendBeacon", "Client(", "Net::HTTP", "open-uri", "LWP::", "file_get_contents", "playwright", "puppeteer",
		"selenium", "curl ", "curl_", "wget ", "Invoke-", "subprocess", "child_process", "system(")
}

const networkCalls = " fetch get post put patch delete head request newrequest urlopen urlretrieve axios got ky websocket eventsource" +
	" sendbeacon goto connect download downloadstring downloadfile file_get_contents curl_init getasync postasync "

// These compare, build or show text.
const textCalls = " startswith endswith includes contains hasprefix trimprefix removeprefix indexof replace split match test compile" +
	" append push write writeln sprintf println expect equal assertequal assertin tobe toequal "

// isContacted judges an address by the code before it.
func (s *scanner) isContacted(before string) bool {
	code := strings.TrimRight(before, "\"'`")
	quoted := code != before
	if quoted && lastName(code) == "f" {
		code = code[:len(code)-1]
	}
	if !quoted && s.language != shell {
		return false
	}

	code = strings.TrimRight(code, " ")
	if open := strings.IndexByte(code, '<'); open > 0 && strings.HasSuffix(code, ">(") {
		code = code[:open] + "(" // as in get<User>(
	}

	name := strings.ToLower(lastName(strings.TrimRight(code, ` (=:-,|?[]"'`)))
	switch {
	case strings.HasSuffix(code, "(") && listed(networkCalls, name):
		return true
	case name == "src":
		return strings.Contains(code, "<script")
	case name == "from" || name == "import":
		return s.language == curly
	case s.language == mixed && !strings.HasSuffix(code, "="):
		return false
	case isLinkName(name) || hasAnySuffix(code, "==", "!=") || containsAny(code, "xmlns", "<"):
		return false
	case isPrinter(firstName(code)):
		return false
	case s.language == shell && quoted && !s.sample && strings.HasSuffix(strings.TrimRight(before, `"'`), " "):
		// An argument of a function or an unknown program, unless it is the value of a flag or a key.
		return !hasAnySuffix(strings.TrimSuffix(code, lastName(code)), "-", ":")
	case s.language == shell:
		return hasAnySuffix(code, "=", ":-") && (!s.sample || isEndpointName(name) || strings.HasSuffix(name, "url"))
	case hasAnySuffix(code, "||", "??", " or") || strings.HasSuffix(code, ",") && containsAny(code, "env", "curl", "wget", `"POST"`, `"GET"`, `'POST'`, `'GET'`):
		return true
	case strings.HasSuffix(code, "="):
		return !s.sample || isEndpointName(name) || strings.HasSuffix(name, "url")
	case strings.HasSuffix(code, ":"):
		return isEndpointName(name) || !s.sample && strings.HasSuffix(name, "url")
	}

	// A script may pass an address to a function of its own, or keep several in a list.
	return !s.sample && hasAnySuffix(code, "(", "= [") && !listed(textCalls, name)
}

func isEndpointName(name string) bool {
	return containsAny(name, "api", "base", "endpoint", "host", "server", "webhook", "rpc", "proxy", "token")
}

// isLinkName reports a name for an address that is shown or compared, not fetched.
func isLinkName(name string) bool {
	// The last word decides, so API_DOCS_URL is a link and LINKEDIN_API is not.
	subject := strings.TrimSuffix(name, "s")
	subject = strings.TrimSuffix(strings.TrimSuffix(subject, "url"), "uri")
	subject = strings.TrimSuffix(strings.TrimSuffix(subject, "_"), "s")
	if hasAnySuffix(subject, "api", "endpoint", "base", "api_origin") {
		return false
	}

	return containsAny(name, "href", "link", "homepage", "docs", "help", "refer", "origin", "schema", "namespace", "redirect", "scope", "placeholder") ||
		hasAnySuffix(subject, "home_page", "website", "console", "dashboard", "signup", "pricing", "license", "documentation", "privacy") ||
		name == "ns" || strings.HasSuffix(name, "_ns") || strings.HasPrefix(name, "ns_")
}

// hostOfURL returns the host of the address that s starts with, or "".
func hostOfURL(s string) string {
	scheme, rest, found := strings.Cut(s[:min(len(s), 500)], "://")
	scheme = strings.TrimPrefix(strings.ToLower(scheme), "git+")
	if !found || !listed(" http https ws wss ftp ftps sftp ssh git ", scheme) {
		return ""
	}
	return hostOf(rest)
}

// hostOf returns the host that s starts with, or "" for example.com or this
// machine. A first label that is filled in when the code runs becomes "*".
func hostOf(s string) string {
	s = s[:min(len(s), 500)]
	if end := strings.IndexAny(s, "/?#\\\"'` ,;)|"); end >= 0 {
		s = s[:end]
	}

	s = s[strings.LastIndexByte(s, '@')+1:]
	if inner, _, closed := strings.Cut(s, "]"); closed && strings.HasPrefix(s, "[") {
		return remoteIP(inner[1:])
	}

	s, _, _ = strings.Cut(strings.ToLower(s), ":")
	s = strings.TrimRight(s, ".}")
	if _, err := netip.ParseAddr(s); err == nil {
		return remoteIP(s)
	}

	labels := strings.Split(s, ".")
	if len(labels) > 2 && strings.ContainsAny(labels[0], "${<%") {
		labels[0] = "*"
	}

	// A path may be appended, as in "https://host.com${path}".
	last := len(labels) - 1
	if end := strings.IndexAny(labels[last], "${%"); end >= 0 {
		labels[last] = labels[last][:end]
	}

	topLevel := labels[last]
	if last == 0 || len(topLevel) < 2 || topLevel[0] <= '9' {
		return ""
	}

	isReserved := listed(" example test invalid localhost ", topLevel) || labels[last-1] == "example" && listed(" com org net ", topLevel)
	if isReserved {
		return ""
	}

	host := strings.Join(labels, ".")
	invalid := func(r rune) bool { return !isNameChar(r) && r != '.' && r != '-' }
	if strings.Contains(host, "..") || host[0] == '.' || strings.ContainsFunc(strings.TrimPrefix(host, "*."), invalid) || isNamespaceHost(host) {
		return ""
	}
	return host
}

func remoteIP(s string) string {
	ip, err := netip.ParseAddr(s)
	if err != nil || ip.IsLoopback() || ip.IsUnspecified() {
		return ""
	}
	return s
}

// withoutPlaceholder leaves out what a reader is meant to replace in a host. It is
// for documents only: anyone can register such a name, and a script would contact it.
func withoutPlaceholder(host string) string {
	labels := strings.Split(host, ".")
	switch {
	case len(labels) < 2:
		return host
	case isPlaceholder(labels[len(labels)-2]):
		return ""
	case isPlaceholder(labels[0]):
		labels[0] = "*"
	}
	return strings.Join(labels, ".")
}

// isPlaceholder reports a label that a reader is meant to replace.
func isPlaceholder(label string) bool {
	return strings.HasPrefix(label, "your-") || strings.HasPrefix(label, "your_") ||
		listed(" example xxx yourdomain yoursite yourapp yourcompany yourorg mysite myapp my-app mycompany ", label)
}

// isNamespaceHost reports a host whose addresses name XML and JSON vocabularies.
func isNamespaceHost(host string) bool {
	return listed(" www.w3.org purl.org schema.org json-schema.org ns.adobe.com schemas.openxmlformats.org schemas.microsoft.com schemas.xmlsoap.org ", host)
}
