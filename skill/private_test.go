package skill_test

import (
	"archive/zip"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/shelf-skills/shelf/internal/testenv"
	"github.com/shelf-skills/shelf/skill"
)

const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 12\n"

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", dir}, args...)...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

// repository makes one that none of the real user's settings reach.
func repository(t *testing.T, files map[string]string) string {
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "gitconfig"))
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())

	dir := t.TempDir()
	testenv.WriteFiles(t, dir, files)
	git(t, dir, "init", "-q")
	return dir
}

func mustLoad(t *testing.T, dir ...string) *skill.Bundle {
	t.Helper()
	bundle, err := skill.Load(filepath.Join(dir...))
	require.NoError(t, err)
	return bundle
}

func reasons(bundle *skill.Bundle) map[string]string {
	byPath := map[string]string{}
	for _, out := range bundle.LeftOut {
		byPath[out.Path] = out.Reason
	}
	return byPath
}

func blocking(bundle *skill.Bundle) map[string]string {
	byPath := map[string]string{}
	for _, problem := range bundle.Problems {
		if problem.Blocking {
			byPath[problem.File] = problem.Code
		}
	}
	return byPath
}

func TestPrivateFilesAreKnownByName(t *testing.T) {
	want := map[string]string{}
	for _, name := range []string{
		".env", ".env.local", ".env.production", "deep/.ENV.test", "prod.env", ".env.bak", ".envrc", ".npmrc", ".netrc", ".pypirc", ".pgpass",
		"id_rsa", "keys/id_ed25519_work", "server.pem", "tls.key", "store.p12", ".aws/credentials", ".kube/config", ".docker/config.json",
		"credentials.json", "client_secret_12.json", "service-account.json", "terraform.tfstate.backup", ".git-credentials",
	} {
		want[name] = skill.ReasonCredentials
	}

	for _, name := range []string{
		".claude/settings.local.json", "CLAUDE.local.md", "AGENTS.override.md", ".codex/auth.json", ".gemini/oauth_creds.json",
		".cursor/mcp.json", ".kiro/settings/mcp.json", ".aider.chat.history.md",
	} {
		want[name] = skill.ReasonPrivate
	}

	files := map[string]string{".agents/memory/a.md": "x", ".agent-notes/task.md": "x", ".ssh/config": "x"}
	for name := range want {
		files[name] = "x"
	}

	want[".agents/memory"], want[".agent-notes"], want[".ssh"] = skill.ReasonPrivate, skill.ReasonPrivate, skill.ReasonCredentials

	kept := map[string]string{
		"SKILL.md": document("a"), ".env.example": "x", ".env.local.sample": "x", ".env.template": "x", "example.env": "x", "id_rsa.pub": "x",
		"ca.pem": "-----BEGIN CERTIFICATE-----\n", "slides.key": "PK\x03\x04", "credentials.md": "x", "credentials/guide.txt": "x",
		"tokens.json": "x", "env.py": "x", "memory/fact.md": "x", ".claude/commands/go.md": "x", ".claude-plugin/plugin.json": "{}",
	}

	dir := t.TempDir()
	testenv.WriteFiles(t, dir, files)
	testenv.WriteFiles(t, dir, kept)
	t.Setenv("PATH", "") // outside a repository, git is not needed

	bundle := mustLoad(t, dir)
	assert.Equal(t, want, reasons(bundle))
	assert.Len(t, bundle.Files, len(kept))

	whole, err := skill.LoadAsIs(dir)
	require.NoError(t, err)
	assert.Len(t, whole.Files, len(kept)+len(files))
}

func TestGitDecidesWhatIsIgnored(t *testing.T) {
	dir := repository(t, map[string]string{
		".gitignore": "*.log\n!keep.log\nbuild/\n", "skills/a/SKILL.md": document("a"), "skills/a/sub/.gitignore": "local.txt\n",
		"skills/a/run.log": "x", "skills/a/keep.log": "x", "skills/a/tracked.log": "x", "skills/a/build/out": "x", "skills/a/Ünï cöde.md": "x",
		"skills/a/sub/local.txt": "x", "skills/a/local.txt": "x", "skills/a/excluded": "x", "skills/a/global": "x",
		"skills/a/inner/.gitignore": "own\n", "skills/a/inner/own": "x", "skills/a/inner/inner.log": "x",
	})

	git(t, dir, "add", "-f", "skills/a/tracked.log")
	git(t, filepath.Join(dir, "skills/a/inner"), "init", "-q")
	testenv.WriteFiles(t, dir, map[string]string{".git/info/exclude": "excluded\n"})
	testenv.WriteFiles(t, os.Getenv("XDG_CONFIG_HOME"), map[string]string{"git/ignore": "global\n"})
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "skills/a/empty/too"), 0o755))
	t.Setenv("GIT_DIR", t.TempDir()) // as in a hook of another repository

	tree, err := skill.OpenDir(dir)
	require.NoError(t, err)
	fromTree, err := tree.Load("skills/a")
	require.NoError(t, err)
	fromLoader, err := new(skill.Loader).Load(filepath.Join(dir, "skills/a"))
	require.NoError(t, err)

	const ignored = skill.ReasonGitIgnored

	want := map[string]string{
		"run.log": ignored, "build": ignored, "sub/local.txt": ignored, "excluded": ignored, "global": ignored,
		"inner/own": ignored, "inner/.git": skill.ReasonLitter,
	}

	for _, bundle := range []*skill.Bundle{mustLoad(t, dir, "skills/a"), fromTree, fromLoader} {
		assert.Equal(t, want, reasons(bundle))
	}

	t.Setenv("PATH", "")
	_, err = skill.Load(filepath.Join(dir, "skills/a"))
	assert.ErrorContains(t, err, "cannot tell which files git ignores")
}

func TestASkillThatIsIgnoredWholeKeepsItsFiles(t *testing.T) {
	dir := repository(t, map[string]string{
		".gitignore": "out/\n*.log\n", "out/deep/a/SKILL.md": document("a"), "out/deep/a/run.log": "x", "out/deep/a/.env": "x",
	})
	tree, err := skill.OpenDir(dir)
	require.NoError(t, err)
	fromTree, err := tree.Load("out/deep/a")
	require.NoError(t, err)

	for _, bundle := range []*skill.Bundle{mustLoad(t, dir, "out/deep/a"), fromTree} {
		assert.Equal(t, map[string]string{".env": skill.ReasonCredentials}, reasons(bundle))
	}
}

func TestSkillignoreBringsBackOnlyWhatItAsksFor(t *testing.T) {
	dir := repository(t, map[string]string{
		".gitignore": "dist/\ngen/\ntmp/\n", "a/SKILL.md": document("a"), "a/.skillignore": "!/.npmrc\n!dist/\n!gen/api.js\n!nothing\n",
		"a/.npmrc": "x", "a/dist/app.js": "x", "a/dist/.env": "x", "a/gen/api.js": "x", "a/gen/other.js": "x", "a/tmp/x": "x",
		"b/SKILL.md": document("b"), "b/.skillignore": "*\n!*/\n!scripts/**\n!.npmrc\n",
		"b/scripts/run.sh": "x", "b/scripts/.env": "x", "b/scripts/tmp/x": "x", "b/.npmrc": "x",
	})

	a := mustLoad(t, dir, "a")
	assert.Equal(t, []string{".npmrc", ".skillignore", "SKILL.md", "dist/app.js", "gen/api.js"}, paths(a))
	assert.Equal(t, map[string]string{"dist/.env": skill.ReasonCredentials, "gen/other.js": skill.ReasonGitIgnored, "tmp": skill.ReasonGitIgnored}, reasons(a))
	assert.Equal(t, []string{".npmrc", "SKILL.md", "scripts/run.sh"}, paths(mustLoad(t, dir, "b")))
}

func TestALinkBringsNoPrivateFile(t *testing.T) {
	dir := repository(t, map[string]string{".gitignore": "local\n", "a/SKILL.md": document("a"), ".env": "x", "local": "x", ".ssh/config": "x", "shared": "x"})
	for name, target := range map[string]string{"one": ".env", "two": "local", "three": ".ssh/config", "four": "shared"} {
		if err := os.Symlink("../"+target, filepath.Join(dir, "a", name)); err != nil {
			t.Skip("needs links")
		}
	}

	tree, err := skill.OpenDir(dir)
	require.NoError(t, err)
	bundle, err := tree.Load("a")
	require.NoError(t, err)
	assert.Equal(t, []string{"SKILL.md", "four"}, paths(bundle))
}

func TestMissingContentIsABlockingProblem(t *testing.T) {
	dir := repository(t, map[string]string{
		"a/SKILL.md": document("a"), "a/form.docx": lfsPointer, "a/about.md": lfsPointer + "\nThat is a pointer.\n", "a/full/lib.py": "x",
		"a/crlf.png": string(bytes.ReplaceAll([]byte(lfsPointer), []byte("\n"), []byte("\r\n"))), "a/.skillignore": "unwanted/\n",
	})

	for _, name := range []string{"a/vendor", "a/unwanted", "a/full"} {
		require.NoError(t, os.MkdirAll(filepath.Join(dir, name), 0o755))
		git(t, dir, "update-index", "--add", "--cacheinfo", "160000,1111111111111111111111111111111111111111,"+name)
	}

	require.NoError(t, os.Mkdir(filepath.Join(dir, "a/empty"), 0o755))

	bundle := mustLoad(t, dir, "a")
	assert.Equal(t, map[string]string{"form.docx": skill.CodeLFSPointer, "crlf.png": skill.CodeLFSPointer, "vendor": skill.CodeEmptySubmodule}, blocking(bundle))
	assert.Contains(t, paths(bundle), "full/lib.py")
}

func TestAnArchiveOfARepositoryLacksItsSubmodules(t *testing.T) {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range map[string]string{
		"kit-main/.gitmodules": "[submodule \"v\"]\r\n\tpath = a/vendor\r\n", "kit-main/a/SKILL.md": document("a"), "kit-main/a/vendor/": "", "kit-main/a/empty/": "",
	} {
		file, err := archive.Create(name)
		require.NoError(t, err)
		_, err = file.Write([]byte(content))
		require.NoError(t, err)
	}

	require.NoError(t, archive.Close())

	tree, err := skill.OpenArchive(data.Bytes(), "kit")
	require.NoError(t, err)
	bundle, err := tree.Load("a")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"vendor": skill.CodeEmptySubmodule}, blocking(bundle))
}

func TestALinkIntoASubmoduleIsMissingContent(t *testing.T) {
	read := func() ([]byte, error) { return []byte(document("a")), nil }
	tree, err := skill.NewTree("kit", []skill.Entry{{Path: "a/SKILL.md", Read: read}, {Path: "a/lib", Link: "../vendor/lib"}, {Path: "vendor", Submodule: true}})
	require.NoError(t, err)

	bundle, err := tree.Load("a")
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"lib": skill.CodeEmptySubmodule}, blocking(bundle))
}
