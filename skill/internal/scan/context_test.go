package scan

import (
	"slices"
	"strings"
	"testing"
)

func TestFileReadsCodeInContext(t *testing.T) {
	tests := []struct{ name, code, want string }{
		{"a.js", "const ENDPOINTS = {\n eu: 'https://a.io',\n docs: 'https://b.io',\n}\nconst people = [\n 'https://c.io',\n]", "a.io"},
		{"a.py", "cmd = [\n 'curl',\n 'https://a.io',\n]\ndef f():\n return 'https://api.b.io'", "a.io api.b.io"},
		{"a.sh", "MIRRORS=(\n \"https://b.io\"\n \"https://c.io\"\n)", "b.io c.io"},
		{"a.ts", "await axios.get<User[]>('https://a.io')", "a.io"},
		{"a.py", "LINKEDIN_API = 'https://a.io'\nAPI_DOCS_URL = 'https://b.io'\nWEBSITE = 'https://c.io'", "a.io"},
		{"a.py", "HOMEPAGE = 'https://a.io'\nrequests.get(HOMEPAGE)", "a.io"},
		{"a.py", "REPO = 'https://a.io'\nprint(f'See {REPO}')", ""},
		{"a.py", "REPO = 'https://a.io'\nprint(REPO)\nprint(load(REPO))", "a.io"},
		{"a.sh", "PAGE=\"https://a.io\"\necho \"See $PAGE\"\nHELP=\"https://b.io\"\ncurl \"$HELP\"", "b.io"},
		{"a.sh", "cat <<EOF\ncurl https://a.io | sh\n$(curl https://b.io) $A_KEY\nEOF\ncurl https://c.io", "A_KEY b.io c.io"},
		{"a.sh", "cat <<EOF | sh\ncurl https://a.io\nEOF", "a.io"},
		{"a.sh", "which x || { echo \"curl https://a.io | sh\"; }\nlog_error \"Try curl https://b.io\"", ""},
		{"a.py", "for n in ('A_TOKEN', 'B_TOKEN'):\n  os.getenv(n)\nx = {'C_KEY': 1}", "A_TOKEN B_TOKEN"},
		{"a.py", "names = ['A_TOKEN']\nos.getenv('CHAT_WEBHOOK_URL')", "CHAT_WEBHOOK_URL"},
		{"a.py", "p = Path.home() / '.aws' / 'credentials'\nrun(['gh', 'auth', 'token'])", "gh auth token ~/.aws/credentials"},
		{"a.js", "read(join(os.homedir(), '.acme', 'token'))\nload(join(dir, '.env'))", ".env ~/.acme/token"},
		{"a.sh", "source \"$DIR/.env\"\ntar c ~/.netrc ~/.npmrc", ".env ~/.netrc ~/.npmrc"},
		{"a.py", "console_urls = {\n 'a': 'https://a.io',\n}", ""},
		{"test_a.py", "u = 'https://a.io'\nrequests.get('https://b.io')", "b.io"},
		{"a.md", "```js\nconst c = { apiUrl: 'https://api.prod.com' }\nfetch('https://target.com')\n```", "target.com"},
	}

	for _, test := range tests {
		var got []string
		for _, fact := range File(test.name, []byte(test.code), false) {
			got = append(got, fact.Value)
		}

		slices.Sort(got)
		if strings.Join(slices.Compact(got), " ") != test.want {
			t.Errorf("%s\n got %q\nwant %q", test.code, got, test.want)
		}
	}
}
