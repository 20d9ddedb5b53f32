// Package git reads commits of remote repositories, through the user's own git
// and its credentials.
//
// [Client.Refs] lists a repository's branches and tags, and [Client.Fetch] gets
// one commit into a temporary bare repository. Nothing is checked out and no hook
// runs, so a file is its blob whatever the user's settings are. [Client.Close]
// ends every process and removes every file that the client made.
package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Folder is the folder in the cache that holds each running command's repositories.
const Folder = "git-tmp"

// abandonedAfter is the age at which a folder is taken to be a killed command's.
const abandonedAfter = 24 * time.Hour

// A Client is safe for concurrent use.
type Client struct {
	parent  string
	project string
	closed  context.Context
	close   context.CancelFunc

	mu       sync.Mutex
	dir      string   // made on first use
	settings []string // the environment from projectSettings, made with dir
	count    int
	running  sync.WaitGroup
}

// NewClient does no I/O. cache is the user's cache folder, and project is
// the folder for which the user's git settings are read.
func NewClient(cache, project string) *Client {
	c := &Client{parent: filepath.Join(cache, Folder), project: project}
	c.closed, c.close = context.WithCancel(context.Background())
	return c
}

// Close stops what is still running. No commit can be read afterwards.
func (c *Client) Close() {
	c.mu.Lock()
	c.close()
	dir := c.dir
	c.mu.Unlock()
	c.running.Wait()
	if dir != "" {
		_ = os.RemoveAll(dir) // what stays is swept later
	}
}

// addProcess counts a process that Close must wait for, and returns its working folder.
func (c *Client) addProcess() (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.closed.Err(); err != nil {
		return "", err
	}

	if c.dir == "" {
		c.removeAbandoned()
		parent, err := filepath.Abs(c.parent)
		if err = errors.Join(err, os.MkdirAll(parent, 0o755)); err != nil {
			return "", err
		}
		if c.dir, err = os.MkdirTemp(parent, ""); err != nil {
			return "", err
		}
		if c.settings, err = projectSettings(c.closed, c.project, c.dir); err != nil {
			return "", err
		}
	}

	c.running.Add(1)
	return c.dir, nil
}

func (c *Client) removeAbandoned() {
	entries, _ := os.ReadDir(c.parent)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(c.parent, entry.Name()))
		}
	}
}

// create makes an empty repository, and returns its name.
func (c *Client) create(ctx context.Context, sha256 bool) (string, error) {
	c.mu.Lock()
	c.count++
	repository := strconv.Itoa(c.count) + ".git"
	c.mu.Unlock()
	args := []string{"init", "--quiet", "--bare", "--template="}
	if sha256 {
		args = append(args, "--object-format=sha256")
	}

	_, err := c.run(ctx, call{repository: repository, args: args})
	return repository, err
}

const sha1Length, sha256Length = 40, 64

// IsID reports whether s is a commit's whole id.
func IsID(s string) bool {
	return IsAbbreviation(s) && (len(s) == sha1Length || len(s) == sha256Length)
}

// IsAbbreviation reports whether s could be the start of a commit's id.
func IsAbbreviation(s string) bool {
	return len(s) >= 4 && len(s) <= sha256Length && strings.Trim(s, "0123456789abcdefABCDEF") == ""
}
