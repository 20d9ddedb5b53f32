package installcmd

import (
	"github.com/shelf-skills/shelf/internal/base/fault"
	"github.com/shelf-skills/shelf/internal/base/text"
	"github.com/shelf-skills/shelf/resolver"
)

// refuseYanked is the verdict of outdated --check. Being behind is no fault.
func refuseYanked(skills []resolver.Outdated) error {
	var yanked []string
	for _, s := range skills {
		if s.Yanked != "" {
			yanked = append(yanked, s.Name+" "+s.Current+" was "+yankWord(s))
		}
	}

	if len(yanked) == 0 {
		return nil
	}
	return fault.Check(fault.Yanked, "%s", text.Some(yanked, 10)).WithHint("move to another version with: shelf update")
}

func yankWord(s resolver.Outdated) string {
	if s.Recalled {
		return "recalled"
	}
	return "yanked"
}
