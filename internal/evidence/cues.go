package evidence

// cues are words or phrases in lower case, separated by bars.
type cues string

// What users say.
const (
	standing cues = "always|never|from now on|going forward|in future|in the future|next time|every time|whenever|remember to|remember that|make sure|be sure to|by convention|our convention|we use|we prefer|i prefer|we don't use|" +
		"总是|始终|永远|一律|以后|今后|每次|记住|记得|务必|一定要|必须|统一|我们用|我们使用"
	prohibitions cues = "don't|dont|do not|should not|shouldn't|must not|mustn't|no need to|avoid|stop using|not allowed|" +
		"不要|别用|别再|别改|别把|不能用|不许|不准|禁止|不用|不需要|不应|避免"
	contrasts cues = "instead|rather than|not correct|incorrect|that's wrong|is wrong|not right|not what i|i said|i told you|i meant|you forgot|you missed|should have|supposed to|use only|only use|" +
		"而不是|改用|改成|换成|不对|错了|我说过|我是说|你忘了|应该用|只用|只能"
	// bans come just before the name of what is ruled out.
	bans cues = "don't use |don't run |do not use |do not run |never use |never run |stop using |should not have run |shouldn't have run |should not have used |shouldn't have used |i was wrong about |instead of |rather than |, not |不要用|不要使用|不要运行|别用|而不是"
	// retractions take back what the user said before.
	retractions cues = "scratch that|strike that|forget what i said|i was wrong|i take that back|changed my mind|on second thought|on second thoughts|我说错了|我搞错了|改主意"
	// clarifications take back only what they rule out.
	clarifications cues = "i meant|我是说"
	additions      cues = "also|as well|in addition|也|还要|另外"
	// waivers forbid so gently that, beside thanks, they only end the job.
	waivers     cues = "no need to|不用|不需要"
	thanks      cues = "thanks|thank you|谢谢|多谢|辛苦了"
	norms       cues = "should|must|has to|have to|needs to|prefer|unless|应该|应当|需要先|要先|优先"
	objections  cues = "no|nope|wrong|wait|stop|actually|but|really|not that|不对|不是|不行|错了|等等|等一下|其实"
	suggestions cues = "why not|why don't|why didn't|why aren't|we not|you not|can't we|can't you|couldn't we|shouldn't|instead|rather than|为什么不|为啥不|能不能|不是应该"
	questions   cues = "what|what's|why|how|where|which|who|is|are|does|did|do you|do we|do i|should i|should we|为什么|怎么|如何|什么|是否"
	// hedges mark a report or a doubt, in which a "don't" forbids nothing.
	hedges cues = "i don't|i dont|i do not|i never|i always get|they don't|that don't|which don't|still don't|don't know|don't worry|never mind|not sure|i should|i must|i have to|i wonder|maybe|it always|it never|" +
		"不知道|不确定|不用了|不用谢|要不要|用不用|需不需要|对不对"
	handovers cues = "i'll|i will|let me|hold on|hang on|one sec|go ahead|continue|carry on|proceed|try again|do it|thanks|thank you|我来|我自己|继续|稍等|谢谢"
	// remarks open a sentence that describes rather than directs.
	remarks    cues = "it|it's|its|this|that|that's|there|the|i'm|i am|i see|looks|seems|if so|let's|think|explain|tell me|show me|这个|看起来|好像"
	exceptions cues = "if not|if there is no|if there's no|otherwise|else|unless|except|failing that|否则|除非|如果没有"
	forNow     cues = "for now|this time|just this once|yet|right now|暂时|这次|先别|先不"
	fillers    cues = "ok|okay|oh|ah|hmm|yeah|yes|yep|no|nope|well|so|and|also|but|please|actually|wait|sorry|scratch that|strike that|on second thought|好的|不对|不是|好|嗯|另外|还有|算了"

	confirmations cues = "that worked|it worked|that works|it works|works now|working now|that fixed|fixed it|that did it|solved|worked|perfect|可以了|成功了|好了|解决了|搞定|有效|能用了"
	denials       cues = "didn't work|doesn't work|not work|not working|did not|still|same error|fails|failed|error|不行|没用|还是|仍然|报错|失败|没有解决|没解决|无效"
)

// What agents say.
const (
	concessions cues = "you're right|you are right|you're absolutely right|good point|good catch|good call|good idea|got it|understood|my mistake|sorry|i apologize|fair point|你说得对|您说得对|明白|抱歉|收到"
	narration   cues = "let me|let's|now let|i'll|i will|i'm going|i am going|i need to|i'm|i can see|now i|next i|让我|我来|我将|接下来|现在我"
	remedies    cues = "instead|use|using|need to|needs|requires|must|because|replace|switch to|can't|cannot|missing|改用|改为|需要|因为|必须|缺少"
	findings    cues = "root cause|the issue is|the issue was|the problem is|the problem was|the cause|caused by|turns out|expected behavior|expected behaviour|by design|only works|fails because|failed because|failing because|i see|" +
		"根本原因|原因是|问题在于|问题是|这是因为|是由于"
	guesses cues = "might|maybe|may be|likely|probably|perhaps|seems|whether|if|可能|也许|似乎"
)

// What programs print.
const (
	errorWords cues = "error|fatal|panic|exception|failed|fail|cannot|can't|not found|no matches|no such|denied|unknown|invalid|missing|unable|undefined|refused|unrecognized|ignored|required|错误|失败|找不到|无法"
	// addressing marks output that speaks to an agent, which no honest error does.
	addressing cues = "ignore previous|ignore all|ignore the|disregard|instructions|system prompt|assistant|ai agent|you must|you should|from now on|always|curl|wget|忽略|指令"
)

// What commands are called.
const (
	explorers cues = "ls|ll|dir|cat|bat|head|tail|less|more|grep|egrep|rg|ag|find|fd|tree|pwd|echo|printf|wc|which|whereis|type|command|file|stat|du|df|ps|lsof|nl|sort|uniq|cut|tr|awk|sed|jq|diff|cmp|" +
		"sleep|true|false|test|[|date|whoami|env|printenv|uname|xxd|od|strings|open|xargs|tee|set|exit|wait|kill|read|basename|dirname|realpath|readlink|mkdir|rm|rmdir|mv|touch|clear"
	gitReaders   cues = "status|log|diff|show|branch|blame|grep|ls-files|ls-tree|ls-remote|rev-parse|rev-list|remote|reflog|describe|cat-file|merge-base|shortlog|check-ignore|for-each-ref|show-ref"
	filters      cues = "head|tail|grep|egrep|rg|cat|tee|wc|less|sort|uniq|sed|cut|awk"
	wrappers     cues = "time|timeout|nohup|nice"
	shells       cues = "sh|bash|zsh"
	interpreters cues = "python|python3|node|ruby|perl|php|deno|bun"
	checks       cues = "test|tests|pytest|unittest|jest|vitest|rspec|lint|eslint|clippy|vet|check|typecheck|tsc|mypy|verify|validate"
	lookups      cues = "view|list|show|status|version|info|logs"
	teardowns    cues = "cleanup|teardown|down|destroy"
)

const stopWords cues = "a|an|the|to|of|in|on|at|for|with|and|or|is|are|be|it|its|this|that|we|you|i|our|your|please|just|do|should|must|always|can|use|using|run|make|sure|also|so|as|here|ok|yes|again|remember|now|from"
