//! Every reason for which Sideband declines a request, with its words in each language.
//!
//! A refusal names the cause and the fix. One that lacks a language does not compile.

use std::{fmt, path::PathBuf};

use serde::{Deserialize, Serialize};
use sideband_events::{Address, Conflict, HostKind, RunConflict};
use ts_rs::TS;

use crate::{
    language::{Candidates, Language, Say, Typed},
    party::Party,
    viewer::Action,
};

macro_rules! refusals {
    ($($name:ident $({ $($field:ident: $kind:ty),* })? => $english:literal, $chinese:literal;)*) => {
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
        #[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
        pub enum Refusal {
            $($name $({ $($field: $kind),* })?,)*
        }

        impl Say for Refusal {
            fn say(&self, language: Language) -> String {
                match self {
                    $(Self::$name $({ $($field),* })? => {
                        $($(let $field = $field.say(language);)*)?
                        language.pick(format!($english), format!($chinese))
                    })*
                }
            }
        }
    };
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.say(Language::English))
    }
}

impl std::error::Error for Refusal {}

refusals! {
    // The typed line.
    CommandTooLong =>
        "the command is over 1 MB; shorten the focus",
        "命令超过 1 MB；请缩短重点";
    UnknownCommand { typed: Typed, nearest: String } =>
        "unknown command {typed}; did you mean `{nearest}`?",
        "未知命令 {typed}；是想输入 `{nearest}` 吗？";
    OptionNotTaken { verb: String, typed: Typed } =>
        "`{verb}` does not take {typed}; leave it out, or see `help`",
        "`{verb}` 不接受 {typed}；请去掉它，或查看 `help`";
    SecondJob { verb: String, typed: Typed } =>
        "stray word {typed}: `{verb}` takes one job; leave it out",
        "多余的词 {typed}：`{verb}` 只接受一个任务；请去掉它";
    StrayWord { verb: String, typed: Typed } =>
        "stray word {typed}: `{verb}` takes nothing more; leave it out",
        "多余的词 {typed}：`{verb}` 后面不需要内容；请去掉它";
    JobNeeded { verb: String } =>
        "`{verb}` needs a job: `{verb} JOB`; `status` lists them",
        "`{verb}` 需要一个任务：`{verb} JOB`；`status` 会列出任务";
    FocusTwice =>
        "--focus is given twice; put the whole focus in quotes",
        "--focus 出现了两次；请把整个重点放在引号里";
    FocusNeeded =>
        "--focus needs text, such as --focus \"release risks\"; quote text that starts with --",
        "--focus 需要文字，例如 --focus \"发布风险\"；以 -- 开头的文字请加引号";
    ValueNotTaken { typed: Typed } =>
        "{typed} takes no value; leave it out",
        "{typed} 不接受取值；请去掉它";
    Contradiction { one: String, other: String } =>
        "{one} and {other} contradict each other; keep one",
        "{one} 与 {other} 互相矛盾；请只保留一个";
    CountNeeded =>
        "--last needs a number of messages, such as --last 12",
        "--last 需要消息条数，例如 --last 12";
    NotACount { typed: String } =>
        "--last {typed} is not a number of messages; use 1 or more, such as --last 12, or --all",
        "--last {typed} 不是消息条数；请用 1 或更大的数，例如 --last 12，或改用 --all";
    DeliveryNeeded =>
        "--delivery needs quiet or wakeup",
        "--delivery 需要 quiet 或 wakeup";
    UnknownDelivery { typed: Typed } =>
        "unknown delivery {typed}; use --delivery quiet or --delivery wakeup",
        "未知的投递方式 {typed}；请用 --delivery quiet 或 --delivery wakeup";
    MisspeltOption { typed: Typed, nearest: String } =>
        "unknown option {typed}; did you mean --{nearest}?",
        "未知选项 {typed}；是想输入 --{nearest} 吗？";
    OptionInFocus { typed: Typed } =>
        "unknown option {typed}; if it is part of the focus, put the focus in quotes",
        "未知选项 {typed}；如果它是重点的一部分，请把重点放在引号里";
    UnknownOption { typed: Typed } =>
        "unknown option {typed}; `help` lists the options",
        "未知选项 {typed}；`help` 会列出所有选项";
    NameNeeded { prefix: String } =>
        "\"{prefix}:\" needs a name after it; `targets` lists them",
        "\"{prefix}:\" 后面需要名称；`targets` 会列出目标";
    TitleNeeded =>
        "\"@\" needs a Session's title after it; `targets` lists them",
        "\"@\" 后面需要会话标题；`targets` 会列出目标";
    UnclosedQuote =>
        "a quote is never closed; add the closing mark",
        "有一个引号没有闭合；请补上右引号";

    // The order.
    NoTarget =>
        "name a target, such as session:<id>, \"a title\" or new; `targets` lists them",
        "请指定目标，例如 session:<id>、\"标题\" 或 new；`targets` 会列出目标";
    NoTargetBeforeFocus =>
        "name a target before --focus, such as session:<id>, \"a title\" or new; `targets` lists them",
        "请在 --focus 之前指定目标，例如 session:<id>、\"标题\" 或 new；`targets` 会列出目标";
    TooManyTargets { max: usize } =>
        "at most {max} targets can be named at once",
        "一次最多指定 {max} 个目标";
    FocusTooLong { chars: usize, max: usize } =>
        "--focus has {chars} characters; shorten it to {max} (maxFocusChars)",
        "重点有 {chars} 个字符；请缩短到 {max} 个以内（maxFocusChars）";
    CountOutOfRange { count: u32, max: u32 } =>
        "--last {count} is out of range; use 1 to {max} (maxLastMessages), or --all",
        "--last {count} 超出范围；请用 1 到 {max}（maxLastMessages），或改用 --all";
    NoModel =>
        "no model is known for the summary: set `provider` and `model`, or use --no-model",
        "没有可用于总结的模型：请设置 `provider` 和 `model`，或使用 --no-model";
    UnusableSummarizer { why: String } =>
        "{why}",
        "无法使用这个总结模型：{why}";
    TooManyPending { pending: usize, max: usize } =>
        "{pending} jobs are pending and maxPendingJobs is {max}; wait, or cancel some",
        "有 {pending} 个任务未完成，而 maxPendingJobs 是 {max}；请等待，或取消一些";
    NothingNew { target: Party } =>
        "nothing is new since the last handoff to {target}",
        "自上次移交给 {target} 以来没有新消息";
    NoMessages =>
        "there are no visible messages to send",
        "没有可发送的可见消息";

    // Targets.
    AmbiguousTarget { typed: Typed, count: usize, candidates: Candidates } =>
        "{typed} is ambiguous: it names {count} conversations; use an id{candidates}",
        "{typed} 不唯一：它对应 {count} 个会话；请改用 id{candidates}";
    TargetIsSender { target: Party, candidates: Candidates } =>
        "{target} is the sender itself, so it takes no handoff{candidates}",
        "{target} 就是当前会话，不能接收移交{candidates}";
    TargetIsSubagent { target: Party, candidates: Candidates } =>
        "{target} is a subagent, so it takes no handoff{candidates}",
        "{target} 是子代理，不能接收移交{candidates}";
    TargetIsArchived { target: Party, candidates: Candidates } =>
        "{target} is archived, so it takes no handoff{candidates}",
        "{target} 已归档，不能接收移交{candidates}";
    PrefixTooShort { typed: Typed, min: usize, candidates: Candidates } =>
        "{typed} is too short: an id prefix needs {min} characters{candidates}",
        "{typed} 太短：id 前缀至少需要 {min} 个字符{candidates}";
    UnknownSession { typed: Typed, candidates: Candidates } =>
        "unknown target {typed}: no Session has that id or whole title; several words need quotes, and a focus needs --focus{candidates}",
        "未知目标 {typed}：没有会话使用这个 id 或完整标题；多个词请加引号，重点请用 --focus{candidates}";
    UnknownConversation { typed: Typed, host: HostKind, candidates: Candidates } =>
        "no conversation of {host} has the id or whole title {typed}; several words need quotes, and a focus needs --focus{candidates}",
        "{host} 中没有对话使用 id 或完整标题 {typed}；多个词请加引号，重点请用 --focus{candidates}";
    LatestIsNoTarget { candidates: Candidates } =>
        "`latest` names only a source, since it can change while you type; name the target by its id{candidates}",
        "`latest` 只能用作来源，因为它随时可能改变；请用 id 指定目标{candidates}";
    NotASource =>
        "a source is one conversation, such as claude:<id>, codex:latest or session:<id>",
        "来源必须是一个对话，例如 claude:<id>、codex:latest 或 session:<id>";
    SourceIsSubagent { source: Party } =>
        "{source} is a subagent; name the conversation that started it",
        "{source} 是子代理；请指定启动它的对话";
    NoLatest { folder: PathBuf } =>
        "no conversation was found in the project at {folder}; name one, as `targets` lists them",
        "在 {folder} 项目中没有找到对话；请按 `targets` 的列表指定一个";
    SeveralLatest { candidates: Candidates } =>
        "several conversations in this project were active in the last hour; name one with --from{candidates}",
        "此项目中有多个对话在最近一小时内活动过；请用 --from 指定一个{candidates}";
    UnreadableSource { source: Address, why: String } =>
        "{source} cannot be read: {why}",
        "无法读取 {source}：{why}";
    NewNeedsFolder =>
        "a new conversation takes its folder from the source, which has none; name a conversation",
        "新对话使用来源的文件夹，而来源没有文件夹；请指定一个对话";
    CannotStart { host: HostKind, why: String } =>
        "a new conversation of {host} would not get the capsule: {why}",
        "{host} 的新对话将收不到胶囊：{why}";
    NoteTooLong { chars: usize, max: usize } =>
        "the note has {chars} characters; shorten it to {max} (maxSummaryChars)",
        "便条有 {chars} 个字符；请缩短到 {max} 个以内（maxSummaryChars）";
    NoteNeeded =>
        "`note` needs a target and then text: note TARGET[,TARGET] TEXT",
        "`note` 需要目标和文字：note TARGET[,TARGET] TEXT";
    OneSourceNeeded =>
        "`pull` needs one source: pull SOURCE --focus QUESTION; `targets` lists them",
        "`pull` 需要一个来源：pull SOURCE --focus 问题；`targets` 会列出对话";
    UnknownPart { typed: Typed } =>
        "--with takes work, originals, received or all, and not {typed}",
        "--with 接受 work、originals、received 或 all，不接受 {typed}";
    UnknownHost { typed: Typed } =>
        "unknown host {typed}; use dsh, claude-code or codex",
        "未知宿主 {typed}；请用 dsh、claude-code 或 codex";
    QueryNeeded =>
        "say what to recall: some words to search for, or the number of a message",
        "请说明要查找什么：若干搜索词，或一条消息的编号";
    NoOriginals { job: String } =>
        "{job} came without its originals; its sender can send again with --with originals",
        "{job} 没有附带原始消息；发送方可以用 --with originals 重新发送";
    OriginalsErased { job: String } =>
        "the originals of {job} have been erased",
        "{job} 的原始消息已被清除";
    NotYetReceived { job: String } =>
        "only its receiver can recall from {job}, and only once it is received",
        "只有接收方才能查找 {job} 的原始消息，且须在接收之后";
    NoSuchMessage { count: usize } =>
        "there is no such message: they are numbered 1 to {count}",
        "没有这条消息：编号为 1 到 {count}";
    NoSuchPage { count: usize } =>
        "there is no such page: the last of that message is {count}",
        "没有这一页：该消息的最后一页是 {count}";
    RoomsOff =>
        "Room targets are turned off (allowRoomTargets)",
        "Room 目标已关闭（allowRoomTargets）";
    RoomNeedsLeader =>
        "only the Session that leads a Room can send to it",
        "只有主持 Room 的会话才能向它发送";
    NoRoomPlugin =>
        "Room targets need the Agent Team Room plugin (dsh-agent-team-room), which is not loaded",
        "Room 目标需要 Agent Team Room 插件（dsh-agent-team-room），但它没有加载";
    UnknownRoom { typed: Typed, candidates: Candidates } =>
        "unknown Room {typed}: this Session leads no open Room with that id{candidates}",
        "未知 Room {typed}：当前会话没有主持使用这个 id 的 Room{candidates}";
    AlwaysWakes =>
        "a Room always wakes its members, so it takes no quiet delivery; leave out --delivery quiet",
        "Room 总会唤醒成员，不能静默投递；请去掉 --delivery quiet";
    NoMembers { target: Party } =>
        "{target} has no members",
        "{target} 没有成员";
    TargetIsClient { target: Address } =>
        "{target} is this client itself, so it takes no handoff",
        "{target} 就是当前客户端，不能接收移交";
    UnknownClient { typed: Typed, candidates: Candidates } =>
        "unknown client {typed}: no MCP client has connected under that name{candidates}",
        "未知客户端 {typed}：没有 MCP 客户端用这个名称连接过{candidates}";
    NoSuchFolder { folder: PathBuf } =>
        "{folder} is not a folder; name the project's folder after the @",
        "{folder} 不是文件夹；请在 @ 之后写出项目的文件夹";
    ProjectNeeded { target: Address } =>
        "this conversation has no folder, so name the project: {target}@DIR",
        "当前会话没有文件夹，请指明项目：{target}@DIR";
    CannotWake { target: Party } =>
        "{target} cannot be woken: it reads its inbox itself; send it quiet",
        "{target} 无法唤醒：它自行读取收件箱；请静默发送";
    HolderUnknown { conversation: Address, host: HostKind } =>
        "several {host} processes run, and it is not known which has {conversation} open; open it in one of them",
        "有多个 {host} 进程在运行，无法确定哪一个打开了 {conversation}；请在其中一个里打开它";

    // Jobs.
    UnknownJob { typed: Typed } =>
        "no job matches {typed}; `status` lists them",
        "没有任务匹配 {typed}；`status` 会列出任务";
    AmbiguousJob { typed: Typed, ids: Vec<String> } =>
        "{typed} matches several jobs; type more of the id:{ids}",
        "{typed} 匹配多个任务；请输入更长的 id：{ids}";
    NoJobFits { action: Action } =>
        "there is no job to {action}",
        "没有可以{action}的任务";
    OnlyTheReceiver { action: Action, job: String } =>
        "only its receiver can {action} {job}; the sender uses `cancel`",
        "只有接收方能{action} {job}；发送方请用 `cancel`";
    OnlyTheSender { action: Action, job: String } =>
        "only its sender can {action} {job}; the receiver uses `dismiss`",
        "只有发送方能{action} {job}；接收方请用 `dismiss`";
    CannotAct { action: Action, job: String, conflict: Conflict } =>
        "cannot {action} {job}: {conflict}",
        "无法{action} {job}：{conflict}";
    CannotEdit { job: String, conflict: Conflict } =>
        "cannot edit {job}: {conflict}",
        "无法编辑 {job}：{conflict}";
    JobMovedOn { job: String, conflict: Conflict } =>
        "{job} has moved on: {conflict}",
        "{job} 的状态已改变：{conflict}";
    MayHaveRun { action: Action } =>
        "the engine restarted during this `{action}`, which may have taken effect; see `status` before you repeat it",
        "引擎在这次{action}期间重启，操作可能已生效；重复之前请先查看 `status`";
    EmptyEdit =>
        "the capsule would be empty; discard it instead",
        "摘要会变成空的；请改为放弃它";
    EditTooLong { chars: usize, max: usize } =>
        "the text has {chars} characters; shorten it to {max} (maxSummaryChars)",
        "文本有 {chars} 个字符；请缩短到 {max} 个以内（maxSummaryChars）";
    EditOverTargetLimit { excess: usize, target: Address } =>
        "the text is {excess} characters too long for {target}",
        "文本超出 {target} 的长度上限 {excess} 个字符";
    CancelledEarlier { job: String } =>
        "{job} was cancelled earlier; its target never saw it",
        "{job} 早已取消；目标从未看到它";
    AlreadyReceived { job: String, target: Party } =>
        "too late: {target} has received {job}",
        "来不及了：{target} 已收到 {job}";
    AlreadyDismissed { job: String } =>
        "{job} was dismissed by its receiver, so there is nothing to cancel",
        "{job} 已被接收方丢弃，无需取消";
    MayHaveBeenSeen { job: String, reason: String } =>
        "too late for {job}: {reason}",
        "来不及取消 {job}：{reason}";
    AlreadyFailed { job: String, reason: String } =>
        "{job} has already failed, so there is nothing to cancel: {reason}",
        "{job} 已经失败，无需取消：{reason}";
    CancelUndecided { job: String, target: Party } =>
        "it is not yet known whether {target} has {job}: it was being handed over. If it did not arrive, the cancel takes effect; `status` will tell",
        "尚不清楚 {target} 是否已收到 {job}：它正在交付。如果没有送到，取消会生效；`status` 会给出结果";
    AlreadySent { job: String, target: Party, reason: String } =>
        "too late: {job} has gone to {target}: {reason}",
        "来不及了：{job} 已发给 {target}：{reason}";
    ForgetUnfinishedJob { job: String, conflict: Conflict } =>
        "cannot forget {job}: {conflict}, and it still needs its text; cancel it first",
        "无法清除 {job}：{conflict}，仍需要它的文本；请先取消";
    ForgetUnfinishedRun { run: String, conflict: RunConflict } =>
        "cannot forget {run}: {conflict}, and it still needs its text; cancel it first",
        "无法清除 {run}：{conflict}，仍需要它的文本；请先取消";
    NothingToForget { id: String } =>
        "cannot forget {id}: it is no job and no run",
        "无法清除 {id}：它不是任务，也不是运行";

    // What a principal may do.
    OnlyAPerson =>
        "only a person can do this, not a model",
        "只有用户本人能这样做，模型不能";
    OnlyAClient =>
        "only an MCP client can do this",
        "只有 MCP 客户端能这样做";
    NotTheSource { source: Address } =>
        "only {source} itself, or the user in a terminal, can send from it",
        "只有 {source} 自己，或终端里的用户，才能从它发送";
    WrongProof =>
        "only its own record can end a conversation's claim, and only its word another reader's",
        "会话的领取只能由它自己的记录确认，其他读取方只能由它的回执确认";
    InvalidClientName { max: usize } =>
        "the client's name must be 1 to {max} lower-case letters, digits, `.`, `_` or `-`, and start with a letter or a digit; set SIDEBAND_HOST to such a name",
        "客户端名称必须是 1 到 {max} 个小写字母、数字、`.`、`_` 或 `-`，并以字母或数字开头；请把 SIDEBAND_HOST 设为这样的名称";
    ProjectOutOfReach =>
        "that folder is not in this project, or under an allowed root. The user can set allowedWorkspaceRoots",
        "该文件夹不在当前项目里，也不在允许的根目录下。用户可以设置 allowedWorkspaceRoots";
    WorkspaceOutOfReach { roots: String } =>
        "workspace must be the absolute path of a folder under an allowed root, and those are {roots}. The user can set allowedWorkspaceRoots or, while that is empty, add a workspace in DSH",
        "workspace 必须是允许的根目录（{roots}）下某个文件夹的绝对路径。用户可以设置 allowedWorkspaceRoots，或在它为空时在 DSH 里添加工作区";
    NoRoots =>
        "workspace must be the absolute path of a folder under an allowed root, and there is none yet. The user can set allowedWorkspaceRoots or, while that is empty, add a workspace in DSH",
        "workspace 必须是允许的根目录下某个文件夹的绝对路径，但目前还没有根目录。用户可以设置 allowedWorkspaceRoots，或在它为空时在 DSH 里添加工作区";
    WakeAbovePermission { target: Party, max: String } =>
        "{target} has more access than maxPermission ({max}), so a client cannot wake it; send it quiet",
        "{target} 的权限高于 maxPermission（{max}），客户端不能唤醒它；请静默发送";
    WakeAboveOwnPermission { target: Party } =>
        "{target} has, or may have, more access than this Session, so its model cannot wake it; send it quiet",
        "{target} 的权限高于（或可能高于）本会话，因此模型不能唤醒它；请静默发送";
    AgentSendsOff =>
        "the user has turned handoffs by the model off (agentSends); they can send with /sideband",
        "用户已关闭由模型发起的移交（agentSends）；用户可以用 /sideband 发送";
    ConversationUnknown =>
        "this host does not say which conversation calls; give `notes` or `messages`",
        "宿主没有说明是哪个对话在调用；请提供 `notes` 或 `messages`";
    ConversationOrText =>
        "`conversation` sends the conversation alone; put what matters in `focus`, or send the notes in a second call",
        "`conversation` 只发送对话本身；请把要点写在 `focus` 里，或另行发送便条";
    WakeLimit { target: Party, count: usize, minutes: usize } =>
        "wakeup rate limit: models have woken {target} {count} times in {minutes} minutes; send it quiet, or wait",
        "唤醒过于频繁：客户端在 {minutes} 分钟内已唤醒 {target} {count} 次；请静默发送，或稍后再试";

    // Tools.
    UnknownTool { typed: Typed } =>
        "unknown tool {typed}",
        "未知工具 {typed}";
    InvalidArguments { why: String } =>
        "invalid arguments: {why}",
        "参数无效：{why}";
    NothingGiven =>
        "give `notes`, `messages` or both, or set `conversation`",
        "请提供 `notes`、`messages` 或两者";
    LastIsZero =>
        "`last` must be 1 or more; leave it out to send every message",
        "`last` 必须是 1 或更大；不填则发送所有消息";

    // Runs.
    PermissionAboveMax { permission: String, max: String } =>
        "{permission} is more than maxPermission ({max}); ask for less, or have the user raise it in DSH",
        "{permission} 高于 maxPermission（{max}）；请降低要求，或请用户在 DSH 里调高它";
    PromptAbovePermission { session: String, max: String } =>
        "{session} has more access than maxPermission ({max}), so a client cannot prompt it",
        "{session} 的权限高于 maxPermission（{max}），客户端不能向它发送提示";
    UnknownRun { typed: Typed } =>
        "this client has no run {typed}; list_runs lists them",
        "这个客户端没有运行 {typed}；list_runs 会列出运行";
    CannotSteer { run: String, conflict: RunConflict } =>
        "cannot steer {run}: {conflict}",
        "无法给 {run} 追加指令：{conflict}";
    CannotCancelRun { run: String, conflict: RunConflict } =>
        "cannot cancel {run}: {conflict}",
        "无法取消 {run}：{conflict}";
    RunEndedFirst { status: String } =>
        "too late to cancel: {status}",
        "来不及取消：{status}";
    RunStillStopping { run: String } =>
        "{run} has been told to stop and has not yet; wait_run will tell",
        "已要求 {run} 停止，但它还没有停下；wait_run 会给出结果";
    TooManySteers { run: String, max: usize } =>
        "{run} has had {max} steers, which is the limit",
        "{run} 已有 {max} 条追加指令，达到上限";
    SteerLost { detail: String } =>
        "the steer did not reach the Session{detail}",
        "追加指令没有送达会话{detail}";
    SteerUndecided =>
        "it is not known whether the steer arrived; get_run says how the run stands",
        "不清楚追加指令是否已送达；get_run 会给出运行的状态";
    NotOwnSession =>
        "sessionId must be a Session that this client's own runs created; list_runs lists them",
        "sessionId 必须是这个客户端自己的运行创建的会话；list_runs 会列出它们";
    OtherWorkspace { session: String, workspace: PathBuf } =>
        "{session} works in {workspace}; name that workspace",
        "{session} 的工作区是 {workspace}；请指定该工作区";
    SessionBusy { session: String } =>
        "{session} is busy with a turn of the user's; try later",
        "{session} 正在处理用户的一轮对话；请稍后再试";
    SessionGone { session: String } =>
        "{session} has been archived or deleted; start a run without sessionId",
        "{session} 已归档或已删除；请不带 sessionId 开始新的运行";
    RunStillGoing { run: String } =>
        "{run} is still going in that Session; steer it, wait for it or cancel it",
        "{run} 仍在该会话中运行；请追加指令、等待或取消它";
    TooManyRuns { max: usize } =>
        "this client has {max} runs going, which is the limit; wait, or cancel some",
        "这个客户端已有 {max} 个运行，达到上限；请等待，或取消一些";
    EmptyTask =>
        "task is empty",
        "task 是空的";
    TaskTooLong { chars: usize, max: usize } =>
        "task has {chars} characters; shorten it to {max}",
        "task 有 {chars} 个字符；请缩短到 {max} 个以内";
    TaskLinksSession =>
        "task holds a `dsh-session:` link, which would pull in another Session's transcript; take it out",
        "task 含有 `dsh-session:` 链接，会引入另一个会话的记录；请去掉它";

    // Settings, setup and the engine itself.
    InvalidSettings { why: String } =>
        "invalid settings: {why}",
        "设置无效：{why}";
    InvalidSettingsFile { path: PathBuf, why: String } =>
        "{path}: {why}",
        "{path} 无效：{why}";
    SetupFailed { why: String } =>
        "{why}",
        "配置失败：{why}";
    OlderThanEngine { client: String, engine: String } =>
        "this is Sideband {client}, and Sideband {engine} runs the store: upgrade this one too",
        "这是 Sideband {client}，而存储由 Sideband {engine} 运行：请把这一份也升级";
}
