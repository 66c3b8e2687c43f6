// Generated from the Rust types: run `UPDATE=1 cargo test -p sideband-bridge --test generated`.

export const VERSION = "0.2.0";

export interface EngineMethods {
  hello: { params: Hello; result: Welcome };
  stop: { params: Stop; result: null };
  attach: { params: Attach; result: null };
  configure: { params: Configure; result: null };
  recordChanged: { params: RecordChanged; result: null };
  conversationsChanged: { params: ConversationsChanged; result: null };
  wakeDropped: { params: WakeDropped; result: null };
  runChanged: { params: RunChanged; result: null };
  prompt: { params: Prompt; result: Claimed };
  turnEnded: { params: TurnEnded; result: null };
  told: { params: Told; result: null };
  checkClaims: { params: CheckClaims; result: null };
  submit: { params: Submit; result: Array<Queued> };
  findSource: { params: FindSource; result: Address };
  sendFrom: { params: SendFrom; result: Array<Queued> };
  recall: { params: Recall; result: Recalled };
  targets: { params: ListTargets; result: Array<TargetInfo> };
  show: { params: ShowJob; result: Shown };
  awaitJob: { params: AwaitJob; result: Status };
  act: { params: Act; result: Status };
  claim: { params: ClaimRequest; result: Claimed };
  endClaim: { params: EndClaim; result: null };
  command: { params: SlashCommand; result: Reply };
  typed: { params: TypedCommand; result: Reply };
  register: { params: Register; result: null };
  callTool: { params: CallTool; result: ToolResult };
  forget: { params: Forget; result: Forgotten };
  rebuild: { params: Rebuild; result: number };
  relayDoctor: { params: RelayDoctor; result: DoctorReport };
  relayPlan: { params: RelayPlan; result: PlannedSetup };
  relayWrite: { params: RelayWrite; result: SetupOutcome };
  relayRemove: { params: RelayRemove; result: FileChange | null };
  relayCommand: { params: RelayCommand; result: Reply };
  relayToolApproval: { params: RelayToolApproval; result: string | null };
  relayTool: { params: RelayTool; result: SetupOutcome };
  setUp: { params: SetUp; result: Array<FileChange> };
  watch: { params: WatchJobs; result: FeedUpdate };
  inspect: { params: InspectJob; result: Inspection | null };
  choices: { params: GetChoices; result: Choices };
  handOff: { params: HandOff; result: string };
  edit: { params: EditJob; result: null };
  settings: { params: GetSettings; result: Settings };
  checkSettings: { params: CheckSettings; result: null };
}

export interface HostMethods {
  conversations: { params: ListConversations; result: Array<ConversationInfo> };
  workspaces: { params: ListWorkspaces; result: Array<string> };
  permission: { params: GetPermission; result: Permission | null };
  setMail: { params: Mail; result: null };
  look: { params: RecordQuery; result: Evidence };
  setWake: { params: Wake; result: null };
  create: { params: NewConversation; result: null };
  defaultModel: { params: GetDefaultModel; result: ModelName | null };
  complete: { params: Complete; result: Completion };
  rooms: { params: ListRooms; result: Array<RoomInfo> | null };
  sendToMember: { params: MemberMessage; result: null };
  beginRun: { params: BeginRun; result: null };
  steerRun: { params: RunPrompt; result: null };
  lookAtRun: { params: RunQuery; result: RunView };
  stopRun: { params: StopRun; result: null };
  url: { params: GetUrl; result: string | null };
  readConversation: { params: ReadConversation; result: Page };
  countConversation: { params: CountConversation; result: number };
  readWork: { params: ReadWork; result: Work };
  openConversation: { params: OpenConversation; result: OpenedConversation };
  closeConversation: { params: CloseConversation; result: null };
  trace: { params: TraceLine; result: null };
}

/**
 * Something to do to a job.
 */
export type Act = { principal: Principal, action: Action, 
/**
 * An id or a prefix. Absent: the latest job that the action fits.
 */
job: string | null, 
/**
 * For a retry: the summarizer to use. Absent: the one that a new job would get, unless this one used none.
 */
route?: Route, 
/**
 * For a retry: the source's model now.
 */
sourceRoute?: Route, };

/**
 * What a viewer can do to a job.
 */
export type Action = "cancel" | "retry" | "approve" | "dismiss" | "wake";

/**
 * One end of a handoff, written as `kind:name`.
 */
export type Address = string;

/**
 * What becomes of a handoff that a Session's model sends.
 */
export type AgentSends = "review" | "allow" | "off";

export type AskKind = "approval" | "question";

/**
 * Makes this connection a DSH host until it hangs up. It is answered once every inbox has been announced.
 */
export type Attach = { 
/**
 * DSH's process id.
 */
process: number, settings: Settings, 
/**
 * Absent without row `relay`.
 */
relay: RelaySettings | null, installation: Installation, };

/**
 * Who started a job. A model is trusted with less.
 */
export type Author = "person" | "model";

/**
 * Waits until a job is in its inbox, or the engine can take it no further by itself.
 */
export type AwaitJob = { principal: Principal, job: string, };

export type BeginRun = { prompt: RunPrompt, permission: Permission, workspace: string, 
/**
 * The title of the Session to create; absent if it exists.
 */
title: string | null, };

export type CallTool = { 
/**
 * New for each call. It names the claim or the jobs that the call makes, so a repeat makes nothing twice.
 */
id: string, principal: Principal, name: string, 
/**
 * As the model wrote them.
 */
arguments: Record<string, unknown>, };

/**
 * What someone may have meant, with what tells it from the others.
 */
export type Candidate = { folder: string | null, lastActive: string | null, firstPrompt: string | null, address: Address, title: string | null, };

export type Candidates = Array<Candidate>;

export type Capsule = { job: string, text: string, 
/**
 * One line for people: the source, then how the content starts.
 */
summary: string, };

/**
 * A conversation that the caller has frozen, and serves until its request is answered.
 */
export type CaptureRef = { id: string, 
/**
 * The source's log position at the command.
 */
boundary: number, };

/**
 * Looks now at each transcript that has a claim open, since none of them reports its own changes.
 */
export type CheckClaims = Record<symbol, never>;

/**
 * Refuses settings that the engine would not start with, so that they are never saved.
 */
export type CheckSettings = { settings: Settings, };

/**
 * What the picker and the form offer.
 */
export type Choices = { targets: Array<TargetInfo>, defaultLastMessages: number, maxLastMessages: number, };

/**
 * One attempt of a reader to take capsules in.
 */
export type Claim = { 
/**
 * Chosen by the reader, new for every attempt.
 */
id: string, proof: Proof, };

export type ClaimRequest = { principal: Principal, claim: Claim, 
/**
 * Take only this job. The owner, who has no inbox, takes one that was sent to standard output.
 */
job?: string, };

export type Claimed = { capsules: Array<Capsule>, 
/**
 * How many more wait, counted up to 200.
 */
left: number, };

export type CloseConversation = { capture: string, };

/**
 * How a command ended.
 */
export type CommandOutcome = "succeeded" | { "failed": { exitCode: number | null, } } | "unknown";

export type Complete = { model: ModelName, request: ModelRequest, };

/**
 * How a model call ended, in the provider's terms.
 */
export type Completion = { 
/**
 * The answer's text, which may hold inline reasoning.
 */
text: string, 
/**
 * The model produced reasoning apart from its text.
 */
reasoned: boolean, 
/**
 * It stopped at the token limit.
 */
truncated: boolean, usage: Usage, error: ModelError | null, };

/**
 * DSH's settings. With several DSH processes on one store, the latest to give them is followed.
 */
export type Configure = { settings: Settings, 
/**
 * Absent without row `relay`.
 */
relay: RelaySettings | null, installation: Installation, };

/**
 * Why a command changes nothing.
 */
export type Conflict = "unknown" | { "state": State } | "claimed" | "erased";

export type ConversationInfo = { id: string, title: string | null, 
/**
 * Its beginning, which is not redacted, and may have been rewound. It is for telling conversations apart.
 */
firstPrompt?: string, 
/**
 * The workspace's folder.
 */
cwd: string | null, running: boolean, 
/**
 * The host that answers has it open.
 */
loaded: boolean, archived: boolean, subagent: boolean, 
/**
 * A script started it, and no person.
 */
scripted?: boolean, 
/**
 * It has had no turn, so DSH's sidebar hides it.
 */
blank: boolean, 
/**
 * Milliseconds since 1970, of the last activity that is known without reading its record.
 */
updatedAt: number, };

/**
 * Some conversations may have been archived or deleted.
 */
export type ConversationsChanged = { host: HostKind, };

export type CountConversation = { capture: string, span: Span, };

/**
 * DSH's credentials file, which is never opened.
 */
export type Credentials = { path: string, exists: boolean, };

/**
 * The `dataDirectory` in effect.
 */
export type DataDirectory = { path: string, };

/**
 * Whether a capsule waits for the target's next turn or starts one.
 */
export type Delivery = "quiet" | "wakeup";

/**
 * The result of the `relay_doctor` tool.
 */
export type DoctorReport = { 
/**
 * Whether setup can produce a block that starts. If not, the first warning says why.
 */
ok: boolean, node: NodeCheck, package: RelayPackage, launcher: LauncherCheck, workspacePolicy: WorkspacePolicy, credentials: Credentials, dataDirectory: DataDirectory, warnings: Array<string>, };

/**
 * Replaces the text of a capsule in review.
 */
export type EditJob = { principal: Principal, job: string, text: string, 
/**
 * Absent: the originals do not go with an edited capsule.
 */
keepsOriginals?: boolean, };

/**
 * Ends the claim of a reader that keeps no record. If it hangs up first, the capsules go back.
 */
export type EndClaim = { claim: string, 
/**
 * False puts the capsules back: the reader could not pass them on.
 */
received: boolean, };

export type Ending = "completed" | "stopped" | "interrupted" | "tokenLimit" | "blocked" | "error" | "neverStarted" | "unreadable";

export type ErrorAnswer = { code: number, 
/**
 * In English.
 */
message: string, data?: ErrorData, };

export type ErrorData = { 
/**
 * What a program goes by. Nothing matches on the words.
 */
refusal: Refusal | null, chinese: string, };

/**
 * What one look at a conversation's record found. A host extracts this, and concludes nothing.
 */
export type Evidence = { 
/**
 * The jobs whose capsules are in the record, on disk, where every later request finds them.
 */
logged: Array<string>, 
/**
 * The jobs whose capsules the host has in hand, and may yet keep or drop.
 */
queued: Array<string>, 
/**
 * The host is in the middle of taking messages in.
 */
busy: boolean, 
/**
 * The record shows an end of the turn that made the claim, so a busy host is busy with a later one.
 */
attemptEnded: boolean, 
/**
 * Why the record, or a part of it, could not be read or has a shape that this version does not know.
 */
unreadable: string | null, };

/**
 * The kinds of failure.
 */
export type Fault = "rateLimit" | "server" | "transport" | "timeout" | "empty" | "cutOff" | "reasoningOnly" | "overflow" | "auth" | "quota" | "rejected" | "refused" | "toolCall" | "repetition" | "noSummary" | "target" | "members" | "stopped" | "store" | "noMatch" | "internal";

export type FeedUpdate = { 
/**
 * A place in the log, so it holds across a restart of the engine.
 */
cursor: number, 
/**
 * `jobs` replaces all that the page had.
 */
whole: boolean, jobs: Array<JobView>, 
/**
 * Capsules that their senders took back.
 */
gone: Array<string>, };

/**
 * The change of one file, without its contents.
 */
export type FileChange = { path: string, 
/**
 * The SHA-256 of the old bytes in hex, or none if there was no file.
 */
before: string | null, 
/**
 * The SHA-256 of the new bytes in hex.
 */
after: string, };

/**
 * The conversation that a person names as a source.
 */
export type FindSource = { principal: Principal, 
/**
 * Absent: the one that they last worked in, in this project.
 */
name: Target | null, };

/**
 * Erases the text of finished jobs and runs.
 */
export type Forget = { principal: Principal, 
/**
 * Whole ids.
 */
ids: Array<string>, };

/**
 * What `forget` did.
 */
export type Forgotten = { forgotten: Array<string>, 
/**
 * Those that had been forgotten before.
 */
already: Array<string>, 
/**
 * Why each of the rest keeps its text.
 */
refused: Array<Refusal>, 
/**
 * Stored texts that nothing else held.
 */
deleted: number, 
/**
 * How many other jobs and runs still hold some of their text.
 */
sharers: number, 
/**
 * Those that hold most of it.
 */
sharedWith: Array<Sharer>, 
/**
 * The deleted text has left every file. False while a reader holds the store's old pages.
 */
complete: boolean, };

export type GetChoices = { principal: Principal, };

export type GetDefaultModel = Record<symbol, never>;

export type GetPermission = { conversation: string, };

/**
 * The settings in force, with every default filled in.
 */
export type GetSettings = Record<symbol, never>;

export type GetUrl = Record<symbol, never>;

/**
 * Queues the form's jobs, and answers as `/sideband send` does.
 */
export type HandOff = { 
/**
 * New for each form. Sending the same one again queues nothing twice.
 */
request: string, source: Source, capture: CaptureRef, form: HandoffForm, };

/**
 * The form, as it was filled in. What is absent takes its default.
 */
export type HandoffForm = { 
/**
 * Addresses, or `new`.
 */
targets: Array<string>, scope?: Scope, focus?: string, delivery?: Delivery, preview: boolean, with?: With, 
/**
 * Text to send in the place of any message.
 */
note?: string, 
/**
 * The conversation to pull from, in the place of any target.
 */
from?: string, };

/**
 * A client's first request. Its shape and its answer's never change, so that any two versions can meet.
 */
export type Hello = { version: string, 
/**
 * The client's variables: its keys, proxies and hosts' homes. They are kept in memory alone.
 */
environment: Record<string, string | undefined>, };

/**
 * A program that holds conversations.
 */
export type HostKind = "dsh" | "claude-code" | "codex";

/**
 * One job in full; nothing if it is not this Session's, as in a fork.
 */
export type InspectJob = { principal: Principal, job: string, };

/**
 * A job with its capsule and its history.
 */
export type Inspection = { job: JobView, 
/**
 * Header and body, as the target gets them; absent before there is a summary, and after erasure.
 */
capsule: string | null, timeline: Array<JobStep>, };

/**
 * What the running plugin knows, and records in the store for the command line.
 *
 * A command line that never saw DSH knows only the home and its own path.
 */
export type Installation = { 
/**
 * DSH's home folder.
 */
dshHome: string, 
/**
 * The `sideband` executable.
 */
binary: string, 
/**
 * The Node executable that runs DSH: `process.execPath`.
 */
node?: string, 
/**
 * Its version: `process.version`.
 */
nodeVersion?: string, 
/**
 * DSH's entry script: `process.argv[1]`.
 */
dshEntry?: string, 
/**
 * The version of the running DSH.
 */
dshVersion?: string, 
/**
 * The folder of the plugin's package, which holds `package.json` and `lib/`.
 */
packageDir?: string, 
/**
 * The store, if it is not `$DSH_HOME/sideband`.
 */
store?: string, 
/**
 * The value of `DSH_MCP_WORKSPACE_ROOTS`: folders, separated as in `PATH`.
 */
envWorkspaceRoots?: string, 
/**
 * The value of `DSH_MCP_CREDENTIALS_PATH`.
 */
envCredentialsPath?: string, 
/**
 * The value of `DSH_MCP_DATA_DIR`.
 */
envDataDir?: string, };

/**
 * An event, with those of its particulars that people care about.
 */
export type JobStep = { seq: number, at: string, 
/**
 * The event's type, as stored.
 */
type: string, 
/**
 * Messages, parts or members, or the number of the attempt.
 */
count: number | null, usage: Usage | null, fault: Fault | null, detail: string | null, member: MemberView | null, };

export type JobView = { status: Status, 
/**
 * The job's first event, which orders jobs.
 */
firstSeq: number, 
/**
 * Its last, which orders views of one job.
 */
lastSeq: number, 
/**
 * The viewer sent it.
 */
sent: boolean, 
/**
 * The provider's or the host's own words about the fault.
 */
detail: string | null, cancelRequested: boolean, callsAModel: boolean, 
/**
 * Secrets taken out.
 */
redacted: number, members: Array<MemberView>, };

export type Language = "en" | "zh";

/**
 * One entry in a host's list of MCP servers, with the keys and values that the host's file holds.
 */
export type LaunchBlock = { 
/**
 * `stdio`, for Cursor, which asks for it.
 */
type?: string, command: string, args: Array<string>, 
/**
 * For Codex with the `npx` launcher. A value that the user has set is kept.
 */
startup_timeout_sec?: number, env: { [key in string]: string }, };

/**
 * How a host starts the server: through the running DSH, through `npx`, or directly.
 */
export type Launcher = "dsh" | "npx" | "direct";

/**
 * DSH's entry script.
 */
export type LauncherCheck = { entry: string | null, 
/**
 * Whether the entry is an absolute path. Unrelated to the launcher named `direct`.
 */
direct: boolean, exists: boolean, 
/**
 * Always false: no block runs through a shell.
 */
shell: boolean, };

/**
 * What the sender may expect to be in a handoff, and is not.
 */
export type LeftOut = { 
/**
 * Messages before the default scope.
 */
earlier: boolean, 
/**
 * Capsules that the source received.
 */
received: boolean, };

export type ListConversations = { 
/**
 * Absent: all of them.
 */
ids: Array<string> | null, };

export type ListRooms = { leader: string, };

export type ListTargets = { principal: Principal, };

export type ListWorkspaces = Record<symbol, never>;

export type Mail = { conversation: string, waiting: boolean, };

/**
 * A program that starts MCP servers.
 */
export type McpHost = "codex" | "cursor" | "claude-code";

export type MemberCode = "waiting" | "sending" | "sent" | "received" | "refused" | "unknown";

export type MemberInfo = { id: string, name: string, session: string | null, };

export type MemberMessage = { leader: string, room: string, member: string, text: string, };

export type MemberStatus = { id: string, name: string, outcome: string, };

export type MemberView = { id: string, name: string | null, outcome: MemberCode, detail: string | null, };

export type ModelError = { 
/**
 * DSH's failure code, or the endpoint's own.
 */
code: string, status: number | null, message: string, retryAfterMs: number | null, };

export type ModelName = { provider: string, model: string, };

export type ModelRequest = { system: string, user: string, maxTokens: number, };

export type NewConversation = { id: string, title: string, 
/**
 * The conversation whose workspace and agent preset it takes.
 */
like: string | null, 
/**
 * Its workspace, where it is like no other.
 */
folder: string | null, };

/**
 * The Node that runs DSH.
 */
export type NodeCheck = { version: string | null, execPath: string | null, available: boolean, };

/**
 * Freezes a conversation without loading it, until [`CloseConversation`] or the end of the connection.
 */
export type OpenConversation = { conversation: string, };

export type OpenedConversation = { source: Source, capture: string, boundary: number, };

/**
 * What to send, and where.
 */
export type Order = { targets: Array<Target>, 
/**
 * Absent: the last `defaultLastMessages`, and back to the user's latest request.
 */
scope: Scope | null, focus: string | null, 
/**
 * Absent: quiet, except to a Room.
 */
delivery: Delivery | null, preview: boolean, 
/**
 * Absent: the configured route, else the source's.
 */
route: Route | null, 
/**
 * Settings for this order alone, as they were typed.
 */
set: { [key in string]: string }, with: With, 
/**
 * Text to send as it is, in the place of any message.
 */
note: string | null, };

export type Page = { messages: Array<VisibleMessage>, 
/**
 * The span has no more.
 */
done: boolean, };

/**
 * An address, with its title at the time. The title of `agent:<name>` is its project's folder.
 */
export type Party = { address: Address, title: string | null, };

/**
 * DSH's permission presets, from least to most access.
 */
export type Permission = "read-only" | "workspace-write" | "danger-full-access";

export type PlannedSetup = { 
/**
 * The host's file.
 */
path: string, 
/**
 * The files that would change. Empty if all is as it should be.
 */
changes: Array<FileChange>, 
/**
 * A unified diff for people to read, not to apply.
 *
 * Of the host's file it shows only the keys that setup maintains, in our entry.
 */
diff: string, 
/**
 * What may still keep the host from connecting.
 */
warnings: Array<string>, };

/**
 * `folder` is where it works, which gives its project.
 */
export type Principal = { "kind": "owner", folder: string | null, } | { "kind": "person", conversation: Address, folder: string | null, } | { "kind": "model", conversation: Address, folder: string | null, } | { "kind": "client", name: string, conversation: Address | null, folder: string | null, };

export type Progress = "working" | "parked" | "over";

/**
 * Settles what became of earlier capsules, and claims those that go with this prompt.
 */
export type Prompt = { conversation: Address, folder: string | null, 
/**
 * Codex's id of the turn.
 */
turn: string | null, 
/**
 * The job that a start line names.
 */
job: string | null, witness: Witness, };

/**
 * What ends a claim.
 */
export type Proof = { "record": { 
/**
 * The record's length at the claim, from which the capsule is looked for.
 */
position: number, 
/**
 * Where the host numbers its turns.
 */
turn: number | null, 
/**
 * The reader, where the target is an inbox that several share.
 */
conversation?: Address, } } | "word";

/**
 * A job that is on disk.
 */
export type Queued = { id: string, source: Party, target: Party, 
/**
 * Where the source works.
 */
folder: string | null, leftOut: LeftOut, };

/**
 * How far a prompt got.
 */
export type Reached = "nothing" | "queue" | "model";

/**
 * Goes to the client that submitted the capture, which need not be the plugin.
 */
export type ReadConversation = { capture: string, span: Span, };

/**
 * The span's `skip` is 0.
 */
export type ReadWork = { capture: string, span: Span, };

/**
 * Makes every projection anew from the log. The answer is the number of events.
 */
export type Rebuild = { principal: Principal, };

export type Recall = { principal: Principal, 
/**
 * An id or a prefix.
 */
job: string, query: string | null, 
/**
 * The position that a built-in capsule shows. The oldest is 1.
 */
message: number | null, 
/**
 * Of a message that is too long for one answer. The first is 1.
 */
page: number | null, };

export type Recalled = { job: string, 
/**
 * The positions of the messages that `text` quotes, the best match first.
 */
messages: Array<number>, text: string, };

/**
 * What the caller owes for a result: `endClaim`, without `received` if the result was lost.
 */
export type Receipt = { claim: string, 
/**
 * The capsules that the result completes. With none, pages are still to come, and the claim goes on.
 */
jobs: Array<string>, };

/**
 * A `look` at this conversation may have a new answer.
 */
export type RecordChanged = { conversation: Address, };

export type RecordQuery = { conversation: string, sought: Sought, 
/**
 * Job ids.
 */
jobs: Array<string>, };

export type Refusal = { "kind": "commandTooLong" } | { "kind": "unknownCommand", typed: Typed, nearest: string, } | { "kind": "optionNotTaken", verb: string, typed: Typed, } | { "kind": "secondJob", verb: string, typed: Typed, } | { "kind": "strayWord", verb: string, typed: Typed, } | { "kind": "jobNeeded", verb: string, } | { "kind": "focusTwice" } | { "kind": "focusNeeded" } | { "kind": "valueNotTaken", typed: Typed, } | { "kind": "contradiction", one: string, other: string, } | { "kind": "countNeeded" } | { "kind": "notACount", typed: string, } | { "kind": "deliveryNeeded" } | { "kind": "unknownDelivery", typed: Typed, } | { "kind": "misspeltOption", typed: Typed, nearest: string, } | { "kind": "optionInFocus", typed: Typed, } | { "kind": "unknownOption", typed: Typed, } | { "kind": "nameNeeded", prefix: string, } | { "kind": "titleNeeded" } | { "kind": "unclosedQuote" } | { "kind": "noTarget" } | { "kind": "noTargetBeforeFocus" } | { "kind": "tooManyTargets", max: number, } | { "kind": "focusTooLong", chars: number, max: number, } | { "kind": "countOutOfRange", count: number, max: number, } | { "kind": "noModel" } | { "kind": "unusableSummarizer", why: string, } | { "kind": "tooManyPending", pending: number, max: number, } | { "kind": "nothingNew", target: Party, } | { "kind": "noMessages" } | { "kind": "ambiguousTarget", typed: Typed, count: number, candidates: Candidates, } | { "kind": "targetIsSender", target: Party, candidates: Candidates, } | { "kind": "targetIsSubagent", target: Party, candidates: Candidates, } | { "kind": "targetIsArchived", target: Party, candidates: Candidates, } | { "kind": "prefixTooShort", typed: Typed, min: number, candidates: Candidates, } | { "kind": "unknownSession", typed: Typed, candidates: Candidates, } | { "kind": "unknownConversation", typed: Typed, host: HostKind, candidates: Candidates, } | { "kind": "latestIsNoTarget", candidates: Candidates, } | { "kind": "notASource" } | { "kind": "sourceIsSubagent", source: Party, } | { "kind": "noLatest", folder: string, } | { "kind": "severalLatest", candidates: Candidates, } | { "kind": "unreadableSource", source: Address, why: string, } | { "kind": "newNeedsFolder" } | { "kind": "cannotStart", host: HostKind, why: string, } | { "kind": "noteTooLong", chars: number, max: number, } | { "kind": "noteNeeded" } | { "kind": "oneSourceNeeded" } | { "kind": "unknownPart", typed: Typed, } | { "kind": "unknownHost", typed: Typed, } | { "kind": "queryNeeded" } | { "kind": "noOriginals", job: string, } | { "kind": "originalsErased", job: string, } | { "kind": "notYetReceived", job: string, } | { "kind": "noSuchMessage", count: number, } | { "kind": "noSuchPage", count: number, } | { "kind": "roomsOff" } | { "kind": "roomNeedsLeader" } | { "kind": "noRoomPlugin" } | { "kind": "unknownRoom", typed: Typed, candidates: Candidates, } | { "kind": "alwaysWakes" } | { "kind": "noMembers", target: Party, } | { "kind": "targetIsClient", target: Address, } | { "kind": "unknownClient", typed: Typed, candidates: Candidates, } | { "kind": "noSuchFolder", folder: string, } | { "kind": "projectNeeded", target: Address, } | { "kind": "cannotWake", target: Party, } | { "kind": "holderUnknown", conversation: Address, host: HostKind, } | { "kind": "unknownJob", typed: Typed, } | { "kind": "ambiguousJob", typed: Typed, ids: Array<string>, } | { "kind": "noJobFits", action: Action, } | { "kind": "onlyTheReceiver", action: Action, job: string, } | { "kind": "onlyTheSender", action: Action, job: string, } | { "kind": "cannotAct", action: Action, job: string, conflict: Conflict, } | { "kind": "cannotEdit", job: string, conflict: Conflict, } | { "kind": "jobMovedOn", job: string, conflict: Conflict, } | { "kind": "mayHaveRun", action: Action, } | { "kind": "emptyEdit" } | { "kind": "editTooLong", chars: number, max: number, } | { "kind": "editOverTargetLimit", excess: number, target: Address, } | { "kind": "cancelledEarlier", job: string, } | { "kind": "alreadyReceived", job: string, target: Party, } | { "kind": "alreadyDismissed", job: string, } | { "kind": "mayHaveBeenSeen", job: string, reason: string, } | { "kind": "alreadyFailed", job: string, reason: string, } | { "kind": "cancelUndecided", job: string, target: Party, } | { "kind": "alreadySent", job: string, target: Party, reason: string, } | { "kind": "forgetUnfinishedJob", job: string, conflict: Conflict, } | { "kind": "forgetUnfinishedRun", run: string, conflict: RunConflict, } | { "kind": "nothingToForget", id: string, } | { "kind": "onlyAPerson" } | { "kind": "onlyAClient" } | { "kind": "notTheSource", source: Address, } | { "kind": "wrongProof" } | { "kind": "invalidClientName", max: number, } | { "kind": "projectOutOfReach" } | { "kind": "workspaceOutOfReach", roots: string, } | { "kind": "noRoots" } | { "kind": "wakeAbovePermission", target: Party, max: string, } | { "kind": "wakeAboveOwnPermission", target: Party, } | { "kind": "agentSendsOff" } | { "kind": "conversationUnknown" } | { "kind": "conversationOrText" } | { "kind": "wakeLimit", target: Party, count: number, minutes: number, } | { "kind": "unknownTool", typed: Typed, } | { "kind": "invalidArguments", why: string, } | { "kind": "nothingGiven" } | { "kind": "lastIsZero" } | { "kind": "permissionAboveMax", permission: string, max: string, } | { "kind": "promptAbovePermission", session: string, max: string, } | { "kind": "unknownRun", typed: Typed, } | { "kind": "cannotSteer", run: string, conflict: RunConflict, } | { "kind": "cannotCancelRun", run: string, conflict: RunConflict, } | { "kind": "runEndedFirst", status: string, } | { "kind": "runStillStopping", run: string, } | { "kind": "tooManySteers", run: string, max: number, } | { "kind": "steerLost", detail: string, } | { "kind": "steerUndecided" } | { "kind": "notOwnSession" } | { "kind": "otherWorkspace", session: string, workspace: string, } | { "kind": "sessionBusy", session: string, } | { "kind": "sessionGone", session: string, } | { "kind": "runStillGoing", run: string, } | { "kind": "tooManyRuns", max: number, } | { "kind": "emptyTask" } | { "kind": "taskTooLong", chars: number, max: number, } | { "kind": "taskLinksSession" } | { "kind": "invalidSettings", why: string, } | { "kind": "invalidSettingsFile", path: string, why: string, } | { "kind": "setupFailed", why: string, } | { "kind": "olderThanEngine", client: string, engine: string, };

/**
 * An MCP client gives its name, which makes `agent:<name>` a target.
 */
export type Register = { principal: Principal, };

/**
 * What follows `/relay-setup`.
 */
export type RelayCommand = { line: string, };

/**
 * Starts no process, and opens no credentials.
 */
export type RelayDoctor = Record<symbol, never>;

/**
 * The plugin's package.
 */
export type RelayPackage = { name: string, version: string, };

/**
 * Shows what `relayWrite` would do, and fails where that would.
 */
export type RelayPlan = RelayWrite;

/**
 * Takes our entry out of a host's file. Gives nothing if it was not there.
 */
export type RelayRemove = { principal: Principal, installation: Installation, host: McpHost, path: string, };

/**
 * Row `relay` of `cordis.patch.yml`.
 */
export type RelaySettings = { 
/**
 * The name of our entry in a host's list of MCP servers.
 */
mcpServerName: string, 
/**
 * The absolute path of the file that `/relay-setup` writes. Unset, it only prints.
 */
mcpConfigPath?: string, 
/**
 * Absolute folders that MCP clients may work in. Empty reads `DSH_MCP_WORKSPACE_ROOTS`.
 */
allowedWorkspaceRoots: Array<string>, 
/**
 * DSH's credentials file. Unset: `DSH_MCP_CREDENTIALS_PATH`, else `$DSH_HOME/.credentials.yaml`.
 */
credentialsPath?: string, 
/**
 * Reported and passed on. Unset: `DSH_MCP_DATA_DIR`, else `$DSH_HOME/codex-services`.
 */
dataDirectory?: string, 
/**
 * The package that the `npx` launcher runs. Setting it selects that launcher.
 */
dshPackage?: string, 
/**
 * The host that `/relay-setup` writes for.
 */
host: McpHost, 
/**
 * The highest permission preset that an MCP client may ask for.
 */
maxPermission: Permission, 
/**
 * How hosts start the server. Unset: `npx` if `dshPackage` is set, else `dsh`.
 */
launcher?: Launcher, };

/**
 * The arguments of `relay_write_mcp_config`, as a model wrote them. With no `path`, no host's file is written.
 */
export type RelayTool = { host: McpHost, path?: string, };

/**
 * Gives what the user must approve before `relayTool`, if anything. It fails where that call would.
 */
export type RelayToolApproval = { 
/**
 * The calling Session, if there is one.
 */
session: string | null, call: RelayTool, };

/**
 * Writes a host's entry, and the `codex` profile if its launcher needs that.
 */
export type RelayWrite = { principal: Principal, 
/**
 * The caller's own, for a store that DSH has never run on.
 */
installation?: Installation, host: McpHost, 
/**
 * Absent: `mcpConfigPath` for the configured host, else the host's usual file.
 */
path?: string, 
/**
 * Absent: the configured one.
 */
launcher?: Launcher, };

/**
 * A slash command's result, as DSH takes it.
 */
export type Reply = { "kind": "success", "text": string } | { "kind": "error", "text": string };

/**
 * Who wrote a message.
 */
export type Role = "user" | "assistant";

export type RoomInfo = { id: string, name: string, 
/**
 * The Room's limit on one message, in UTF-16 units.
 */
maxChars: number, 
/**
 * Without the leader and without removed members.
 */
members: Array<MemberInfo>, };

/**
 * What writes the summary.
 */
export type Route = { "kind": "host", provider: string, model: string, } | { "kind": "endpoint", url: string, model: string, keyEnv: string | null, } | { "kind": "login", host: HostKind, model: string | null, home: string, } | { "kind": "builtIn" } | { "kind": "verbatim" };

/**
 * A look at this Session's run may have a new answer.
 */
export type RunChanged = { session: string, };

/**
 * Why a command changes nothing.
 */
export type RunConflict = "unknown" | { "state": RunState } | "cancelling" | "steering" | "erased";

export type RunPrompt = { session: string, 
/**
 * Marks the message in the Session's log.
 */
id: string, text: string, };

export type RunQuery = { session: string, 
/**
 * The ids of the task and of each steer, in order.
 */
prompts: Array<string>, };

/**
 * The states that clients see.
 */
export type RunState = "starting" | "running" | "waiting" | "succeeded" | "failed" | "cancelled";

/**
 * What a Session's log says about a run.
 */
export type RunView = { 
/**
 * For each of the query's prompts.
 */
reached: Array<Reached>, progress: Progress, 
/**
 * How the last turn that concerned the run ended.
 */
ending: Ending | null, 
/**
 * The words of that turn's error.
 */
detail: string | null, 
/**
 * The model's last visible text.
 */
answer: string | null, ask: [AskKind, string] | null, };

/**
 * Which visible messages were asked for.
 */
export type Scope = { "last": number } | "all" | "new" | "note";

/**
 * [`Submit`], for a conversation that the engine is to read from its host.
 */
export type SendFrom = { request: string, principal: Principal, source: Address, order: Order, };

/**
 * Puts Sideband into Claude Code and Codex, or takes it out. The caller's variables say where their homes are.
 */
export type SetUp = { principal: Principal, folder: string, hosts: Array<"claude-code" | "codex">, 
/**
 * The program to install. Absent for a removal, which with no `hosts` takes out everything.
 */
executable: string | null, };

/**
 * The settings of row `sideband`. The `$data` bound in the schema is Ajv's extension.
 */
export type Settings = { 
/**
 * With `model`, the summarizer's route. Empty uses the source Session's.
 */
provider: string, model: string, defaultLastMessages: number, maxLastMessages: number, 
/**
 * Transcript per model call.
 */
maxInputChars: number, maxFocusChars: number, maxOutputTokens: number, maxSummaryChars: number, 
/**
 * Per model call.
 */
summarizationTimeoutMs: number, 
/**
 * Model calls at once.
 */
concurrency: number, 
/**
 * Jobs listed per Session.
 */
maxRetainedJobs: number, allowRoomTargets: boolean, maxCaptureChars: number, maxPendingJobs: number, 
/**
 * An OpenAI-compatible URL at which `model` summarizes, in place of DSH.
 */
endpoint: string | null, 
/**
 * The environment variable that holds the endpoint's key.
 */
apiKeyEnv: string | null, 
/**
 * Days after which the text of finished jobs is erased.
 */
retainTextDays: number | null, agentSends: AgentSends, };

/**
 * What a setup did.
 */
export type SetupOutcome = { result: WriteResult, 
/**
 * Every file that changed, those of the profile included.
 */
changes: Array<FileChange>, 
/**
 * What may still keep the host from connecting.
 */
warnings: Array<string>, };

export type Sharer = { id: string, texts: number, };

export type ShowJob = { principal: Principal, 
/**
 * An id or a prefix.
 */
job: string, };

/**
 * A job with its capsule.
 */
export type Shown = { 
/**
 * Header and body, as the target gets them; absent before there is a summary, and after erasure.
 */
capsule: string | null, body: string | null, id: string, state: State, author: Author, source: Party, target: Party, scope: Scope, focus: string | null, delivery: Delivery, createdAt: string, updatedAt: string, fault: Fault | null, 
/**
 * Why the job stands where it does, and the fix.
 */
reason: string | null, summarizer: string, messages: number, parts: number, partsDone: number, spend: Spend, 
/**
 * The start of the capsule's content; absent until there is a capsule.
 */
firstLine: string | null, members: Array<MemberStatus>, edited: boolean, 
/**
 * The receiver may search the captured messages.
 */
originals: boolean, erased: boolean, actions: Array<Action>, };

/**
 * `/sideband`, as the person in `source` typed it. Their host has frozen the conversation.
 */
export type SlashCommand = { 
/**
 * New for each command. Sending the same one again queues nothing twice.
 */
request: string, source: Source, capture: CaptureRef, line: string, 
/**
 * An engine that died before it answered may have carried this out already.
 */
repeated: boolean, 
/**
 * Absent: English.
 */
language?: Language, };

/**
 * Where in a record the capsules would be.
 */
export type Sought = { "kind": "claimed", claim: string, position: number, } | { "kind": "earlier", sinceMs: number, } | { "kind": "relayed" };

/**
 * Whose conversation it is.
 */
export type Source = { address: Address, title: string | null, 
/**
 * Where it works. A chat file has no project.
 */
folder: string | null, 
/**
 * The model that the conversation uses.
 */
route: Route | null, };

/**
 * Visible messages, counted from the newest.
 */
export type Span = { 
/**
 * Messages to pass over.
 */
skip: number, 
/**
 * The most messages after those.
 */
limit: number | null, 
/**
 * The span ends before the message with this key.
 */
until: string | null, 
/**
 * Of a longer message, only this much of its end is wanted.
 */
maxChars: number, };

/**
 * What a job cost.
 */
export type Spend = { calls: number, 
/**
 * Calls that another job, or an earlier run of this one, paid for.
 */
reused: number, inputTokens: number, outputTokens: number, };

/**
 * The states that users see.
 */
export type State = "queued" | "summarizing" | "review" | "delivering" | "delivered" | "received" | "failed" | "cancelled" | "dismissed";

export type Status = { id: string, state: State, author: Author, source: Party, target: Party, scope: Scope, focus: string | null, delivery: Delivery, createdAt: string, updatedAt: string, fault: Fault | null, 
/**
 * Why the job stands where it does, and the fix.
 */
reason: string | null, summarizer: string, messages: number, parts: number, partsDone: number, spend: Spend, 
/**
 * The start of the capsule's content; absent until there is a capsule.
 */
firstLine: string | null, members: Array<MemberStatus>, edited: boolean, 
/**
 * The receiver may search the captured messages.
 */
originals: boolean, erased: boolean, actions: Array<Action>, };

/**
 * Has the engine finish its commits and exit. Unfinished jobs go on in the next.
 */
export type Stop = Record<symbol, never>;

export type StopRun = RunQuery;

/**
 * Queues one job for each of the order's targets.
 */
export type Submit = { 
/**
 * New for each order. Sending the same one again queues nothing twice.
 */
request: string, principal: Principal, source: Source, order: Order, capture: CaptureRef, };

/**
 * A target or a source, as named.
 */
export type Target = { "kind": "conversation", "name": [HostKind, string] } | { "kind": "named", "name": string } | { "kind": "room", "name": string } | { "kind": "agent", "name": { name: string, folder: string | null, } } | { "kind": "fresh", "name": HostKind } | { "kind": "new" } | { "kind": "stdout" };

export type TargetInfo = { state: TargetState, workspace: string | null, sameWorkspace: boolean, lastActive: string | null, 
/**
 * How it begins. Only a person is told.
 */
firstPrompt: string | null, address: Address, title: string | null, };

export type TargetState = "running" | "idle" | "notLoaded" | "blank" | "room" | "client";

/**
 * The conversation's user is being told of every failure up to this event.
 */
export type Told = { conversation: Address, seq: number, };

/**
 * A result, as a value and as text.
 */
export type ToolResult = { value: unknown, text: string, 
/**
 * Present if it holds any of a capsule's text.
 */
receipt: Receipt | null, 
/**
 * A later call goes on from this one, if it comes on the same connection.
 */
connectionRemembers: boolean, };

/**
 * A line of the engine's trace, for the host's own log. It holds ids, and never text.
 */
export type TraceLine = { line: string, };

/**
 * A transcript is about to show what became of its claims.
 */
export type TurnEnded = { conversation: Address, };

/**
 * What someone typed, as a refusal may repeat it: short, on one line and without its secrets.
 */
export type Typed = string;

/**
 * The same, in a conversation that the engine reads from its host's files.
 */
export type TypedCommand = { request: string, conversation: Address, folder: string | null, line: string, 
/**
 * Only the person sees the reply: no model does.
 */
isPrivate: boolean, };

/**
 * Tokens that a provider reported, cache hits included.
 */
export type Usage = { inputTokens: number, outputTokens: number, };

/**
 * User or model text that is not blank.
 */
export type VisibleMessage = { 
/**
 * Names the message for good; absent for output that is still being written.
 */
key: string | null, role: Role, text: string, 
/**
 * Characters left off its start, past the span's `maxChars`.
 */
cut: number, };

export type Wake = { conversation: string, wanted: boolean, };

/**
 * The user stopped the conversation, or removed its placeholder.
 */
export type WakeDropped = { conversation: Address, };

/**
 * Waits until one of the Session's jobs has changed.
 */
export type WatchJobs = { principal: Principal, 
/**
 * The last update's cursor. Absent: answer at once, with everything.
 */
after: number | null, };

export type Welcome = { version: string, process: number, 
/**
 * It finishes its commits and exits, as it does for a newer client. Start another.
 */
isLeaving: boolean, };

/**
 * What a handoff leaves out unless it is asked for.
 */
export type With = { 
/**
 * Files edited, the latest commands, and the end of the last failure's output.
 */
work: boolean, 
/**
 * The receiver may search the captured messages.
 */
originals: boolean, 
/**
 * The capsules that the source received.
 */
received: boolean, };

export type Witness = { 
/**
 * The claims of earlier prompts that the host has finished with, one way or the other.
 */
endedClaims: Array<string>, 
/**
 * The jobs whose capsules are in the model's context, where the host says so.
 */
held: Array<string> | null, 
/**
 * Received jobs whose capsules a rewind may have taken out of it.
 */
gone: Array<string>, };

/**
 * Every list is newest first.
 */
export type Work = { 
/**
 * Paths as the host recorded them, each once. Edits that failed or were made through a shell are not here.
 */
files: Array<string>, hasMoreFiles: boolean, 
/**
 * The model's commands; the user's `!` commands are not here.
 */
commands: Array<WorkCommand>, earlierCommands: number, lastFailure: WorkFailure | null, 
/**
 * The job ids of the capsules that entered the conversation, each once.
 */
received: Array<string>, };

export type WorkCommand = { line: string, outcome: CommandOutcome, };

export type WorkFailure = { command: WorkCommand, 
/**
 * How many commands ran after it. One of them may have put it right.
 */
laterCommands: number, outputEnd: string, };

/**
 * Where MCP clients may work. Without roots, they reach the workspaces already registered in DSH.
 */
export type WorkspacePolicy = { restricted: boolean, roots: Array<string>, };

/**
 * The result of the `relay_write_mcp_config` tool.
 */
export type WriteResult = { 
/**
 * Whether the file at `path` now holds the block, even if it did before.
 */
written: boolean, path: string | null, host: McpHost, serverName: string, config: LaunchBlock, };
