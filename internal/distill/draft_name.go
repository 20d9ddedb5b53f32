package distill

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/shelf-skills/shelf/internal/evidence"
	"github.com/shelf-skills/shelf/internal/rank"
	"github.com/shelf-skills/shelf/skill"
)

const (
	maxNameLength = 64
	nameWords     = 4
)

// fillers say nothing about a topic. Uploading refuses a name with the last two.
const fillers = ` a about above after again all also am an and any are as at be been before being below both but by can could
 did do does doing don done for from get go going got had has have here how i if in into is isn it its just let like ll look looks m make
 may me might more most much my need needs new no not now of on once one only or other our out over please re really s same see seems should so some
 something still such sure t take tell than that the their them then there these they thing things think this those to too try up us use using
 ve very via want wants was way we were what when where whether which while who why will with without would you your following currently
 know said say trying achieve longer anything everything maybe first actually correctly properly
 claude anthropic `

// verbs start a request that can follow "How to".
const verbs = ` add address adjust analyse analyze audit build bump change check clean commit compare configure convert create debug delete
 ensure deploy design document draft explain export extract find fix format generate handle implement import improve install investigate
 make merge migrate move optimize plan port prepare publish refactor release remove rename replace resolve review rewrite run set ship show
 simplify split summarize support test translate update upgrade use validate verify write `

func among(list, word string) bool {
	return strings.Contains(list, " "+word+" ") || strings.Contains(list, " "+word+"\n")
}

var (
	// particulars belong to one occasion: addresses, dates, attachments, tags and hashes.
	particulars = lazyPattern(`https?://\S+|\(\d{4}-\d\d-\d\d[^)]*\)|\[(?:Image|REDACTED|Pasted)[^\]]*\]|</?\w[^<>]*>|\b[0-9a-f]*\d[0-9a-f]{6,}\b|[#*]+\d*`)
	// branches are slashed words that name no file.
	branches    = lazyPattern(`(?:^|\s)[\w-]+(?:/[\w-]+)+(?:\s|$)`)
	courtesy    = lazyPattern(`(?i),? (?:please|pls|for me|thanks)$|, (?:I|let|and|but|so|can) .*`)
	folders     = lazyPattern(`[@~]?[\w.-]*(?:/[\w.-]+)+/`)
	sentenceEnd = lazyPattern(`[.?!:;](?:\s|$)|[。？！：；\n]| - `)
)

// keywords returns the distinct words of s that carry its topic. Han text comes in runs.
func keywords(s string) []string {
	var words []string
	var spaced strings.Builder
	han := false
	for _, r := range strings.ToLower(s) {
		if unicode.Is(unicode.Han, r) != han {
			han = !han
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	for _, word := range strings.FieldsFunc(spaced.String(), notInWord) {
		if len(word) > 1 && strings.ContainsFunc(word, unicode.IsLetter) && !among(fillers, word) && !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}

func notInWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }

func hasHan(s string) bool {
	return strings.ContainsFunc(s, func(r rune) bool { return unicode.Is(unicode.Han, r) })
}

func isTask(phrase string) bool {
	verb, _, _ := strings.Cut(strings.ToLower(phrase), " ")
	return among(verbs, verb)
}

// gist picks the sentence that says what is wanted: an early one that starts
// with a verb, else the first with some substance.
func gist(request string) string {
	const looked = 6
	request = particulars().ReplaceAllString(clip(request, 2000), "")
	request = folders().ReplaceAllString(branches().ReplaceAllString(request, " "), "")
	sentences := sentenceEnd().Split(request, looked+1)
	var first string
	for _, sentence := range sentences[:min(looked, len(sentences))] {
		sentence = unstopped(withoutLeadIn(strings.Trim(strings.NewReplacer("`", "", `"`, "", "@", "", "()", "").Replace(oneLine(sentence)), " -/$")))
		if short := courtesy().ReplaceAllString(sentence, ""); len(keywords(short)) >= 2 {
			sentence = short
		}
		if len(keywords(sentence)) < 2 && !hasHan(sentence) {
			continue
		}
		if isTask(sentence) {
			return sentence
		}
		first = cmp.Or(first, sentence)
	}
	return first
}

// request is the first thing asked for that says what it is about.
func request(ev *evidence.Evidence) string {
	for _, said := range slices.Concat([]evidence.Statement{ev.Goal}, ev.Requests, ev.Corrections) {
		if phrase := gist(said.Text); phrase != "" {
			return phrase
		}
	}
	return ""
}

func nameFor(ev *evidence.Evidence) string {
	words := keywords(cmp.Or(gist(ev.Title), request(ev)))
	// Some agents take only ASCII names.
	if latin := slices.DeleteFunc(slices.Clone(words), hasHan); len(latin) >= 2 {
		words = latin
	} else if len(words) > len(latin) {
		runes := []rune(strings.Join(words, "-"))
		return slug(string(runes[:min(len(runes), 16)]))
	}
	if len(words) < 2 {
		words = keywords(strings.Join(slices.Concat(words, ev.Skills, areas(ev.Files)), " "))
	}
	return cmp.Or(slug(strings.Join(central(words, ev), "-")), "project-notes")
}

// central keeps, in their order, a leading verb and the words that the rest of
// the conversation comes back to most.
func central(words []string, ev *evidence.Evidence) []string {
	if len(words) <= nameWords {
		return words
	}
	passages := slices.Clone(ev.Files)
	for _, said := range slices.Concat(ev.Requests, ev.Corrections, ev.Facts) {
		passages = append(passages, said.Text)
	}
	for _, command := range ev.Commands {
		passages = append(passages, command.Purpose)
	}
	docs := make([]rank.Document, len(passages))
	for i, passage := range passages {
		docs[i].Summary = passage
	}
	ix, mentions := rank.Build(docs), map[string]int{}
	for _, word := range words {
		mentions[word] = len(ix.Search(word))
	}
	if isTask(words[0]) {
		mentions[words[0]] = len(docs) + 1
	}
	ranked := slices.Clone(words)
	slices.SortStableFunc(ranked, func(a, b string) int { return mentions[b] - mentions[a] })
	return slices.DeleteFunc(words, func(word string) bool { return !slices.Contains(ranked[:nameWords], word) })
}

// slug spells s as a skill's name, or gives "" if it cannot be one.
func slug(s string) string {
	runes := []rune(strings.Join(strings.FieldsFunc(strings.ToLower(oneLine(s)), notInWord), "-"))
	name := strings.TrimRight(string(runes[:min(len(runes), maxNameLength)]), "-")
	if !skill.SafeName(name) || name == "shelf" || name == "synced" {
		return ""
	}
	return name
}

// areas names where in the project the work was: a file, or the folder of several.
func areas(files []string) []string {
	const named = 2
	byFolder := map[string][]string{}
	var order []string
	for _, file := range files {
		if file == "" || strings.ContainsAny(file[:1], "/~$") || strings.HasPrefix(file, "..") || strings.Contains(file, ":") {
			continue
		}
		folder := path.Dir(file)
		if byFolder[folder] == nil {
			order = append(order, folder)
		}
		byFolder[folder] = append(byFolder[folder], file)
	}
	slices.SortStableFunc(order, func(a, b string) int { return len(byFolder[b]) - len(byFolder[a]) })
	order = order[:min(named, len(order))]
	for i, folder := range order {
		if order[i] = folder + "/"; folder == "." || len(byFolder[folder]) == 1 {
			order[i] = byFolder[folder][0]
		}
	}
	return order
}

func (w wording) describe(ev *evidence.Evidence, draft Draft) string {
	var holds []string
	if len(draft.Rules) > 0 {
		holds = append(holds, w.holdsRules)
	}
	if len(draft.Steps)+len(draft.Verification) > 0 {
		holds = append(holds, w.holdsCommands)
	}
	if len(draft.Pitfalls)+len(draft.Rejected) > 0 {
		holds = append(holds, w.holdsPitfalls)
	}
	contents := w.holdsNotes
	if last := len(holds) - 1; last > 0 {
		contents = strings.Join(holds[:last], w.comma) + w.and + holds[last]
	} else if last == 0 {
		contents = holds[0]
	}

	asked := clip(request(ev), 120)
	topic := cmp.Or(clip(gist(ev.Title), 100), asked)
	var what string
	when := w.useSimilar
	switch {
	case ev.Chinese && topic != "":
		what = fmt.Sprintf(w.forTopic, contents, topic)
	case isTask(topic):
		what = fmt.Sprintf(w.forTask, contents, strings.ToLower(topic[:1])+topic[1:])
	case asked != "" && topic == asked:
		what, when = fmt.Sprintf(w.forAny, contents), fmt.Sprintf(w.useLike, asked)
	case topic != "":
		what = fmt.Sprintf(w.forTopic, contents, `"`+topic+`"`)
	default:
		topic = strings.ReplaceAll(draft.Name, "-", " ")
		what = fmt.Sprintf(w.forTopic, contents, topic)
	}
	if asked != "" && !strings.HasPrefix(strings.ToLower(asked), strings.ToLower(strings.TrimRight(topic, ".…"))) {
		when = fmt.Sprintf(w.useLike, asked)
	}
	if where := areas(ev.Files); len(where) > 0 {
		when += fmt.Sprintf(w.useFiles, strings.Join(where, w.comma))
	}
	return what + when + w.useEnd
}
