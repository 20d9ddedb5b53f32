package lint

import "github.com/shelf-skills/shelf/resolver"

// checkSet replaces the rules on SKILL.md, since no agent reads a set.
func (c *checker) checkSet() {
	c.checkName()

	for _, problem := range resolver.CheckSet(c.Bundle) {
		level := Warning
		if problem.Blocking {
			level = Error
		}
		c.add(level, problem.Code, problem.File, problem.Line, "%s", problem.Message)
	}

	for _, file := range c.Files {
		c.checkSecrets(file)
		c.checkHidden(file)
	}
}
