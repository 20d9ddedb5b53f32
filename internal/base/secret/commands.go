package secret

import (
	"slices"
	"strings"
)

// An argumentFinder picks the passwords from a command's arguments.
type argumentFinder func(args []word) []word

// programs lists those that take a password where no name gives it away: -p is
// one to mysql, a port to ssh, and no value at all to mkdir. A name also
// stands for those that start with it, as mysql does for mysqldump.
var programs = map[string]argumentFinder{
	"mysql":     anyOf(joinedTo("-p"), following("password")),
	"mariadb":   anyOf(joinedTo("-p"), following("password")),
	"mongo":     option("-p"),
	"redis-cli": anyOf(option("-a"), following("AUTH"), following("auth")),
	"valkey":    option("-a"),
	"sqlcmd":    option("-P"),
	"bcp":       option("-P"),
	"osql":      option("-P"),
	"cqlsh":     option("-p"),
	"cypher-":   option("-p"),
	"beeline":   option("-p"),
	"sqlplus":   oracleLogin,
	"expdp":     oracleLogin,
	"impdp":     oracleLogin,

	"sshpass":    first(option("-p")),
	"ssh-keygen": anyOf(option("-N"), option("-P")),
	"plink":      option("-pw"),
	"ldap":       option("-w"),
	"ipmitool":   option("-P"),
	"mosquitto_": option("-P"),
	"rdesktop":   option("-p"),
	"xfreerdp":   joinedTo("/p:"),
	"snmp":       anyOf(option("-A"), option("-X")),
	"smb":        partAfter("%", anyOf(option("-U"), option("--user"))),
	"curl":       partAfter(":", anyOf(option("-u"), option("--user"), option("-U"), option("--proxy-user"))),
	"http":       partAfter(":", anyOf(option("-a"), option("--auth"))),
	"etcdctl":    partAfter(":", option("--user")),
	"lftp":       partAfter(",", option("-u")),
	"net":        netPassword,

	"vault":    when("login", positional(1)),
	"security": anyOf(option("-w"), option("-p")),
	"gh":       when("secret", anyOf(option("-b"), option("--body"))),
	"mc":       when("alias", positional(5)),

	"zip":     option("-P"),
	"unzip":   option("-P"),
	"7z":      joinedTo("-p"),
	"rar":     joinedTo("-p"),
	"unrar":   joinedTo("-p"),
	"openssl": anyOf(joinedTo("pass:"), following("-k"), when("passwd", positional(1))),

	"htpasswd":               htpasswdPassword,
	"rabbitmqctl":            anyOf(when("add_user", positional(2)), when("change_password", positional(2))),
	"wpa_passphrase":         positional(1),
	"convertto-securestring": anyOf(following("-String"), first(positional(0))),
}

// inCommand finds the passwords in the command that starts at a keyword.
func inCommand(content string, keyword span) []place {
	listed := strings.ToLower(content[keyword.start:keyword.end])
	program, args := programAt(content, keyword)
	tooShortForAPrefix := len(listed) <= len("http") && !slices.Contains([]string{"7z", "smb", "ldap", "snmp"}, listed)
	if program == "" || (tooShortForAPrefix && program != listed) {
		return nil
	}
	return literals(programs[listed](args))
}

func literals(words []word) []place {
	var places []place
	for _, w := range words {
		if isLiteral(w.text) {
			places = append(places, place{w.span, password})
		}
	}
	return places
}

var userFlag = newPattern(`\s(?:-u|--user|--username)[ =]\S`)

// besideUser finds the value of any program's -p, if the command names a user
// too and the value is no port, path or plain word.
func besideUser(content string, flag span) []place {
	args := commandWords(content, flag.start)
	if len(args) < 2 || args[0].text != "-p" || !isLiteral(args[1].text) {
		return nil
	}

	before := commandBefore(content, flag.start)
	before = before[strings.LastIndexAny(before, "|;&")+1:]
	if !userFlag.compiled().MatchString(before + content[flag.start:args[len(args)-1].end]) {
		return nil
	}

	text := args[1].text
	chosen := looksChosen(text) && strings.ContainsFunc(text, isLetter) && !strings.ContainsAny(text, ":/=")
	logsIn := strings.Contains(before+" ", " login ") && !strings.HasPrefix(text, "-")
	if !chosen && !logsIn {
		return nil
	}
	return []place{{args[1].span, password}}
}

var passwordReader = newPattern(`^\s*\|\s*(?:sudo +(?:-\w+ +)*-\w*S|[^|;]*(?:--password-stdin|--with-token|--passphrase-fd|passwd\b|kinit\b))`)

// pipedIn finds what echo hands to a program that reads a password from its input.
func pipedIn(content string, keyword span) []place {
	_, args := programAt(content, keyword)
	if len(args) == 0 {
		return nil
	}

	last := args[len(args)-1]
	rest := lineAfter(content, skip(content, last.end, `\"'`))
	reader := passwordReader.compiled().FindString(rest)
	if reader == "" {
		return nil
	}
	if strings.HasSuffix(reader, "chpasswd") {
		last = last.after(":")
	}
	return literals([]word{last})
}

// joinedTo finds a value that is written against its flag, as in -pVALUE.
func joinedTo(flag string) argumentFinder {
	return func(args []word) []word {
		var values []word
		for _, arg := range args {
			if strings.HasPrefix(arg.text, flag) && !isPortPair(arg.text[len(flag):]) {
				values = append(values, arg.from(len(flag)))
			}
		}
		return values
	}
}

// following finds the argument after a given one.
func following(name string) argumentFinder {
	return func(args []word) []word {
		var values []word
		for i := 1; i < len(args); i++ {
			next := args[i].text
			if args[i-1].text == name && !strings.HasPrefix(next, "-") && !isPortPair(next) && !isEverydayWord(next) {
				values = append(values, args[i])
			}
		}
		return values
	}
}

// option finds a flag's value, however it is attached.
func option(flag string) argumentFinder {
	if strings.HasPrefix(flag, "--") {
		return anyOf(following(flag), joinedTo(flag+"="))
	}
	return anyOf(following(flag), joinedTo(flag))
}

// positional finds an argument by its place among those that are not flags.
func positional(index int) argumentFinder {
	return func(args []word) []word {
		plain := slices.DeleteFunc(slices.Clone(args), func(arg word) bool { return strings.HasPrefix(arg.text, "-") })
		if index >= len(plain) || isEverydayWord(plain[index].text) {
			return nil
		}
		return plain[index : index+1]
	}
}

func anyOf(finders ...argumentFinder) argumentFinder {
	return func(args []word) []word {
		var values []word
		for _, find := range finders {
			values = append(values, find(args)...)
		}
		return values
	}
}

// when applies a finder to one subcommand.
func when(subcommand string, find argumentFinder) argumentFinder {
	return func(args []word) []word {
		if len(args) == 0 || args[0].text != subcommand {
			return nil
		}
		return find(args)
	}
}

// first stops after the first two arguments, for a program that runs another.
func first(find argumentFinder) argumentFinder {
	return func(args []word) []word { return find(args[:min(2, len(args))]) }
}

// partAfter keeps the second half of values such as user:password.
func partAfter(separator string, find argumentFinder) argumentFinder {
	return func(args []word) []word {
		var values []word
		for _, pair := range find(args) {
			values = append(values, pair.after(separator))
		}
		return values
	}
}

// oracleLogin reads user/password@service.
func oracleLogin(args []word) []word {
	values := partAfter("/", positional(0))(args)
	for i, v := range values {
		if at := strings.LastIndexByte(v.text, '@'); at >= 0 {
			values[i] = v.upTo(at)
		}
	}
	return values
}

// htpasswdPassword is the last argument, if -b says that there is one.
func htpasswdPassword(args []word) []word {
	batch := slices.ContainsFunc(args, func(arg word) bool {
		return strings.HasPrefix(arg.text, "-") && strings.Contains(arg.text, "b")
	})
	if !batch {
		return nil
	}

	if redirection := slices.IndexFunc(args, func(arg word) bool { return strings.HasPrefix(arg.text, ">") }); redirection > 0 {
		args = args[:redirection]
	}
	return args[len(args)-1:]
}

// netPassword reads Windows's "net user NAME PASSWORD" and "net use SHARE PASSWORD".
func netPassword(args []word) []word {
	plain := slices.DeleteFunc(slices.Clone(args), func(arg word) bool {
		return strings.HasPrefix(arg.text, "/") || strings.HasSuffix(arg.text, ":")
	})
	if len(plain) != 3 || !slices.Contains([]string{"use", "user"}, plain[0].text) || !looksChosen(plain[2].text) {
		return nil
	}
	return plain[2:]
}

// isPortPair reports a value such as 3306:3306, which follows -p where a
// program's name is also a container's.
func isPortPair(s string) bool {
	return strings.Contains(s, ":") && strings.Trim(s, "0123456789.:") == ""
}
