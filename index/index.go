// Package index decides what reaches an agent's context window.
package index
