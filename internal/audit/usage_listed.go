package audit

import (
	"fmt"
	"slices"

	"github.com/shelf-skills/shelf/internal/agent"
	"github.com/shelf-skills/shelf/internal/base/text"
)

// lendListings gives each conversation that shows no listing, such as a
// sub-agent's, that of its agent's next one to end. A skill that was not yet
// there then was not there before.
func lendListings(logs []usageLog) {
	shown := slices.DeleteFunc(slices.Clone(logs), func(log usageLog) bool { return log.Listed == nil || len(log.Events) == 0 })
	end := func(log usageLog) int64 { return log.Events[len(log.Events)-1].Time }
	slices.SortStableFunc(shown, func(a, b usageLog) int { return int(end(a) - end(b)) })

	for i, log := range logs {
		if log.Listed != nil || len(log.Events) == 0 {
			continue
		}

		next := slices.IndexFunc(shown, func(other usageLog) bool { return other.Agent == log.Agent && end(other) >= log.Events[0].Time })
		if next < 0 {
			continue
		}

		logs[i].Listed = map[string]int{}
		for name := range shown[next].Listed {
			logs[i].Listed[name] = 0
		}
	}
}

// countListed charges each skill for the requests that listed it, of the last
// ones in a conversation.
func (t *tally) countListed(log usageLog, requests int) {
	listedAfter := map[*Skill]int{}
	for name, before := range log.Listed {
		if s := t.byName[name]; s != nil {
			listedAfter[s] = before
		}
	}

	known, _ := agent.Find(log.Agent)
	sent := t.meter.sentBy(log.Agent)
	for i := range t.Skills {
		s := &t.Skills[i]
		before, shown := listedAfter[s]
		if s.Shelved && !shown {
			continue
		}

		// Where two skills have one name, the name stands for both.
		if !shown {
			before, shown = log.Listed[s.Name]
		}
		if !shown && log.Listed != nil {
			continue
		}

		line := sent[i]
		wasThere := shown || s.Uses > 0 || known.Listing == nil
		if line == 0 && wasThere && t.byName[s.Name] == s {
			line = s.Tokens.Index // what the agent sent for it is not known
		}

		s.ListedIn++
		s.ListedTokens += line * min(requests, log.Requests-before)
	}
}

// chancesOf says in how many conversations some skills were listed.
func chancesOf(skills []Skill) string {
	least, most := skills[0].ListedIn, 0
	for _, s := range skills {
		least, most = min(least, s.ListedIn), max(most, s.ListedIn)
	}

	if least == most {
		return text.Count(most, "conversation")
	}
	return fmt.Sprintf("%d to %d conversations", least, most)
}
