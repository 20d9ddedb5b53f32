package resolver

import (
	"fmt"
	"maps"
	"slices"

	"github.com/shelf-skills/shelf/resolver/internal/lock"
	"github.com/shelf-skills/shelf/resolver/internal/manifest"
)

// credentialed lists the addresses that the manifest and the lock write with a
// credential. They serve for fetching, and are never shown or copied.
func credentialed(m *manifest.Manifest, locked lock.Lock) []string {
	var addresses []string
	for _, entry := range m.Entries() {
		if entry.Credentialed != "" {
			addresses = append(addresses, entry.Credentialed)
		}
	}

	for _, entry := range locked {
		if entry.Credentialed != "" && !slices.Contains(addresses, entry.Credentialed) {
			addresses = append(addresses, entry.Credentialed)
		}
	}
	return addresses
}

// lockKeepsStaleCredential reports whether the lock holds a credential that the
// manifest no longer has. Such a lock is written again.
func lockKeepsStaleCredential(m *manifest.Manifest, locked lock.Lock) bool {
	for name, entry := range locked {
		current, isRoot := m.Skills[name]
		if entry.Credentialed != "" && isRoot && current.Credentialed == "" {
			return true
		}
	}
	return false
}

// credentialNotes names each address of the project that holds a credential.
func credentialNotes(m *manifest.Manifest, locked lock.Lock) []string {
	var notes []string
	if m.RegistryHasToken {
		notes = append(notes, manifest.FileName+" holds a token in the registry's address, which is not used; revoke it, take it out, and use shelf login")
	}
	if len(credentialed(m, locked)) == 0 {
		return notes
	}

	entries := m.Entries()
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[name]
		advice := "\nrevoke it if the file was shared; with a new one, " + entry.CredentialAdvice()
		if entry.Credentialed != "" {
			notes = append(notes, fmt.Sprintf("%s holds a credential in the address of %s; change that to %s", manifest.FileName, name, entry.Location)+advice)
		} else if locked[name].Credentialed != "" {
			notes = append(notes, fmt.Sprintf("%s was written with a credential in the address of %s", lock.FileName, name)+advice)
		}
	}
	return notes
}
