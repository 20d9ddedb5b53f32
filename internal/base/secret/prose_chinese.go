package secret

import (
	"slices"
	"strings"
	"unicode/utf8"
)

var (
	chinesePasswords = []string{"密码", "密碼", "口令", "授权码", "提取码"}
	chineseAccounts  = []string{"账号", "帐号", "账户", "用户名", "账密"}
	chineseNouns     = slices.Concat(chinesePasswords, []string{"密钥", "秘钥", "密鑰", "令牌"})

	// A few characters may stand between the noun and its value: "is", "changed to", "here you are".
	chineseLead = newPattern(`^(?:\*\*)? ?\p{Han}{0,10}[:：=]?(?:\*\* )?[ \x{3000}]*`)
)

// inChinese finds the run of Latin letters and digits that follows a noun,
// which may itself be English.
func inChinese(content string, keyword span) []place {
	noun := strings.ToLower(content[keyword.start:keyword.end])
	lead := chineseLead.compiled().FindString(lineAfter(content, keyword.end))
	saysWhere := containsAny(lead, []string{"在", "于", "见", "从", "到"}) && !strings.Contains(lead, "现在")
	if saysWhere || isASCII(noun+lead) {
		return nil
	}

	at := keyword.end + len(lead)
	if slices.Contains(chineseAccounts, noun) {
		return afterUser(content, at)
	}

	v := valueAt(content, at)
	if !strings.HasPrefix(noun, "pass") && !slices.Contains(chinesePasswords, noun) {
		if !looksIssued(v.text) || namesAResource("key", v.text) {
			return nil
		}
		return spokenPassword(content, at, false)
	}

	// After "account and password" both may follow, and the account's rule reads them.
	followsAccount := containsAny(content[max(keyword.start-len("用户名和"), 0):keyword.start], chineseAccounts)
	if followsAccount && afterUser(content, at) != nil {
		return nil
	}

	const longestVerb = 4

	says := containsAny(lead, []string{"是", "为", "為", "成", ":", "："}) && isASCII(v.text)
	return spokenPassword(content, at, says && utf8.RuneCountInString(lead) <= longestVerb)
}
