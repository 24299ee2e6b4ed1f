// The SDKs' and zod's common names, by what stands before the dot.
import type { CompletionContext, CompletionResult } from '@codemirror/autocomplete';

const MEMBERS: [RegExp, string][] = [
  [/\bz$/, 'string number int boolean object strictObject looseObject array enum literal union record url email iso'],
  [/\bserver\.server$/, 'setRequestHandler setNotificationHandler elicitInput createMessage getClientCapabilities'],
  [/server$/i, 'registerTool registerResource registerPrompt sendToolListChanged connect close server'],
  [/\bmcpReq$/, 'id method signal notify log send inputResponses requestState envelope _meta'],
  [/\bctx$/, 'mcpReq http sessionId'],
  [/\bextra$/, 'signal sendNotification sendRequest authInfo sessionId requestId _meta'],
  [/\bhttp\??$/, 'authInfo req'],
  [/\bauthInfo\??$/, 'token clientId scopes expiresAt resource extra'],
  [/\binputRequired$/, 'elicit elicitUrl createMessage listRoots'],
  [/\bcodec$/, 'mint verify'],
  [/\bnotify$/, 'toolsChanged promptsChanged resourcesChanged resourceUpdated'],
  [/\bz\.\w+\(.*\)$/, 'optional default describe min max int positive regex refine strict nullable meta'],
];

const NAMES = `McpServer ResourceTemplate ProtocolError McpError StdioServerTransport acceptedContent completable
  createMcpHandler createRequestStateCodec fromJsonSchema inputRequired inputResponse requireBearerAuth serveStdio
  toNodeHandler description inputSchema outputSchema argsSchema annotations readOnlyHint destructiveHint idempotentHint
  structuredContent isError mimeType requestedSchema inputRequests requestState`;

export function completeSdkNames(context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/\w*/);
  if (!word) return null;
  const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from);
  const isMember = before.endsWith('.');
  if (!isMember && word.text.length < 2 && !context.explicit) return null;
  const names = isMember ? MEMBERS.find(([owner]) => owner.test(before.slice(0, -1)))?.[1] : NAMES;
  return names ? { from: word.from, options: names.split(/\s+/).map((label) => ({ label })), validFor: /^\w*$/ } : null;
}
