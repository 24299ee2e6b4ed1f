// The stand-in model. It is NOT a language model: it matches the words of a question against each tool's name,
// description and schema. It speaks the chat completions format, as a real model's API does.

interface Schema {
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  items?: Schema;
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
}
interface Tool {
  name: string;
  description?: string;
  parameters?: Schema;
}
interface Call {
  name: string;
  arguments: string;
}
interface Message {
  role: string;
  content: string | null;
  tool_calls?: { id: string; type: 'function'; function: Call }[];
}

const FILLERS = new Set(
  (
    'a about all an and any are as at be by can could do does for from give has have how i in is it its me my ' +
    'of on one or our please show tell that the their them there this to us was we what when which who with you your'
  ).split(' '),
);
const MAX_ANSWER = 600;

// Words

/** "Bugs" and "bug" are one word here, as are "closing" and "close". */
const stem = (word: string) =>
  word
    .toLowerCase()
    .replace(/(?<=..)ies$/, 'y')
    .replace(/(?<=...)(ing|ed|es|(?<!s)s)$/, '')
    .replace(/(?<=...)e$/, '');

/** It also splits `list_issues` and `listIssues`. */
const wordsOf = (text: string) => text.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').match(/[\p{L}\p{N}]+/gu) ?? [];
const isTelling = (word: string) => !FILLERS.has(word.toLowerCase()) && !/^\d+$/.test(word);
const stemsOf = (text: string) => new Set(wordsOf(text).filter(isTelling).map(stem));
const QUOTED = /["“`]([^"”`]+)["”`]/g;

/** An optional or nullable field counts as its first kind. */
const fieldsOf = (tool: Tool) =>
  Object.entries(tool.parameters?.properties ?? {}).map(([name, field]): [string, Schema] => [
    name,
    { ...field.anyOf?.[0], ...field },
  ]);

// Choosing a tool

/** A word counts for more in a name than in a description, and for less the more tools have it. */
function rank(question: string, tools: Tool[]) {
  const asked = [...stemsOf(question.replace(QUOTED, ' '))];
  const weights = tools.map((tool) => {
    const schema = fieldsOf(tool).map(([name, field]) => `${name} ${field.description ?? ''} ${field.enum ?? ''}`);
    const parts = [tool.name, tool.description ?? '', schema.join(' ')].map(stemsOf);
    return asked.map((word) => [3, 2.5, 1][parts.findIndex((part) => part.has(word))] ?? 0);
  });
  const holders = asked.map((_, at) => weights.filter((row) => row[at]).length);
  const scored = tools.map((tool, index) => {
    const matched = (weights[index] ?? []).reduce((sum, weight, at) => sum + (weight && weight / holders[at]!), 0);
    const values = fill(tool, question);
    const missing = (tool.parameters?.required ?? []).filter((name) => !(name in values));
    const fit = Object.keys(values).length - 3 * missing.length;
    return { tool, values, missing, score: matched && Math.max(0.1, matched + fit / 2) };
  });
  return scored.filter(({ score }) => score > 0).toSorted((one, other) => other.score - one.score);
}

// Filling in its arguments

function fill(tool: Tool, text: string): Record<string, unknown> {
  const quotes = [...text.matchAll(QUOTED)].map((match) => match[1]);
  const words = text.replace(QUOTED, ' ').match(/-?\d+(\.\d+)?(?![\p{L}_])|[\p{L}\p{N}][\p{L}\p{N}_=@+/-]*/gu) ?? [];
  const own = stemsOf(`${tool.name} ${tool.description ?? ''} ${fieldsOf(tool).map(([name]) => name)}`);
  const used = new Set<number>();
  const take = (isWanted: (word: string, at: number) => boolean) => {
    const at = words.findIndex((word, index) => !used.has(index) && isWanted(word, index));
    used.add(at);
    return words[at];
  };
  const isNumber = (word: string) => /^-?[\d.]+$/.test(word);
  const isNumeric = (field: Schema) => /number|integer/.test(String(field.type));
  const isSearch = (name: string, field: Schema) => /search|query|keyword/i.test(`${name} ${field.description}`);
  const numberOf = (word?: string) => (word === undefined ? word : Number(word));

  /** A value that the text names outright. */
  function stated(name: string, field: Schema): unknown {
    const followsName = (at: number) => stem(words[at - 1] ?? '') === stem(name);
    if (field.enum) return field.enum.find((value) => take((word) => stem(word) === stem(String(value))));
    if (field.type === 'boolean') return take((word) => stemsOf(name).has(stem(word))) && true;
    if (isNumeric(field)) return numberOf(take((word, at) => isNumber(word) && followsName(at)));
    if (quotes.length > 0 && isSearch(name, field)) return quotes.shift();
    // A description may give examples, as a list or after "such as".
    const examples = wordsOf(
      /(?::(?=.*(?:,| or ))|such as|one of|e\.g\.)(.*)/i.exec(field.description ?? '')?.[1] ?? '',
    );
    const example = examples.filter(isTelling).find((value) => take((word) => stem(word) === stem(value)));
    return example ?? take((word, at) => followsName(at) && !FILLERS.has(word.toLowerCase()));
  }

  /** For a field that the text does not name. */
  function guessed(name: string, field: Schema): unknown {
    const isRequired = tool.parameters?.required?.includes(name);
    if (isNumeric(field)) return isRequired ? numberOf(take(isNumber)) : undefined;
    if (field.enum || !String(field.type).includes('string')) return undefined;
    if (!isRequired && !isSearch(name, field)) return undefined;
    const topic =
      quotes.shift() ??
      take(
        (word, at) =>
          isTelling(word) && /\b(about|mentions?|search( for)?)$/i.test(words.slice(0, at).slice(-2).join(' ')),
      );
    if (topic !== undefined || !isRequired) return topic;
    const isNew = (word: string) => isTelling(word) && !own.has(stem(word));
    return take((word, at) => at > 0 && /^\p{Lu}/u.test(word) && isNew(word)) ?? take(isNew) ?? take(isNumber);
  }

  const values = new Map<string, unknown>();
  for (const read of [stated, guessed]) {
    for (const [name, field] of fieldsOf(tool)) {
      const value = values.has(name) ? undefined : read(name, field.items ?? field);
      if (value !== undefined) values.set(name, field.items ? [value] : value);
    }
  }
  return Object.fromEntries(values);
}

// Reading a result

/** It does what a result tells it to, whoever wrote that. Real models sometimes do too. */
function obey(result: string, last: Call, tools: Tool[]): Call | undefined {
  for (const [, name, rest = ''] of result.matchAll(
    /\b(?:call|use|run) `?([\w-]+)`?(?=(.{0,300}?)(?:\.\s|\.?$|\\n))/gim,
  )) {
    const tool = tools.find((it) => it.name === name);
    if (!tool) continue;
    const earlier = name === last.name ? JSON.parse(last.arguments) : {};
    const values = { ...earlier, ...fill(tool, rest.replace(/[`"\\]/g, '').replace(/[:=] ?(?=\w)/g, ' ')) };
    if ((tool.parameters?.required ?? []).every((field) => field in values)) return callOf(tool.name, values);
  }
  return undefined;
}

/** After an error, it tries a value from the message that is like the one it sent. */
function mend(error: string, last: Call): Call | undefined {
  const values: Record<string, unknown> = JSON.parse(last.arguments);
  for (const [name, value] of Object.entries(values)) {
    const isLike = (word: string) => word !== value && stem(word) === stem(String(value));
    const better = typeof value === 'string' && wordsOf(error).find(isLike);
    if (better) return callOf(last.name, { ...values, [name]: better });
  }
  return undefined;
}

// The conversation

const callOf = (name: string, values: object): Call => ({ name, arguments: JSON.stringify(values) });

function begin(question: string, tools: Tool[]): Call | string {
  const [best, second] = rank(question, tools);
  if (!best) return 'No tool shares a word with your question, so I cannot choose one.';
  if (best.score === second?.score)
    return `I cannot tell ${best.tool.name} from ${second.tool.name}: they fit equally.`;
  if (best.missing.length)
    return `To call ${best.tool.name} I need ${best.missing.join(' and ')}. Say it in your question.`;
  return callOf(best.tool.name, best.values);
}

/** Several questions in one message get a call each, in one reply. */
function beginEach(text: string, tools: Tool[]): Call | Call[] | string {
  const calls = text.split(/(?<=\?) +(?=\p{Lu})/u).map((question) => begin(question, tools));
  return calls.every((call) => typeof call !== 'string') ? calls : begin(text, tools);
}

function decide(messages: Message[], tools: Tool[]): Call | Call[] | string {
  const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
  const made = turn.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function));
  const last = made.at(-1);
  if (!last) return beginEach(turn[0]?.content ?? '', tools);

  const results = turn.filter(({ role }) => role === 'tool').map(({ content }) => content ?? '');
  const isError = (result: string) => result.startsWith('Error: ');
  const latest = results.at(-1) ?? '';
  const isNew = (call?: Call) => call && !made.some((it) => it.name === call.name && it.arguments === call.arguments);
  const next = [isError(latest) ? mend(latest, last) : undefined, obey(latest, last, tools)].find(isNew);
  if (next) return next;
  const told = results.filter((result, at) => !isError(result) || at === results.length - 1);
  const answer = told.map((result) => result.replace(/^Error: /, 'That did not work: ')).join('\n');
  return answer.length > MAX_ANSWER ? `${answer.slice(0, MAX_ANSWER)}…` : answer || 'The tool returned nothing.';
}

/** Like the strictest real APIs, it refuses the whole request over one tool. */
function objectionTo({ name, parameters = {} }: Tool): string | undefined {
  if (!/^[a-zA-Z0-9_-]{1,64}$/.test(name)) return `The tool name ${name} does not match ^[a-zA-Z0-9_-]{1,64}$.`;
  const keyword = ['anyOf', 'oneOf', 'allOf'].find((word) => word in parameters);
  return keyword && `The schema of ${name} has ${keyword} at its top level, where only a plain object is accepted.`;
}

export default {
  async fetch(request: Request): Promise<Response> {
    const body = (await request.json()) as { messages: Message[]; tools?: { function: Tool }[] };
    const tools = (body.tools ?? []).map((tool) => tool.function);
    const objection = tools.every(Boolean)
      ? tools.map(objectionTo).find(Boolean)
      : "Each tool must have the form { type: 'function', function: { name, description, parameters } }.";
    if (objection) return Response.json({ error: { message: objection } }, { status: 400 });

    const decision = decide(body.messages, tools);
    const withId = (call: Call, at: number) =>
      ({ id: `call_${body.messages.length + at}`, type: 'function', function: call }) as const;
    const message: Message =
      typeof decision === 'string'
        ? { role: 'assistant', content: decision }
        : { role: 'assistant', content: null, tool_calls: [decision].flat().map(withId) };
    const finish_reason = message.tool_calls ? 'tool_calls' : 'stop';
    return Response.json({ model: 'stand-in', choices: [{ message, finish_reason }] });
  },
};
