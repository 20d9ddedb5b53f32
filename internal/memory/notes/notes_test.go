package notes

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/home"
	"github.com/shelf-skills/shelf/internal/testenv"
)

func bookWith(t *testing.T, content string) *Book {
	t.Helper()
	root := t.TempDir()
	testenv.WriteFiles(t, root, map[string]string{folder + "/task.md": content})
	book, err := Open(root, home.Dirs{Data: t.TempDir()})
	require.NoError(t, err)
	return book
}

func TestReadsHandWrittenNotes(t *testing.T) {
	want := map[Section][]string{Goal: {"a b"}, Todo: {"c"}, Done: {"d"}}
	for name, content := range map[string]string{
		"other words":  "# T\n## 🎯 Objective\na\nb\n## 2. Next steps (ordered)\n1. c\n## Completed:\n* d\n## Blockers\n- (none)\n",
		"chinese":      "# 任务：登录\n## 一、目标\na b\n##待办事项\n1、c\n## 已完成\n- d\n## 阻塞\n无\n",
		"labels":       "**Goal:** a b\n\nTODO:\n- c\n\n已完成：d",
		"checkboxes":   "---\ngoal: no\n---\n# Goal\na b\n# Week one\n- [X] d\n- [ ] c\n- an aside\n",
		"underlined":   "T\n===\nGoal\n----\na b\n\nPlan\n----\n- c\n- [x] d\n",
		"from a page":  "##\u00a0Goal\n-\u00a0a b\n## Plan\n1.\u00a0c\n-\u3000[x]\u00a0d\n",
		"code ignored": "## Goal\n- a\n  b\n```sh\n# Done\n- x\n```\n<!--\n- y\n-->\n## To do\n### First\n- c\n## Done\n- d\n",
	} {
		t.Run(name, func(t *testing.T) {
			note, err := bookWith(t, content).Get("")
			require.NoError(t, err)
			assert.Equal(t, want, note.Entries)
		})
	}
}

func TestEditsKeepTheRestAsWritten(t *testing.T) {
	const before = "# 登录\n\n## 目标\n保持登录  \n\n## 待办\n* [ ] 复现\n  * 用旧账号\n* [ ] 修复\n\n## 随想\n别动这里"
	const after = "# 登录\n\n## 目标\n保持登录  \n\n## 待办\n* [x] 修复\n\n## 随想\n别动这里\n\n## 进行中\n\n## 阻塞\n- [ ] 复现 —— 原因：没有账号\n  * 用旧账号\n"

	for name, enc := range map[string]encoding.Encoding{
		"plain": encoding.Nop, "bom": unicode.UTF8BOM,
		"utf-16le": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "utf-16be": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, newline := range []string{"\n", "\r\n"} {
			saved := func(s string) string {
				s, err := enc.NewEncoder().String(strings.ReplaceAll(s, "\n", newline))
				require.NoError(t, err)
				return s
			}

			book := bookWith(t, saved(before))
			for _, edit := range []Edit{{Section: Doing}, {Section: Blocked, Reason: "没有账号"}, {Section: Done, Text: "修复"}} {
				_, _, err := book.Edit(t.Context(), "", edit, Writer{})
				require.NoError(t, err)
			}

			data, err := os.ReadFile(filepath.Join(book.root, folder, "task.md"))
			require.NoError(t, err)
			assert.Equal(t, saved(after), string(data), "%s %q", name, newline)
		}
	}
}

func TestRefusedEdits(t *testing.T) {
	const content = "## To do\n- test a\n- test b\n## Now\n- c\n"

	book := bookWith(t, content)
	for message, edit := range map[string]Edit{
		"another step is in progress: c":  {Section: Doing, Text: "1"},
		"blocked entry needs its reason":  {Section: Blocked, Reason: " "},
		"rejected entry needs its reason": {Section: Rejected, Text: "x"},
		"fits several steps":              {Section: Done, Text: "test"},
		"there is no step 3":              {Section: Done, Text: "3"},
		"the entry is empty":              {Section: Facts},
		"no section":                      {Section: "other", Text: "x"},
	} {
		_, _, err := book.Edit(t.Context(), "", edit, Writer{})
		assert.ErrorContains(t, err, message)
	}

	note, err := book.Get("task")
	require.NoError(t, err)
	assert.Equal(t, content, note.Text)

	_, err = bookWith(t, "## \xc4\xbf\xb1\xea\n").Get("")
	assert.Equal(t, "encoding", string(fault.CodeOf(err)))
	_, err = bookWith(t, "## Goal\r- a\r").Get("")
	assert.ErrorContains(t, err, "carriage return")
}

func TestAStepIsFoundAsTheReaderSeesIt(t *testing.T) {
	for _, test := range []struct{ content, typed, want string }{
		{"## To do\n1. [x] a\n2. [ ] b\n3. [ ] c\n4. [ ] d\n", "3", "c"},
		{"## To do\n2. b\n3. c\n4. d\n## Done\n1. a\n", "3", "c"},
		{"## To do\n1. a\n1. b\n", "2", "b"},
		{"- [x] a\n- [ ] b\n- [ ] c\n", "2", "b"},
		{"## To do\n- Upgrade to Node 22\n- Upgrade Go\n", "upgrade node", "Upgrade to Node 22"},
		{"## To do\n- Test the build\n- Test build flags\n", "test build", "Test build flags"},
	} {
		got, err := parse([]byte(test.content)).apply(Edit{Section: Done, Text: test.typed})
		require.NoError(t, err, test.content)
		assert.Equal(t, test.want, got, test.content)
	}
	for content, message := range map[string]string{"## To do\n1. [x] a\n2. [ ] b\n": "done already", "## To do\n2. b\n": "no step 1"} {
		_, err := parse([]byte(content)).apply(Edit{Section: Done, Text: "1"})
		assert.ErrorContains(t, err, message)
	}
}

func TestRandomEditsLoseNoStep(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, content := range []string{
		"## To do\n- s0\n- s1\n- s2\n- s3", "- [ ] s0\n- [ ] s1\n  more\n- [ ] s2\n- [ ] s3\n",
		"Now: s0\nNext:\n1. s1\n2. s2\n\n**Blocked:** s3", "### 待办\ns0\ns1\n### 进行中\n无\n### 阻塞\n  - s2\n  - s3\n",
		"## Plan\n- [ ] s0\n- [ ] s1\n- [ ] s2\n- [ ] s3\n## Log\n```\nnever closed\n",
	} {
		for range 50 {
			d := parse([]byte(content))
			for range 8 {
				open := d.in(Todo, Doing, Blocked)
				if len(open) == 0 {
					break
				}

				edit := Edit{Section: []Section{Doing, Done, Blocked}[random.IntN(3)], Text: open[random.IntN(len(open))].text[:2], Switch: true}
				if edit.Section == Blocked {
					edit.Reason = "why"
				}

				_, err := d.apply(edit)
				require.NoError(t, err)
				require.Len(t, d.entries, 4, "%+v gave\n%s", edit, d)
				require.LessOrEqual(t, len(d.in(Doing)), 1, "%s", d)
				require.Contains(t, fmt.Sprint(d.in(edit.Section)), edit.Text)
			}
		}
	}
}

func TestWritersAtOnceLoseNothing(t *testing.T) {
	book := bookWith(t, "")
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			_, _, err := book.Edit(t.Context(), "", Edit{Section: Facts, Text: fmt.Sprint("fact ", i)}, Writer{})
			assert.NoError(t, err)
		})
	}

	writers.Wait()
	note, err := book.Get("")
	require.NoError(t, err)
	assert.Len(t, note.Entries[Facts], 8)
}

func TestLongNote(t *testing.T) {
	note, err := bookWith(t, "## Done\n"+strings.Repeat("- an old step\n", 900)+"## Goal\nship\n## Now\n- test\n## Facts\n- it is cold\n").Get("")
	require.NoError(t, err)
	assert.Equal(t, []string{".agent-notes/task.md has 907 lines, over 80: fold the done steps into one line (900 lines)"}, note.Warnings)
	assert.LessOrEqual(t, len(note.Brief()), BriefSize)
	assert.Regexp(t, `(?s)^Goal: ship\nIn progress: test\nConfirmed facts: it is cold\n.*more lines: shelf notes show\)$`, note.Brief())
}
