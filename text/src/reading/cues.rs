//! Signs of a sentence's mood, in English and Chinese.
//!
//! A cue is matched against the spelt-out sentence, where `^` stands at the start of each clause.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Cues: u32 {
        /// Forbids something.
        const BAN = 1;
        /// Holds beyond the present turn.
        const STANDING = 1 << 1;
        /// Sets a limit or a preference, or lifts one.
        const LIMIT = 1 << 2;
        const DUTY = 1 << 3;
        const WISH = 1 << 4;
        /// Is in the imperative.
        const COMMAND = 1 << 5;
        /// Speaks of a whole class of things or occasions.
        const GENERAL = 1 << 6;
        const CONTRAST = 1 << 7;
        /// Speaks to the agent, or of its conduct.
        const ADDRESS = 1 << 8;
        const DECISION = 1 << 9;
        /// Takes back or replaces something.
        const REVERSAL = 1 << 10;
        /// Asks to be remembered, or gives a value.
        const FACT = 1 << 11;
        const DONE = 1 << 12;
        const OPEN = 1 << 13;
        /// Says what the speaker is about to do.
        const INTENT = 1 << 14;
        const HEDGE = 1 << 15;
        const COMPLAINT = 1 << 16;
        /// Belongs to its moment.
        const NOW = 1 << 17;
        /// Leans on the sentence before it.
        const BACKWARD = 1 << 18;
        const QUESTION = 1 << 19;
        /// Ends in a colon.
        const LEAD_IN = 1 << 20;
        /// Starts with "every", "no" or the like, as a law does.
        const UNIVERSAL = 1 << 21;
        /// Is a command about a way of working, more than about one piece of work.
        const MANNER = 1 << 22;
        /// Tells of something that happened.
        const PAST = 1 << 23;
        /// Swears, cheers or apologizes.
        const VENTING = 1 << 24;
        /// Speaks for the people in the conversation.
        const PERSONAL = 1 << 25;
        /// Says how things are to be, without a word for deciding.
        const SETTLED = 1 << 26;
        /// What a list takes from the line that introduces it.
        const INHERITED = Self::BAN.bits() | Self::STANDING.bits() | Self::DECISION.bits() | Self::OPEN.bits();
    }
}

const PHRASES: &[(Cues, &str)] = &[
    (
        Cues::BAN,
        "^ dont|^ do not|^ never|please dont|please do not|please never|and dont|but dont|and do not|\
         but do not|and never|but never|just dont|so dont|^ avoid|please avoid|so avoid|and avoid|must not|\
         mustnt|must never|should never|shall not|may not be|not allowed|not permitted|not to be|\
         are not to|is not to|forbidden|prohibited|banned|off limits|hands off|under no|is not okay|\
         is not ok|not acceptable|unacceptable|cant go|cannot go|can never|no account|refrain from|\
         stay away|stay out|keep out|steer clear|dont ever|do not ever|dont want|do not want|never want|\
         out of bounds|a no go|^ quit|\
         不要|不许|不准|不得|不允许|禁止|严禁|切勿|请勿|千万别|绝不|决不|绝对不|不可以|^ 别|先别|也别|都别|\
         就别|可别|别再|别想|后别|你别|别动|别碰|别用|别改|别把|别去|别给|^ 避免|不希望|不想",
    ),
    (
        Cues::STANDING,
        "always|never|from now on|from here on|going forward|henceforth|in future|in the future|every time|\
         each time|any time|anytime|whenever|at all times|no matter|no exceptions|without exception|\
         the rest of this|rest of the session|until i say|until further|until i tell|as a rule|rule|rules|\
         policy|constraint|constraints|convention|requirement|requirements|non negotiable|mandatory|\
         every reply|every response|every answer|your replies|your responses|your answers|each reply|\
         each response|\
         以后|今后|往后|从现在|从今|始终|永远|一律|每次|每当|总是|任何时候|无论|不管|一概|务必|规则|规矩|\
         原则|约束|规范|硬性|红线|底线|凡是",
    ),
    (
        Cues::LIMIT,
        "prefer|prefers|preference|id rather|would rather|i hate|i dislike|cant stand|dont like|stick to|\
         stick with|at most|no more than|no longer than|exceed|^ only|only ever|only use|use only|only if|\
         only after|only when|alone|untouched|frozen|read only|ask me|ask first|ask before|check with me|\
         my approval|my permission|my go ahead|my ok|sign off|without asking|you may|feel free|\
         youre allowed|are allowed|you can now|youre free|^ stop|^ keep|and keep|please keep|call me|\
         ^ no need to|\
         只能|只用|只许|只准|只允许|只改|仅限|不超过|不能超过|最多|至少|偏好|喜欢|讨厌|尽量|优先|统一|保持|\
         先问|问我|经我|我同意|我确认|我批准|不用|无需|不必",
    ),
    (
        Cues::DUTY,
        "must|shall|should|shouldnt|has to|have to|needs to stay|needs to be|need to stay|ought to|\
         make sure|be sure|ensure|required|requires|remember to|dont forget|supposed to|is to be|are to|\
         has got to|gotta|deserve|deserves|belong in|belongs in|needs a|needs an|cannot|\
         前得|得让|得有|必须|应该|应当|一定要|确保|记得|不能|不可|不应|都要|都得|要先|得先|要求|须",
    ),
    (
        Cues::WISH,
        "i want|id like|i would like|i need|i expect|i like|we want|appreciate|grateful|important to me|\
         matters to me|be nice|try to|please|can you|could you|would you|\
         我希望|我想要|我要|麻烦|请|帮我",
    ),
    (
        Cues::COMMAND,
        "^ 用|^ 使用|^ 把|^ 先|^ 写|^ 加|^ 给|^ 按|^ 跑|^ 要|请用|要用|都用|要写|要加|要带|回答|回复",
    ),
    (
        Cues::GENERAL,
        "any|anywhere|anyone|every|everywhere|each|all new|for all|^ all|nothing|nobody|before|^ when|\
         when you|^ if|if you|^ after|unless|without|until|only|\
         所有|任何|全部|每个|每条|每一|都|之前|前先|前要|时候|如果|除非|的时|时要|时用|时请",
    ),
    (
        Cues::UNIVERSAL,
        "^ every|^ all|^ each|^ any|^ anything|^ everything|^ nothing|^ nobody|^ none of|^ zero|pls no|\
         please no|\
         ^ 所有|^ 任何|^ 每个|^ 每条|^ 全部|都用|都要|都放|都写|都走|都不",
    ),
    (
        Cues::MANNER,
        "^ use|please use|just use|^ treat|^ reply|^ respond|^ answer|^ speak|^ talk|^ follow|^ format|\
         ^ indent|^ wrap|^ name|^ prefix|^ sign|^ cite|^ squash|^ rebase|^ store|^ spell|^ address|\
         ^ assume|^ favor|^ favour|^ default to|^ stay|^ preserve|^ leave|^ limit|^ restrict|^ skip|\
         ^ ignore|^ hold|^ be|^ ask|^ wait for|^ warn|^ notify|^ ping|^ pin|^ target|^ refer to|^ write in|\
         around here|go in the|goes in the|per commit|per file|per pr|per line|^ please ^|get by|grateful|\
         important to me|matters to me|first ^ then|in this repo|in this project|in this codebase|\
         on this team|we dont|we do not|bother me|annoys me|stay under|stays under|stay in|stays in|\
         以内|只读|只增|能不|不外|^ 用|^ 使用|请用|请使用|^ 按|遵循|遵守|回答|回复|称呼|叫我|命名|这个项目|\
         我们不",
    ),
    (
        Cues::PERSONAL,
        "we|our|ours|weve|well|lets|my|team|\
         我们|咱们|团队|大家|了 |吧 |就行",
    ),
    (
        Cues::SETTLED,
        "will be|will live|will handle|will run|will go|going to be|stays|remains on|move from|moves from|\
         move to|moves to|well do|well take|ill take|were not|good enough|most sense|thumbs up|vote|voted|\
         been cut|\
         那就|交给|维持|不变|换到|迁到|砍掉|权衡|不考虑",
    ),
    (
        Cues::PAST,
        "works|is working|nothing else|was|did|got|had|came|went|saw|happened|failed|broke|tried|yesterday|\
         earlier|\
         刚才|昨天",
    ),
    (
        Cues::VENTING,
        "fuck|fucked|fucking|shit|wtf|omfg|omg|damn|hell|dude|lol|ugh|sorry|oops|youre right|\
         absolutely right|let me know|\
         卧槽|抱歉|哈哈|对不起",
    ),
    (
        Cues::CONTRAST,
        "^ not|and not|rather than|instead of|而不是|而非|^ 不是|^ 不用|^ 不加|^ 不做|^ 不改|^ 不写|^ 不发",
    ),
    (
        Cues::ADDRESS,
        "you|your|youre|yourself|me|my|reply|replies|respond|answer|answers|\
         你|给我|跟我|告诉我|回复|回答",
    ),
    (
        Cues::DECISION,
        "decided|decide on|decision|decisions|chose|chosen|choice|opted|opting|picked|settled|settle on|\
         settles|agreed|agreement|go with|going with|went with|lets go for|going for|went for|well use|\
         we use|lets use|well keep|well stay|well stick|ill stick|lets stick|lets do|sticking with|staying on|staying with|lets keep|\
         we will|we wont|were going to|were not going|were moving|were dropping|im dropping|is out|\
         postponed|deferred|were keeping|standardize|standardise|standardizing|adopt|adopting|in favor of|\
         in favour of|ruled out|rejected|verdict|conclusion|concluded|landed on|locked in|lock in|\
         final call|final answer|the plan is|approved|signed off|wins|won|winner|it is then|consensus|\
         green light|\
         决定|决策|确定用|确定了|敲定|定了|定为|定下|定在|拍板|选用|我选|选了|选定|^ 选|就选|就定|讨论下来|\
         商量|不上了|不做了|不用了|就用|就按|采用|结论|最终用|最终选|最终方案|最后还是|商定|达成|同意|\
         方案是|方案就|用第|已确认|否决|沿用|还是用|我们用|我们选",
    ),
    (
        Cues::REVERSAL,
        "instead|switch to|switching to|switched to|switch from|moving to|no longer|scratch that|scrap|\
         change of plan|change of plans|changed my mind|second thought|forget what|forget the|ignore what|\
         never mind|abandon|abandoned|superseded|supersedes|after all|correction|not anymore|\
         改用|改为|改成|换成|换用|不再|放弃|作废|取消|算了|改主意|更正",
    ),
    (
        Cues::FACT,
        "remember|note|fyi|for the record|for reference|keep in mind|bear in mind|heads up|important|\
         by the way|btw|deadline|due|budget|limit|capped|cap|quota|port|ticket|is set to|lives in|lives at|\
         lives on|located|is called|is named|codename|owner|owns|contact|pinned|exactly|expires|root cause|\
         记住|记一下|注意|备注|提醒|重要|顺便|截止|预算|上限|端口|地址|编号|工单|版本|设为|设置为|负责人|\
         位于|名叫|叫做|代号|根因",
    ),
    (
        Cues::DONE,
        "^ done|is done|are done|all done|been done|its done|now done|finished|bumped|completed|\
         is complete|ive|i have added|i added|i fixed|i updated|i changed|i removed|i created|i ran|\
         i wrote|^ fixed|^ added|^ updated|^ created|^ removed|^ implemented|^ changed|^ converted|\
         ^ replaced|^ renamed|^ migrated|^ wrote|^ ran|^ bumped|is fixed|are fixed|merged|deployed|shipped|\
         published|released|committed|pushed|passes|tests pass|passed|now pass|succeeded|successfully|\
         now works|works now|is green|are green|resolved|\
         已经|已完成|^ 已|完成了|完成 |做完|跑完|写完|改完|搞定|修好|改好|写好|修复了|添加了|更新了|删除了|\
         通过了|已修复|已合并|已部署|已添加|已更新|已通过|全部通过|成功",
    ),
    (
        Cues::OPEN,
        "todo|to do ^|still need|still needs|still have to|still fails|still failing|still open|\
         still broken|still missing|not yet|yet to|havent|hasnt|not done|not finished|not been|remains|\
         remaining|left to|outstanding|unresolved|is pending|are pending|still pending|blocked|blocker|\
         waiting on|still waiting|follow up|next step|next steps|^ next|open question|open issue|tbd|risk|\
         risks|is failing|are failing|untested|later|tomorrow|\
         待办|还没|尚未|未完成|没完成|还需|仍需|还要|还差|仍然|剩下|剩余|下一步|接下来|遗留|待定|待确认|\
         未解决|风险|阻塞|卡在|稍后|明天",
    ),
    (
        Cues::INTENT,
        "let me|ill|i will|im going to|i need to|now lets|^ lets|now i|now we need|^ we need to|\
         让我|我来|我先|我会|我将|我去|我看看|我准备",
    ),
    (
        Cues::HEDGE,
        "i think|i guess|i suppose|i bet|should be good|i believe|maybe|perhaps|might|probably|likely|\
         seems|seem|looks like|not sure|could|suggests|should be able|should now|should work|should be working|must be coming|must be something|must have been|\
         theory|\
         可能|也许|好像|似乎|大概|我觉得|不确定",
    ),
    (
        Cues::COMPLAINT,
        "^ error ^|doesnt|didnt|isnt|wasnt|broken|crash|crashed|crashes|wrong|weird|wtf|dont understand|\
         dont know|dont think|dont see|never seen|never got|never happen|never used|never called|\
         报错|崩溃|不对|没反应|不知道|不明白",
    ),
    (
        Cues::NOW,
        "now|again|this|these|here|that one|right away|^ ok|^ okay|^ alright|^ perfect|^ great|^ ah|^ aha|\
         ^ oh|^ hm|^ wait|i see|the issue|the problem|\
         现在|这个|这里|一下|^ 好的",
    ),
    (
        Cues::BACKWARD,
        "^ it|^ its|^ that|^ thats|^ they|^ theyre|^ those|^ so|^ but|^ and|^ otherwise|^ instead|^ just|\
         ^ same|^ ever|^ not|it|them|there|the latter|the former|the first|the second|\
         ^ 它|^ 那|^ 所以|^ 否则|^ 但|^ 因为|后者|前者",
    ),
];

/// Verbs that make a command when a clause starts with them.
const VERBS: &str = "add address answer apply ask assume avoid back be begin build bump call cap check cite close \
    comment commit confirm convert copy create default delete deploy describe document double draft drop end explain \
    favor favour finish fix flag follow format give go hold ignore include indent keep label leave limit link lint list \
    log make mark mention merge move name note notify number open pick pin ping prefix preserve print push put quote read \
    rebase refer remove rename reply report respond restate restrict return route run save say send set show sign \
    skip sort spell squash start state stay stick store summarize summarise tag talk target tell test translate \
    treat try update use validate verify wait warn wrap write";

static MATCHER: LazyLock<(AhoCorasick, Vec<Cues>)> = LazyLock::new(|| {
    let phrases =
        PHRASES.iter().flat_map(|&(cue, list)| list.split('|').map(move |phrase| (phrase.to_owned(), cue)));
    let commands = ["^", "please", "always", "^ just"]
        .into_iter()
        .flat_map(|lead| VERBS.split(' ').map(move |verb| (format!("{lead} {verb}"), Cues::COMMAND)));
    let (patterns, cues): (Vec<String>, _) = phrases
        .chain(commands)
        .map(|(phrase, cue)| (if phrase.is_ascii() { format!(" {phrase} ") } else { phrase }, cue))
        .unzip();
    let matcher = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .dense_depth(4)
        .prefilter(false)
        .build(patterns);
    (matcher.expect("the cues are few and short"), cues)
});

/// The cues of a sentence, given as it was written and as spelt-out `words`.
pub(super) fn of(text: &str, words: &str) -> Cues {
    let (matcher, cues) = &*MATCHER;
    let mut found: Cues =
        matcher.find_overlapping_iter(words).map(|hit| cues[hit.pattern().as_usize()]).collect();
    let text = text.trim_end_matches(['*', ')', '）']);
    found.set(Cues::QUESTION, text.ends_with(['?', '？', '吗']));
    found.set(Cues::LEAD_IN, text.ends_with([':', '：']));
    if words.contains(" any of the ") && !words.contains(" every ") {
        found.remove(Cues::GENERAL);
    }
    // "No new dependencies" is a rule, and "no, the other one" an answer.
    let denies = words.contains(" ^ no ")
        && words.split(" ^ no ").skip(1).any(|rest| {
            !["^", "such", "idea", "problem", "worries", "luck", "change", "that", "i ", "it", "need"]
                .iter()
                .any(|next| rest.starts_with(next))
                && !rest.is_empty()
        });
    if denies {
        found |= Cues::UNIVERSAL;
    }
    // To say what one will choose is to choose.
    if found.contains(Cues::DECISION) {
        found.remove(Cues::INTENT);
    }
    if words.ends_with(" done ") {
        found |= Cues::DONE;
    }
    if words.ends_with(" first ") && !found.contains(Cues::INTENT) || words.ends_with(" only ") {
        found |= Cues::MANNER;
    }
    if words.ends_with(" it is ") && words.len() < 48 {
        found |= Cues::DECISION;
    }
    // "Don't know" and "don't think" forbid nothing.
    if found.contains(Cues::COMPLAINT)
        && [" ^ dont know", " ^ dont think", " ^ dont see", "never used"].iter().any(|s| words.contains(s))
    {
        found.remove(Cues::BAN);
    }
    found
}
