package secret

import (
	"slices"
	"strings"
)

var unspacedWord = newPattern(`[\w/.~$<{-][\w!#%+/=.@:-]{7,}`)

// nearNoun finds a word that can only be a credential, soon after a mention of
// one, however the sentence is worded.
func nearNoun(content string, keyword span) []place {
	const near = 80

	name := nameAround(content, keyword)
	isPartOfAName := name.start < keyword.start || strings.TrimRight(content[keyword.end:name.end], "s.") != ""
	isPublic := strings.EqualFold(content[max(keyword.start-len("public "), 0):keyword.start], "public ")
	if isPartOfAName || isPublic {
		return nil
	}

	noun := strings.ToLower(content[keyword.start:keyword.end])
	rest := content[keyword.end:min(keyword.end+near, len(content))]
	for _, match := range unspacedWord.compiled().FindAllStringIndex(rest, -1) {
		between := rest[:match[0]]
		if strings.ContainsAny(between, `"{}=`) { // what follows belongs to another field
			break
		}

		v := valueAt(content, keyword.end+match[0])
		if !isLiteral(v.text) || strings.ContainsAny(v.text, ":/") {
			continue
		}

		sentence := strings.TrimSuffix(between, ":\n")
		inSameSentence := !strings.ContainsAny(sentence, "\n|(。") && !strings.Contains(sentence, ". ")
		if looksRandom(v.text) || (noun != "key" && inSameSentence && isWordWithDigits(v.text)) {
			return []place{{v.span, token}}
		}
	}

	return nil
}

var (
	wordWithDigits = newPattern(`^[A-Za-z][\w!#%+@]*\d[\w!#%+@]*\??$`)
	hexNumber      = newPattern(`^[0-9a-f]+\??$`)
)

// isWordWithDigits reports a word such as Winter24!, which is no name in code, term or hash.
func isWordWithDigits(s string) bool {
	isSnakeCase := strings.Contains(s, "_") && !strings.ContainsAny(s, "!#%+@")
	isOtherwiseKnown := isSnakeCase || isTerm(s) || hexNumber.compiled().MatchString(s)
	return wordWithDigits.compiled().MatchString(s) && !isOtherwiseKnown
}

// inColumn finds the cells of a Markdown table under a heading such as Password.
func inColumn(content string, keyword span) []place {
	const mostRows = 100

	line := lineAround(content, keyword.start)
	column := strings.Count(content[line.start:keyword.start], "|")
	if column == 0 || !strings.HasPrefix(strings.TrimLeft(content[line.end:min(line.end+8, len(content))], "\n|: "), "--") {
		return nil
	}

	heading := strings.TrimSpace(strings.Split(content[line.start:line.end], "|")[column])
	if nameKind(heading) != password && !slices.Contains(chinesePasswords, heading) {
		return nil
	}

	var places []place
	for range mostRows {
		if line.end == len(content) {
			break
		}

		line = lineAround(content, line.end+1)
		cells := strings.SplitAfter(content[line.start:line.end], "|")
		if len(cells) <= column {
			break
		}

		at := line.start + len(strings.Join(cells[:column], ""))
		places = append(places, spokenPassword(content, skip(content, at, " "), false)...)
	}

	return places
}
