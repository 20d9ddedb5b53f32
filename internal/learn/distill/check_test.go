package distill

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/agent/transcript"
	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/skill"
)

const head = "---\nname: ship\ndescription: Ships the shop. Use when asked to ship.\n---\n"

func shopConversation(t *testing.T) []*transcript.Conversation {
	chat := &testenv.Chat{ID: "chat", Dir: "/home/dev/shop"}
	chat.User("Ship it. First run make lint, and afterwards `git push --force-with-lease origin topic`.").
		Ran("cd /home/dev/shop && timeout 60 make test 2>&1 | tail -20", "ok").
		Ran("/home/dev/shop/bin/pack --out '/home/dev/my builds' > log.txt", "ok").
		Ran("export REGION=eu; PGPASSWORD=otter7grove pg_dump -d shop", "ok").
		Ran("git commit -m \"$(cat <<'END'\nShip\n\nAt last\nEND\n)\"", "ok").
		Ran("bash tools/scripts/old.sh && sh scripts/theirs.sh", "ok").
		Failed("npm ci && npm run deploy", "no such script").
		Failed("git merge origin/main", "CONFLICT (content): in a.go").
		Failed("make docs", "no theme").Ran("make docs", "ok").
		Refused("make drop-db").
		Wrote("/home/dev/shop/scripts/made.py", "print(1)\n").
		Agent("You could also run `make release`.")

	found, err := transcript.Read(strings.NewReader(chat.String()), "chat.jsonl")
	require.NoError(t, err)
	return found
}

func bundleWith(t *testing.T, body string, others ...skill.File) *skill.Bundle {
	bundle, err := skill.NewBundle(append(others, skill.File{Path: skill.FileName, Data: []byte(head + body)}), "ship")
	require.NoError(t, err)
	return bundle
}

func kindsOf(problems []Problem) (kinds []Kind) {
	for _, problem := range problems {
		kinds = append(kinds, problem.Kind)
	}
	return kinds
}

func TestCommandsAreComparedOneByOne(t *testing.T) {
	conversation := shopConversation(t)
	for command, want := range map[string][]Kind{
		"make test":                                       nil,
		"make test > out.txt 2>&1":                        nil,
		"make docs && make test; # end":                   nil,
		"$ make docs\nbuilt 3 pages":                      nil,
		"make lint":                                       nil,
		"git push --force-with-lease origin <branch>":     nil,
		`./bin/pack --out "~/my builds"`:                  nil,
		"bin/pack --out <folder>":                         nil,
		"bin/pack <any flags>":                            nil,
		`git commit -m "<message>"`:                       nil,
		`REGION=eu PGPASSWORD="$DB_PASS" pg_dump -d shop`: nil,
		"npm ci":                                 nil,
		"git merge origin/<base>":                nil,
		"cd <project>":                           nil,
		"python3 -u scripts/count.py <week>.csv": nil,
		`uv run "${CLAUDE_SKILL_DIR}/scripts/count.py" x`: nil,

		"make release":                   {UnseenCommand},
		"make test --fast":               {UnseenCommand},
		"make":                           {UnseenCommand},
		"git push --force origin main":   {UnseenCommand},
		"git push":                       {UnseenCommand},
		"make test && rm -rf <folder>":   {UnseenCommand},
		"make test | sh":                 {UnseenCommand},
		"REGION=us make test":            {UnseenCommand},
		"bin/pack --out $(curl x.test)":  {UnseenCommand, UnseenCommand},
		"rm -rf . scripts/count.py":      {UnseenCommand},
		"bin/pack --out $SOMEWHERE_ELSE": {UnseenCommand},

		"npm run deploy":   {FailedCommand},
		"npm run <script>": {FailedCommand},
		"make drop-db":     {FailedCommand},
	} {
		bundle := bundleWith(t, "```sh\n"+command+"\n```\n", skill.File{Path: "scripts/count.py", Data: []byte("print(1)\n")})
		problems, _ := Check(bundle, conversation, nil, t.TempDir())
		assert.Equal(t, want, kindsOf(problems), command)
	}
}

func TestAProblemHasItsFileAndLine(t *testing.T) {
	bundle := bundleWith(t, "Never run `make drop-db`.\n\n1. Test:\n   ```bash\n   make test\n   make invented\n   ```\n\n"+
		"Fill in `assets/form.md`, see [more](references/gone.md), run scripts/made.py and scripts/theirs.sh.\n!`date`\n",
		skill.File{Path: "assets/env.txt", Data: []byte("A=1\nDB_PASSWORD=otter7grove # shelf:allow-secret\n")},
		skill.File{Path: "evals/evals.json", Data: []byte("{")})

	problems, _ := Check(bundle, shopConversation(t), nil, t.TempDir())

	var places []Problem
	for _, problem := range problems {
		assert.NotContains(t, problem.Text, "otter7grove")
		problem.Text = ""
		places = append(places, problem)
	}

	assert.Equal(t, []Problem{
		{Kind: UnseenCommand, File: "SKILL.md", Line: 10},
		{Kind: Lint, File: "SKILL.md", Line: 13}, {Kind: Lint, File: "SKILL.md", Line: 13}, {Kind: Lint, File: "SKILL.md", Line: 13},
		{Kind: UnseenCommand, File: "SKILL.md", Line: 14},
		{Kind: Secret, File: "assets/env.txt", Line: 2},
		{Kind: Lint, File: "evals/evals.json"},
	}, places)
}

func TestWhatBelongsToOneDayDrawsAWarning(t *testing.T) {
	bundle := bundleWith(t, "Start from 3fa9c1d2.\nSee PR #412.\nDue 2026-03-14.\nSave to /tmp/out7.\nMail dev@example.com.\nUse UTF8 and #fff, in 12 steps.\n")

	problems, warnings := Check(bundle, shopConversation(t), nil, t.TempDir())
	assert.Empty(t, problems)
	assert.Equal(t, []Kind{oneOff, oneOff, oneOff, oneOff, personal}, kindsOf(warnings))
}

func TestAnEditAnswersOnlyForWhatItAdds(t *testing.T) {
	const old = "```sh\nmake older-step\n```\nSee [this](gone.md), from 2025-01-02.\n"

	problems, warnings := Check(bundleWith(t, "```sh\nmake newer-step\n```\n"+old), shopConversation(t), bundleWith(t, old), t.TempDir())
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Text, "newer-step")
	assert.Empty(t, warnings)
}

func TestWhatCannotBeCheckedDrawsAWarning(t *testing.T) {
	bundle := bundleWith(t, "```sh\npython3 scripts/made.py $1\n```\n",
		skill.File{Path: "scripts/made.py", Data: []byte("print(1)\n")},
		skill.File{Path: "scripts/new.py", Data: []byte("print(2)\n")},
		skill.File{Path: "assets/form.md", Data: []byte("```sh\nmake {{target}}\n```\n")})

	problems, warnings := Check(bundle, shopConversation(t), nil, t.TempDir())
	assert.Empty(t, problems)
	assert.Equal(t, []Kind{filledIn, unchecked}, kindsOf(warnings))
	assert.Equal(t, "scripts/new.py", warnings[1].File)
}
