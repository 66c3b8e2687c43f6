// Generated from the Rust types: run `UPDATE=1 cargo test -p sideband-bridge --test generated`.

export interface EngineMethods {
  initialize: { params: Initialize; result: null };
  configure: { params: Configure; result: null };
  command: { params: SlashCommand; result: Reply };
  submit: { params: Submit; result: Array<Queued> };
  targets: { params: ListTargets; result: Array<TargetInfo> };
  jobs: { params: ListJobs; result: Array<Status> };
  show: { params: ShowJob; result: Shown };
  awaitJob: { params: AwaitJob; result: Status };
  act: { params: TakeAction; result: Status };
  meet: { params: Meet; result: null };
  claim: { params: ClaimRequest; result: Array<Capsule> };
  acknowledge: { params: Acknowledge; result: null };
  settle: { params: Settle; result: null };
  wakeDropped: { params: WakeDropped; result: null };
  forget: { params: Forget; result: Forgotten };
  rebuild: { params: Rebuild; result: number };
  relayDoctor: { params: RelayDoctor; result: DoctorReport };
  relayPlan: { params: RelayPlan; result: PlannedSetup };
  relayWrite: { params: RelayWrite; result: SetupOutcome };
  relayRemove: { params: RelayRemove; result: FileChange | null };
  relayCommand: { params: RelayCommand; result: Reply };
  relayToolApproval: { params: RelayToolApproval; result: string | null };
  relayTool: { params: RelayTool; result: SetupOutcome };
  reach: { params: GetReach; result: Reach };
  startRun: { params: StartRun; result: RunStatus };
  steerRun: { params: SteerRun; result: RunStatus };
  cancelRun: { params: CancelRun; result: RunStatus };
  waitRun: { params: WaitRun; result: RunStatus };
  runs: { params: ListRuns; result: Array<RunStatus> };
  runChanged: { params: RunChanged; result: null };
  watch: { params: WatchJobs; result: FeedUpdate };
  inspect: { params: InspectJob; result: Inspection | null };
  choices: { params: GetChoices; result: Choices };
  handOff: { params: HandOff; result: string };
  edit: { params: EditJob; result: null };
  settings: { params: GetSettings; result: Settings };
  checkSettings: { params: CheckSettings; result: null };
}

export interface HostMethods {
  sessions: { params: ListSessions; result: Array<SessionInfo> };
  createSession: { params: NewSession; result: null };
  setMail: { params: Mail; result: null };
  setWake: { params: Wake; result: null };
  trace: { params: TraceQuery; result: Array<Trace> };
  rooms: { params: ListRooms; result: Array<RoomInfo> | null };
  sendToMember: { params: MemberMessage; result: null };
  workspaces: { params: ListWorkspaces; result: Array<string> };
  permission: { params: GetPermission; result: Permission | null };
  defaultRoute: { params: GetDefaultRoute; result: ModelName | null };
  readConversation: { params: ReadConversation; result: Page };
  countConversation: { params: CountConversation; result: number };
  complete: { params: Complete; result: Completion };
  beginRun: { params: BeginRun; result: null };
  steerRun: { params: RunPrompt; result: null };
  lookAtRun: { params: RunQuery; result: RunView };
  stopRun: { params: StopRun; result: null };
  url: { params: GetUrl; result: string | null };
}

/**
 * What it takes to reach an endpoint. It comes with a request, and is held in memory alone.
 */
export type Access = { key: string | null, 
/**
 * The variables that name proxies and CA files, as the environment spells them.
 */
network: { [key in string]: string }, };

/**
 * Ends the claim of a reader that is not a Session.
 */
export type Acknowledge = { reader: Address, claim: string, 
/**
 * False puts the capsules back: the reader could not pass them on.
 */
received: boolean, };

/**
 * What a viewer can do to a job.
 */
export type Action = "cancel" | "retry" | "approve" | "dismiss" | "wake";

/**
 * One end of a handoff, written as `kind:name`.
 */
export type Address = string;

export type AskKind = "approval" | "question";

/**
 * Waits until the engine has taken a job as far as it can by itself.
 */
export type AwaitJob = { viewer: Viewer, job: string, };

export type BeginRun = { prompt: RunPrompt, permission: Permission, workspace: string, 
/**
 * The title of the Session to create; absent if it exists.
 */
title: string | null, };

export type CancelRun = { run: RunRef, };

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
id: string, 
/**
 * The Session's turn; 0 for other readers.
 */
turn: number, 
/**
 * The Session's log position, from which the message is looked for; 0 for other readers.
 */
position: number, };

export type ClaimRequest = { reader: Address, claim: Claim, 
/**
 * Take only this job.
 */
job?: string, };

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
 * New settings, without a restart.
 */
export type Configure = { settings: Settings, relay: RelaySettings | null, };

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
export type EditJob = { session: string, job: string, text: string, };

export type Ending = "completed" | "stopped" | "interrupted" | "tokenLimit" | "blocked" | "error" | "neverStarted" | "unreadable";

/**
 * The kinds of failure.
 */
export type Fault = "rateLimit" | "server" | "transport" | "timeout" | "empty" | "cutOff" | "reasoningOnly" | "overflow" | "auth" | "quota" | "rejected" | "refused" | "toolCall" | "repetition" | "noSummary" | "target" | "members" | "stopped" | "store" | "noMatch";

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
 * Erases the text of a finished job or run.
 */
export type Forget = { 
/**
 * The whole id.
 */
id: string, };

/**
 * What `forget` did.
 */
export type Forgotten = { id: string, 
/**
 * It had been forgotten before, so nothing more was deleted.
 */
already: boolean, 
/**
 * Stored texts that nothing else held.
 */
deleted: number, 
/**
 * How many other jobs and runs still hold some of its text.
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

export type GetChoices = { session: string, };

export type GetDefaultRoute = Record<symbol, never>;

export type GetPermission = { session: string, };

export type GetReach = Record<symbol, never>;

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
request: string, session: SourceSession, capture: CaptureRef, form: HandoffForm, };

/**
 * The form, as it was filled in. What is absent takes its default.
 */
export type HandoffForm = { 
/**
 * Addresses, or `new`.
 */
targets: Array<string>, scope?: Scope, focus?: string, delivery?: Delivery, preview: boolean, };

/**
 * The plugin's first request. It is answered once the store is open and every inbox has been announced.
 */
export type Initialize = { settings: Settings, 
/**
 * Absent without row `relay`.
 */
relay: RelaySettings | null, installation: Installation, 
/**
 * The value of the variable that `apiKeyEnv` names.
 */
apiKey: string | null, };

/**
 * One job in full; nothing if it is not this Session's, as in a fork.
 */
export type InspectJob = { session: string, job: string, };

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
 * The viewer's newest jobs, up to `maxRetainedJobs`.
 */
export type ListJobs = { viewer: Viewer, };

export type ListRooms = { leader: string, };

export type ListRuns = { client: string, };

export type ListSessions = { 
/**
 * Absent: all of them.
 */
ids: Array<string> | null, };

export type ListTargets = { sender: Address, };

export type ListWorkspaces = Record<symbol, never>;

export type Mail = { session: string, waiting: boolean, };

/**
 * A program that starts MCP servers.
 */
export type McpHost = "codex" | "cursor" | "claude-code";

/**
 * An MCP client gives its name, which makes `agent:<name>` a target.
 */
export type Meet = { name: string, };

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

export type NewSession = { id: string, title: string, 
/**
 * The Session whose workspace and agent preset it takes.
 */
like: string, };

/**
 * The Node that runs DSH.
 */
export type NodeCheck = { version: string | null, execPath: string | null, available: boolean, };

/**
 * What to send, and where.
 */
export type Order = { targets: Array<Target>, 
/**
 * Absent: the last `defaultLastMessages`.
 */
scope: Scope | null, focus: string | null, 
/**
 * Absent: quiet, except to a Room.
 */
delivery: Delivery | null, preview: boolean, 
/**
 * Absent: the configured route, else the sender's.
 */
route: Route | null, };

export type Page = { messages: Array<VisibleMessage>, 
/**
 * The span has no more.
 */
done: boolean, };

/**
 * One end of a handoff, with its title at the time.
 */
export type Party = { address: Address, title: string | null, };

/**
 * What a run waits for.
 */
export type Pending = { 
/**
 * Tells this one from the run's others.
 */
id: number, kind: AskKind, subject: string, 
/**
 * Where the user can answer it. The log does not hold it, since DSH's port can change.
 */
url: string | null, };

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

export type Progress = "working" | "parked" | "over";

export type Queued = { id: string, target: Party, };

/**
 * What the running DSH lets a client do.
 */
export type Reach = { url: string | null, workspaceRoots: Array<string>, maxPermission: Permission, };

/**
 * How far a prompt got.
 */
export type Reached = "nothing" | "queue" | "model";

/**
 * Goes to the client that submitted the capture, which need not be the plugin.
 */
export type ReadConversation = { capture: string, span: Span, };

/**
 * Makes every projection anew from the log. The answer is the number of events.
 */
export type Rebuild = Record<symbol, never>;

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
export type RelayRemove = { host: McpHost, path: string, };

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
export type RelayWrite = { host: McpHost, 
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
export type Route = { "kind": "host", provider: string, model: string, } | { "kind": "endpoint", url: string, model: string, keyEnv: string | null, } | { "kind": "builtIn" } | { "kind": "verbatim" };

/**
 * A look at this Session's run may have a new answer.
 */
export type RunChanged = { session: string, };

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
 * A run, as its client names it.
 */
export type RunRef = { client: string, run: string, };

/**
 * The states that clients see.
 */
export type RunState = "starting" | "running" | "waiting" | "succeeded" | "failed" | "cancelled";

export type RunStatus = { runId: string, state: RunState, sessionId: string, workspace: string | null, permission: string, 
/**
 * The start of the task.
 */
task: string | null, createdAt: string, updatedAt: string, pending: Pending | null, reason: string | null, answer: string | null, };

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
export type Scope = { "last": number } | "all" | "new";

/**
 * Whose conversation it is.
 */
export type Sender = { address: Address, title: string | null, 
/**
 * The model that the conversation uses.
 */
route: Route | null, };

export type SessionInfo = { id: string, title: string | null, 
/**
 * The workspace's folder.
 */
cwd: string | null, running: boolean, loaded: boolean, archived: boolean, subagent: boolean, 
/**
 * It has had no turn, so DSH's sidebar hides it.
 */
blank: boolean, 
/**
 * Milliseconds since 1970, of the last activity that is known without reading its log.
 */
updatedAt: number, };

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
retainTextDays: number | null, };

/**
 * A `trace` of this Session may have a new answer.
 */
export type Settle = { session: string, };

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

export type ShowJob = { viewer: Viewer, 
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
capsule: string | null, body: string | null, id: string, state: State, source: Party, target: Party, scope: Scope, focus: string | null, delivery: Delivery, createdAt: string, updatedAt: string, fault: Fault | null, 
/**
 * Why the job stands where it does, and the fix.
 */
reason: string | null, summarizer: string, messages: number, parts: number, partsDone: number, spend: Spend, 
/**
 * The start of the capsule's content; absent until there is a capsule.
 */
firstLine: string | null, members: Array<MemberStatus>, edited: boolean, erased: boolean, actions: Array<Action>, };

/**
 * `/sideband`, as typed.
 */
export type SlashCommand = { 
/**
 * New for each command. Sending the same one again queues nothing twice.
 */
request: string, session: SourceSession, capture: CaptureRef, line: string, 
/**
 * An engine that died before it answered may have carried this out already.
 */
repeated: boolean, };

/**
 * How a job shows in a Session's log.
 */
export type Sought = { "kind": "claimed", claim: string, turn: number, position: number, } | { "kind": "relayed" };

export type SourceSession = { id: string, title: string | null, route: ModelName | null, };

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

export type StartRun = { client: string, task: string, workspace: string, 
/**
 * The Session of an earlier run, to continue it.
 */
session: string | null, 
/**
 * Absent: read-only.
 */
permission: Permission | null, };

/**
 * The states that users see.
 */
export type State = "queued" | "summarizing" | "review" | "delivering" | "delivered" | "received" | "failed" | "cancelled" | "dismissed";

export type Status = { id: string, state: State, source: Party, target: Party, scope: Scope, focus: string | null, delivery: Delivery, createdAt: string, updatedAt: string, fault: Fault | null, 
/**
 * Why the job stands where it does, and the fix.
 */
reason: string | null, summarizer: string, messages: number, parts: number, partsDone: number, spend: Spend, 
/**
 * The start of the capsule's content; absent until there is a capsule.
 */
firstLine: string | null, members: Array<MemberStatus>, edited: boolean, erased: boolean, actions: Array<Action>, };

export type SteerRun = { run: RunRef, task: string, };

export type StopRun = RunQuery;

/**
 * Queues one job for each of the order's targets.
 */
export type Submit = { 
/**
 * New for each order. Sending the same one again queues nothing twice.
 */
request: string, sender: Sender, order: Order, capture: CaptureRef, 
/**
 * For the order's own endpoint.
 */
access?: Access, };

export type TakeAction = { 
/**
 * For the endpoint that a retry names.
 */
access?: Access, viewer: Viewer, action: Action, 
/**
 * An id or a prefix. Absent: the latest job that the action fits.
 */
job: string | null, 
/**
 * For a retry: the summarizer to use. Absent: the one that a new job would get, unless this one used none.
 */
route?: Route, 
/**
 * For a retry: the sender's model now.
 */
senderRoute?: Route, };

/**
 * A target, as named.
 */
export type Target = { "kind": "session", "name": string } | { "kind": "named", "name": string } | { "kind": "room", "name": string } | { "kind": "agent", "name": string } | { "kind": "new" } | { "kind": "stdout" };

export type TargetInfo = { state: TargetState, workspace: string | null, sameWorkspace: boolean, address: Address, title: string | null, };

export type TargetState = "running" | "idle" | "notLoaded" | "blank" | "room" | "client";

/**
 * What a Session's log says about one capsule.
 */
export type Trace = "present" | "pending" | "absent";

export type TraceQuery = { session: string, sought: Sought, 
/**
 * Job ids.
 */
jobs: Array<string>, };

/**
 * Tokens that a provider reported, cache hits included.
 */
export type Usage = { inputTokens: number, outputTokens: number, };

/**
 * Who is asking. A sender sees its own jobs, and a receiver those that have reached it.
 */
export type Viewer = Address | null;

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

/**
 * Gives a run's status once it has ended or newly needs the user, or else when the time is up.
 */
export type WaitRun = { run: RunRef, timeoutMs: number, 
/**
 * The ids of the pending asks that the client has been told of.
 */
known: Array<number>, };

export type Wake = { session: string, wanted: boolean, };

/**
 * The user stopped the Session, or removed its placeholder.
 */
export type WakeDropped = { session: string, };

/**
 * Waits until one of the Session's jobs has changed.
 */
export type WatchJobs = { session: string, 
/**
 * The last update's cursor. Absent: answer at once, with everything.
 */
after: number | null, };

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
