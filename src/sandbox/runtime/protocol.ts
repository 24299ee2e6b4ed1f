// Generated from src/sandbox/protocol. `UPDATE=1 cargo test protocol` rewrites it.

export interface Operations {
  Ping: { args: Ping; output: void };
  Pause: { args: Pause; output: void };
  SetClock: { args: SetClock; output: void };
  Release: { args: Release; output: void };
  Install: { args: Install; output: void };
  WarmUp: { args: WarmUp; output: void };
  Compile: { args: Compile; output: Precompiled };
  LoadServer: { args: LoadServer; output: ServingPlan };
  RunScript: { args: RunScript; output: ScriptOutcome };
  DescribeShape: { args: DescribeShape; output: Shape };
  WriteStdin: { args: WriteStdin; output: void };
  CloseStdin: { args: CloseStdin; output: number };
  SendSignal: { args: SendSignal; output: void };
  Terminate: { args: Terminate; output: void };
  WaitUntilIdle: { args: WaitUntilIdle; output: void };
  Announce: { args: Announce; output: void };
  ServeHttp: { args: ServeHttp; output: void };
  FeedFetch: { args: FeedFetch; output: void };
  RunFactory: { args: RunFactory; output: InstanceDescription };
  ChallengeScopes: { args: ChallengeScopes; output: ScopeChallenge | null };
  RunHandler: { args: RunHandler; output: HandlerEnding };
  DeliverNotification: { args: DeliverNotification; output: void };
  SettleOutbound: { args: SettleOutbound; output: void };
}

/**
 * An empty list allows everything.
 */
export type AllowLists = { hosts: Array<string>, origins: Array<string>, };

/**
 * Publishes a change on the bus of a handler that lives in the sandbox.
 */
export type Announce = { program: number, change: Change, };

/**
 * What the workbook's token gate tells a handler, in the SDK's form.
 */
export type AuthInfo = { token: string, clientId: string | null, scopes: Array<string>, expiresAt: number, 
/**
 * The token's audience.
 */
resource: string | null, resourceMetadataUrl: string, 
/**
 * It becomes `extra.sub`.
 */
user: string | null, };

/**
 * What the engine reads of an `authInfo`.
 */
export type Caller = { resource?: string, resourceMetadataUrl?: string, };

/**
 * Asks the tool, prompt or resource that a request names whether this caller needs further scopes.
 */
export type ChallengeScopes = { instance: number, request: { method: string; params?: Record<string, unknown> }, http: HttpContext, };

/**
 * An event on the SDK's bus.
 */
export type Change = { kind: ChangeKind, 
/**
 * For `resource_updated`.
 */
uri?: string | null, };

export type ChangeKind = "tools_list_changed" | "prompts_list_changed" | "resources_list_changed" | "resource_updated";

/**
 * What the client has said of itself: in the handshake, or in this request's `_meta`.
 */
export type ClientDescription = { capabilities: object | null, info: object | null, version: string | null, };

/**
 * Gives the code that the process would exit with.
 */
export type CloseStdin = { program: number, };

export type Code = { "text": string } | { "compiled": string } | { "python": string };

export type Compile = { text: string, };

/**
 * Passes a client's notification to whatever the learner set up to hear it.
 */
export type DeliverNotification = { instance: number, client: ClientDescription, notification: { method: string; params?: Record<string, unknown> }, };

export type DescribeShape = { program: number, text: string, };

export type Destination = { "network": string } | { "handler": { factory: number, options: HandlerOptions, } } | { "transport": { factory: number, options: TransportOptions, } };

/**
 * Modern requests describe themselves; legacy ones rely on an `initialize` handshake.
 */
export type Era = "modern" | "legacy";

/**
 * Something that went wrong in the learner's file, or in running it.
 */
export type Failure = { message: string, line?: number, kind: FailureKind, };

export type FailureKind = "error" | "badStart" | "hang" | { "exit": number } | { "unmodelled": string };

/**
 * Gives a [`Fetch`] the next part of its response.
 */
export type FeedFetch = { number: number, progress: FetchProgress, };

/**
 * A request that the program has made.
 */
export type Fetch = { 
/**
 * The number that [`FeedFetch`] names it by.
 */
number: number, destination: Destination, request: HttpRequest, 
/**
 * The [`ServeHttp`] that the program was answering, where that is known.
 */
exchange?: number, 
/**
 * The file parsed the body itself, so the SDK never measures it.
 */
isParsed: boolean, 
/**
 * Present when the file passes on an `authInfo`.
 */
caller?: Caller, };

export type FetchProgress = { "part": Part } | "ended" | { "failed": string };

/**
 * v2 is `@modelcontextprotocol/server`, and v1 is `@modelcontextprotocol/sdk`.
 */
export type Generation = "v1" | "v2";

export type Guard = "host" | "origin" | "bearer" | "audience" | "scope";

/**
 * One of the SDK's guards, which the file mounted, has judged a request.
 */
export type GuardVerdict = { 
/**
 * The [`ServeHttp`] that the program was answering, where that is known.
 */
exchange?: number, guard: Guard, hasPassed: boolean, 
/**
 * The guard's own words for a refusal.
 */
reason?: string, };

/**
 * How far a request got. The variants are in the order in which they can come about.
 */
export type HandlerEnding = { "badState": string } | { "notFound": NotFound } | { "tooManyElements": number } | { "badArguments": Array<Issue> } | { "threw": Thrown } | "noOutput" | { "badOutput": Array<Issue> } | { "returned": Returned };

export type HandlerEvent = "stateVerified" | "stateUnverified" | "startedValidated" | "startedUnvalidated";

/**
 * The options of `createMcpHandler`.
 */
export type HandlerOptions = { rejectsLegacy: boolean, responseMode: ResponseMode, maxBodyBytes?: number, maxSubscriptions?: number, };

export type Head = { status: number, headers: HeaderList, };

export type HeaderList = Array<[string, string]>;

/**
 * A value that the file made.
 */
export type Held = { 
/**
 * Absent if it has no name at the file's top level.
 */
variable?: Variable, };

/**
 * The HTTP request behind a call, as a factory or a handler sees it.
 */
export type HttpContext = { "direct": { request: HttpRequest, auth: AuthInfo | null, } } | { "mounted": number };

export type HttpRequest = { method: string, path: string, headers: HeaderList, body: string, };

export type InMemoryMessage = { text: string, isFromClient: boolean, };

export type Install = { library: Library, source: string, };

/**
 * What a factory made.
 */
export type InstanceDescription = { info: unknown, capabilities: unknown, instructions?: string, 
/**
 * The `ttlMs` and `cacheScope` for each method's results.
 */
cacheHints: unknown, shim: ShimOptions, methods: Methods, 
/**
 * The input schema of the tool in [`RunFactory`], if it marks an argument with `x-mcp-header`.
 */
mirroringSchema: unknown, 
/**
 * Some tool, prompt or resource has a `scopeChallenge`.
 */
challengesScopes: boolean, 
/**
 * The factory has returned this same object for a modern request.
 */
hasServedModernEra: boolean, };

export type InstanceEvent = { "methodsChanged": Methods } | { "outbound": Outbound };

/**
 * Why a value does not fit a schema: one of ours, or the learner's in the real zod.
 */
export type Issue = { path: (string | number)[], message: string, };

/**
 * A bundle that the runtime gets only when a file needs it. Each is a file in `runtime/libraries/`.
 */
export type Library = "ajv" | "cfworker" | "client2" | "compiler" | "console" | "crypto" | "hono" | "jose" | "node" | "python" | "sdk1" | "sdk2" | "sse" | "utilities" | "zod3" | "zod4";

export type LoadServer = { 
/**
 * The handle that the new program gets.
 */
program: number, code: Code, options: ProgramOptions, };

/**
 * The methods that an instance answers with the learner's code.
 */
export type Methods = { 
/**
 * Those that `McpServer` answers from what was registered.
 */
registered: Array<string>, 
/**
 * Those given to `setRequestHandler`.
 */
lowLevel: Array<string>, };

/**
 * From a file that mounts the SDK's HTTP entries by itself. Each entry goes by the number of its factory.
 */
export type MountingEvent = { "guard": GuardVerdict } | { "change": { factory: number, fetch: number, change: Change, } } | { "closed": { factory: number, } };

export type NotFound = "name" | "disabledName" | "invalidUri" | { "uri": string } | { "disabledUri": string } | { "disabledTemplate": string };

/**
 * What a running program shows to the world, apart from HTTP.
 */
export type Notice = { "stdout": string } | { "logged": string } | { "stderr": string } | { "threw": Failure } | { "broken": Failure } | "usedChance" | "usedClock" | "usedNetwork" | { "movedToOfficialSdk": string };

/**
 * The learner's code sends something to the client, and waits for a [`SettleOutbound`].
 */
export type Outbound = { number: number, kind: OutboundKind, method: string, params: unknown, 
/**
 * The [`RunHandler`] whose context sent it.
 */
handler?: number, 
/**
 * The id of the request that it belongs to, where the code named one.
 */
relatedRequest: unknown, timeoutMs?: number, };

export type OutboundKind = "log" | "notification" | "request" | "helperRequest";

export type OutboundOutcome = { "result": unknown } | { "error": { code: number; message: string; data?: unknown } } | { "notSent": string };

/**
 * How the file itself serves HTTP.
 */
export type OwnHttp = { "listens": { host: string | null, } } | { "handler": Held } | { "fetch": Held } | { "nodeHandler": Held };

/**
 * How the file itself serves stdio.
 */
export type OwnStdio = "serveStdio" | "connect" | "raw";

/**
 * A response is a head and then any number of chunks.
 */
export type Part = { "head": Head } | { "chunk": string };

/**
 * Waits among the program's own timers.
 */
export type Pause = { ms: number, };

/**
 * Answered at once by a runtime that is not stuck in a loop.
 */
export type Ping = Record<symbol, never>;

export type Precompiled = { 
/**
 * Only the runtime reads it.
 */
compiled: string, 
/**
 * What the file needs to run on the engine.
 */
libraries: Array<Library>, };

export type ProgramEvent = { "notice": Notice } | { "fetch": Fetch } | { "hangUp": number } | { "mounting": MountingEvent } | { "needs": Library } | { "inMemory": InMemoryMessage };

export type ProgramOptions = { transport: Transport, 
/**
 * Run on the official SDK, in place of the engine's stand-ins.
 */
isOfficial: boolean, 
/**
 * Where the runtime mounts the official SDK for the file: the port that the Host and Origin guards allow.
 */
guardedPort: number | null, 
/**
 * The file must start serving by itself.
 */
mustStartItself: boolean, 
/**
 * The time and `Math.random` are the same in every process.
 */
isPredictable: boolean, 
/**
 * What `process.env` holds in the page.
 */
env: Array<[string, string]>, 
/**
 * Programs with the same number reach one another through `BroadcastChannel`.
 */
cluster: number, 
/**
 * The file's path, when its author serves it on their own machine. It then gets all of Node.
 */
path: string | null, };

/**
 * Ends the program, instance or operation that has this handle.
 */
export type Release = { handle: number, };

export type ResponseMode = "auto" | "json" | "sse";

export type Returned = { result: unknown, 
/**
 * The learner's code made it, and not the SDK from what was registered.
 */
isFromHandler: boolean, 
/**
 * Present when the result has passed an `outputSchema`.
 */
outputSchema?: SchemaKind, 
/**
 * A resource's own `ttlMs` and `cacheScope`.
 */
cacheHint: unknown, 
/**
 * A tool's result with marks for what JSON would disguise, such as a `Date`. Null if it has nothing like that.
 */
beforeJson: unknown, };

/**
 * Calls the learner's factory. [`InstanceEvent`]s then go to the instance's handle.
 */
export type RunFactory = { 
/**
 * The handle that the new instance gets.
 */
instance: number, program: number, factory: number, era: Era, http: HttpContext | null, 
/**
 * The tool that is about to be called, whose mirrored headers must be checked first.
 */
tool: string | null, };

/**
 * Verifies the state, looks up what the request names, applies its schema, calls it, and checks its output.
 * [`HandlerEvent`]s say how far it has got.
 */
export type RunHandler = { instance: number, requestId: string | number, method: string, params: Record<string, unknown> | null, envelope: object | null, inputResponses: object | null, requestState: string | null, client: ClientDescription, sessionId: string | null, http: HttpContext | null, };

/**
 * Runs a learner's client or test to its end.
 */
export type RunScript = { 
/**
 * The handle that the new program gets.
 */
program: number, code: Code, options: ProgramOptions, 
/**
 * What a test gets when it imports `./server`.
 */
server: Code | null, 
/**
 * The argument of `main`.
 */
input: unknown, };

export type SchemaKind = "object" | "other";

export type ScopeChallenge = { scopes: Array<string>, description?: string, };

export type ScriptOutcome = { 
/**
 * What `main` returned.
 */
returned: unknown, tests: Array<TestResult>, 
/**
 * How many in-memory pairs it has not closed.
 */
leftOpen: number, };

/**
 * Ends when the file's own listeners for a signal such as `SIGTERM` have done their work.
 */
export type SendSignal = { program: number, name: string, };

/**
 * Gives a request to the program's own HTTP entry. Each part of the response comes as an event.
 */
export type ServeHttp = { program: number, request: HttpRequest, authInfo: AuthInfo | null, };

/**
 * How a file wants to be served, as running it showed.
 */
export type ServingPlan = { 
/**
 * Absent for a raw server.
 */
generation?: Generation, 
/**
 * The number of the factory that makes its servers.
 */
factory?: number, 
/**
 * It connects one server to its transport by itself.
 */
connectsItself: boolean, 
/**
 * It told `serveStdio` to reject the legacy era.
 */
rejectsLegacy: boolean, 
/**
 * HTTP requests go to its own code first.
 */
hasOwnHttp: boolean, readsStdin: boolean, };

export type SetClock = { aheadMs: number, };

export type SettleOutbound = { number: number, outcome: OutboundOutcome, };

/**
 * How a file starts, as running it showed.
 */
export type Shape = { 
/**
 * Absent for a raw server.
 */
generation?: Generation, 
/**
 * The major version that `zod` gave the file.
 */
zod: number, isModule: boolean, isCommonJs: boolean, stdio?: OwnStdio, http?: OwnHttp, 
/**
 * It imports `node:http`, so it may listen under conditions that did not arise.
 */
importsHttp: boolean, 
/**
 * The modules that it imports.
 */
imports: Array<string>, 
/**
 * The workbook can get a server out of it, for a transport that it does not serve itself.
 */
makesServer: boolean, factory?: Held, 
/**
 * It gives its factory to `serveStdio` or `createMcpHandler`.
 */
handsOverFactory: boolean, 
/**
 * The server that it made at its top level.
 */
server?: Variable, 
/**
 * It went on starting after it had been evaluated, so an import of it returns too early.
 */
startedLate: boolean, 
/**
 * The file's text, with its imports of SDK v2 going through `mounts.ts`.
 */
redirected: string, };

/**
 * The server's `inputRequired` option.
 */
export type ShimOptions = { isOn: boolean, maxRounds?: number, roundTimeoutMs?: number, };

/**
 * What the runtime says to a handle. The handle knows which type an output or an event has.
 */
export type Signal = { "done": unknown } | { "failed": Failure } | { "needs": Array<Library> } | { "event": unknown } | { "loading": boolean };

/**
 * Sends `SIGTERM`, as a platform does before a deployment. Ends when the program has.
 */
export type Terminate = { program: number, };

export type TestResult = { name: string, state: TestState, isSuite: boolean, failure?: Failure, };

export type TestState = "passed" | "failed" | "skipped" | "todo";

export type Thrown = { 
/**
 * The `code`, `message` and `data` of what was thrown.
 */
error: unknown, 
/**
 * The same, for the author.
 */
failure: Failure, };

export type Transport = "http" | "stdio";

/**
 * The options of a legacy Streamable HTTP transport.
 */
export type TransportOptions = { 
/**
 * The id that `initialize` hands out. Absent for a transport without sessions.
 */
sessionId?: string, repliesWithJson: boolean, maxBodyBytes?: number, 
/**
 * Present with `enableDnsRebindingProtection`.
 */
allowLists?: AllowLists, };

export type Variable = { name: string, isExported: boolean, };

export type WaitUntilIdle = { program: number, };

/**
 * Evaluates the libraries of a [`RunScript`] now, so that the script's time is its own.
 */
export type WarmUp = { code: Code, server: Code | null, };

/**
 * Ends once the program has nothing left to wait for, which is how silence is told from slowness.
 */
export type WriteStdin = { program: number, text: string, };
