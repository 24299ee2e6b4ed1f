// A pretend host on a pretend machine. It works out what a
// configuration would start there, and runs nothing itself.
// Its settings are HOST, HOME (which holds `tracker`), NODE
// (Node's folder), PWD, PATH and the user's own variables.
// `tracker` stands for the exported project in either language,
// and the command decides which of them is meant.
import { posix } from 'node:path';

type Env = Record<string, string>;
type Input = { config: string; settings: Env };

const DOT_ENV = {
  TRACKER_URL: 'https://api.example',
  TRACKER_TOKEN: 'pretend-token',
};
const BANNER =
  '\n> stdio\n> tsx --env-file-if-exists=.env stdio.ts\n\n';
const PIP_REPORT =
  'Processing ./.\nSuccessfully installed tracker\n';
const NO_ANSWER = 'No answer: this command does not serve stdio.';
const UV_TAKES_VALUE =
  /^(--(directory|project|env-file|with|python)|-p)$/;
const UV_CHANGES_NOTHING =
  /^(-q|--(quiet|frozen|locked|offline|no-sync|no-dev)?)$/;
const REDIRECTION = /\s1?>\s*(&2|\/dev\/null)/;
const TOKEN =
  /"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[^]*?\*\/|[\w.+-]+|[^ \t\r\n]/g;

function fail(problem: string, line?: number): never {
  throw Object.assign(new Error(problem), { line });
}

// Not every browser's JSON.parse says where a fault is.
// `isJsonc` allows comments and trailing commas.
function parse(text: string, isJsonc: boolean): any {
  const tokens = [...text.matchAll(TOKEN)].filter(
    ([token]) => !(isJsonc && /^\/[/*]/.test(token)),
  );
  let at = 0;
  const next = () => tokens[at]?.[0] ?? '';
  const take = (token: string) => next() === token && ++at;
  function refuse(why: string): never {
    const before = text.slice(0, tokens[at]?.index);
    fail(`${why} in JSON`, before.split('\n').length);
  }
  function items<T>(close: string, item: () => T) {
    const found: T[] = [];
    if (take(close)) return found;
    do found.push(item());
    while (take(',') && !(isJsonc && next() === close));
    if (!take(close)) refuse(`Expected ',' or '${close}'`);
    return found;
  }
  function member() {
    if (!next().startsWith('"')) {
      refuse('Expected double-quoted property name');
    }
    const name = value();
    if (!take(':')) refuse("Expected ':' after property name");
    return [name, value()];
  }
  function value(): unknown {
    if (take('[')) return items(']', value);
    if (take('{')) return Object.fromEntries(items('}', member));
    try {
      const found = JSON.parse(next());
      at++;
      return found;
    } catch {
      if (/^".*\\/.test(next())) refuse('Bad escaped character');
      refuse(`Unexpected ${next() ? `'${next()}'` : 'end'}`);
    }
  }
  const found = value();
  return next() ? refuse(`Unexpected '${next()}'`) : found;
}

function bare(program: string) {
  return program.replace(/\.(exe|cmd)$/, '');
}

// A process, from the host's command down to the server.
class Child {
  machine: Env;
  env: Env;
  cwd: string;
  isWindows: boolean;
  stdout = '';
  isServing = false;

  constructor(machine: Env) {
    this.machine = machine;
    this.env = { ...machine };
    this.cwd = machine.PWD;
    this.isWindows = machine.HOME.startsWith('C:');
    // A host with the terminal's PATH finds uv as it finds Node.
    if (this.find('node')) this.addToPath(this.uvFolder);
  }

  get uvFolder() {
    return `${this.machine.HOME}/.local/bin`;
  }

  get venvFolder() {
    const name = this.isWindows ? 'Scripts' : 'bin';
    return `${this.machine.HOME}/tracker/.venv/${name}`;
  }

  get separator() {
    return this.isWindows ? ';' : ':';
  }

  addToPath(folder: string) {
    this.env.PATH = folder + this.separator + this.env.PATH;
  }

  // Windows takes either slash.
  resolve(path: string) {
    if (!this.isWindows) return posix.resolve(this.cwd, path);
    const [from, to] = [this.cwd, path].map((it) =>
      it.replaceAll('\\', '/').replace(/^c:/i, ''),
    );
    return `C:${posix.resolve(from, to)}`.replaceAll('/', '\\');
  }

  // Neither system minds the case of a file's name.
  is(path: string, other: string) {
    const key = (it: string) => this.resolve(it).toLowerCase();
    return key(path) === key(other);
  }

  isOwn(path: string, ...names: string[]) {
    const project = `${this.machine.HOME}/tracker`;
    return names.some((it) => this.is(path, `${project}/${it}`));
  }

  programs() {
    const { NODE, HOME } = this.machine;
    const bin = `${HOME}/tracker/node_modules/.bin`;
    const folders = this.isWindows
      ? {
          [NODE]: ['node.exe', 'npm.cmd', 'npx.cmd'],
          [bin]: ['tsx.cmd'],
          [this.venvFolder]: ['python.exe', 'pip.exe'],
          [this.uvFolder]: ['uv.exe'],
          'C:/Windows/System32': ['cmd.exe'],
        }
      : {
          [NODE]: ['node', 'npm', 'npx'],
          [bin]: ['tsx'],
          [this.venvFolder]: ['python', 'python3', 'pip'],
          [this.uvFolder]: ['uv'],
          '/usr/bin': ['python3'],
          '/bin': ['sh', 'bash', 'zsh'],
        };
    return Object.entries(folders).flatMap(([folder, names]) =>
      names.map((name) => `${folder}/${name}`),
    );
  }

  // The first folder on the PATH that has the command wins.
  find(command: string) {
    const paths = /[/\\]/.test(command)
      ? [command]
      : this.env.PATH.split(this.separator).map(
          (folder) => `${folder}/${command}`,
        );
    return paths
      .flatMap((to) =>
        this.programs().filter(
          (it) => this.is(to, it) || this.is(to, bare(it)),
        ),
      )
      .at(0);
  }

  // It is there, but it is no program.
  cannotRun(command: string) {
    const { NODE } = this.machine;
    return (
      [NODE, this.uvFolder, this.venvFolder].some((folder) =>
        this.is(command, folder),
      ) ||
      (command.includes('/') &&
        this.isOwn(
          command,
          '.venv',
          '.venv/bin/activate',
          'server.py',
        ))
    );
  }

  run([command = '', ...args]: string[]): void {
    const path = this.find(command);
    const isDenied = !this.isWindows && this.cannotRun(command);
    const code = isDenied ? 'EACCES' : 'ENOENT';
    if (!path) fail(`spawn ${command} ${code}`);
    const name = bare(posix.basename(path));
    if (name === 'node') return this.node(args);
    if (/cmd|sh/.test(name)) return this.shell(args);
    if (name === 'uv') return this.uv(args);
    if (name === 'pip') return this.pip(args);
    if (name.startsWith('python')) {
      return this.python(args, path.startsWith(this.venvFolder));
    }
    // The rest are scripts, which look for Node on the PATH.
    if (!this.isWindows && !this.find('node')) {
      fail('env: node: No such file or directory');
    }
    if (name === 'tsx') return this.node(args);
    if (name === 'npm') return this.npm(args);
    const [tool, ...rest] = args.filter(
      (it) => !/^(-y|--yes)$/.test(it),
    );
    if (/^tsx(@|$)/.test(tool)) return this.node(rest);
    fail('The pretend npx has only tsx.');
  }

  shell(args: string[]) {
    const at = args.findIndex((it) => /^(\/c|-l?c)$/i.test(it));
    if (at < 0) fail('The shell was given no command.');
    const line = this.isWindows
      ? args.slice(at + 1).join(' ')
      : args[at + 1];
    for (const part of (line ?? '').split('&&')) {
      const { stdout, isServing } = this;
      const command = part.replace(REDIRECTION, '');
      const words = (command.match(/"[^"]*"|'[^']*'|\S+/g) ?? [])
        .map((word) => word.replace(/^(["'])(.*)\1$/, '$2'))
        .map((word) => word.replace(/^~/, this.machine.HOME))
        .filter((word) => !/^(exec|\/d)$/.test(word));
      if (words[0] === 'cd') this.cwd = this.resolve(words[1]);
      else if (this.activates(words)) {
        this.addToPath(this.venvFolder);
      } else this.run(words);
      // The host hears nothing of a redirected command.
      if (command !== part) {
        Object.assign(this, { stdout, isServing });
      }
    }
  }

  activates([first = '', second = '']: string[]) {
    const script = `${this.venvFolder}/activate`;
    return this.isWindows
      ? this.is(first.replace(/\.bat$/, ''), script)
      : /^(\.|source)$/.test(first) && this.is(second, script);
  }

  // Only the project's own Python has its packages.
  python(args: string[], hasPackages: boolean): void {
    const [arg = '', ...rest] = args;
    if (/^-[uBEIOs]+$/.test(arg)) {
      return this.python(rest, hasPackages);
    }
    if (arg === '-m') {
      const [name, ...others] = rest;
      if (name === 'pip' && hasPackages) return this.pip(others);
      if (!this.isOwn(`${name}.py`, 'server.py', 'run.py')) {
        fail(`python: No module named ${name}`);
      }
      return this.python([`${name}.py`, ...others], hasPackages);
    }
    if (arg.startsWith('-')) {
      fail(`The pretend Python has no option ${arg}.`);
    }
    if (!arg || this.isOwn(arg, 'test_server.py')) {
      fail(NO_ANSWER);
    }
    if (!this.isOwn(arg, 'server.py', 'run.py')) {
      fail(
        `python: can't open file '${this.show(arg)}': ` +
          '[Errno 2] No such file or directory',
      );
    }
    if (!hasPackages) {
      fail("ModuleNotFoundError: No module named 'httpx2'");
    }
    if (this.isOwn(arg, 'run.py')) {
      if (rest[0] !== 'stdio') fail(NO_ANSWER);
      this.readDotEnv();
    }
    this.isServing = true;
  }

  pip(args: string[]) {
    const words = args.filter((it) => !it.startsWith('-'));
    if (
      words[0] !== 'install' ||
      !this.isOwn(words[1] ?? '/', '.')
    ) {
      fail('The pretend pip only installs the project.');
    }
    const isQuiet = args.some((it) => /^(-q+|--quiet)$/.test(it));
    if (!isQuiet) this.stdout += PIP_REPORT;
  }

  // uv reports on stderr. Its options end at the command to run.
  uv(args: string[]) {
    const options: Env = {};
    const words: string[] = [];
    const rest = [...args];
    while (rest.length > 0 && words.length < 2) {
      const arg = rest.shift() ?? '';
      const [flag, value] = arg.split(/=(.*)/);
      if (UV_TAKES_VALUE.test(flag)) {
        options[flag] = value ?? rest.shift() ?? '';
      } else if (!arg.startsWith('-')) words.push(arg);
      else if (!UV_CHANGES_NOTHING.test(arg)) {
        fail(`The pretend uv has no option ${arg}.`);
      }
    }
    const [verb, target = ''] = words;
    if (verb !== 'run' && verb !== 'sync') {
      fail('The pretend uv has only `run` and `sync`.');
    }
    this.cwd = this.resolve(options['--directory'] ?? '.');
    const isScript = this.isOwn(target, 'server.py', 'run.py');
    // It also looks for a project beside the file that it runs.
    const hasProject =
      isScript || this.isOwn(options['--project'] ?? '.', '.');
    if (verb === 'sync') {
      if (!hasProject) fail('error: No `pyproject.toml` found');
      return;
    }
    const file = options['--env-file'];
    if (file && !this.isOwn(file, '.env')) {
      fail(`error: No environment file found at: \`${file}\``);
    }
    if (file) this.readDotEnv();
    if (isScript) return this.python([target, ...rest], true);
    if (/^python3?$/.test(target)) {
      const hasSdk = /^mcp\b/.test(options['--with'] ?? '');
      return this.python(rest, hasProject || hasSdk);
    }
    if (target === 'mcp') {
      return this.mcp(rest, options['--with'] ?? '', hasProject);
    }
    fail(
      `error: Failed to spawn: \`${target}\`: ` +
        'No such file or directory',
    );
  }

  // The SDK's command, as `mcp install` writes it for a host.
  mcp(args: string[], extra: string, hasProject: boolean) {
    if (!extra.startsWith('mcp[cli]')) {
      fail(
        hasProject || /^mcp\b/.test(extra)
          ? "Error: typer is required. Install with 'pip install mcp[cli]'"
          : 'error: Failed to spawn: `mcp`: No such file or directory',
      );
    }
    const file = args[1]?.replace(/:mcp$/, '');
    if (args[0] !== 'run' || !file) fail(NO_ANSWER);
    if (!this.isOwn(file, 'server.py')) {
      fail(`File not found: ${this.show(file)}`);
    }
    this.isServing = true;
  }

  // A variable that is set already keeps its value.
  readDotEnv() {
    this.env = { ...DOT_ENV, ...this.env };
  }

  show(path: string) {
    return this.resolve(path).replaceAll('\t', '<tab>');
  }

  npm(args: string[]) {
    const words: string[] = [];
    let isSilent = false;
    const rest = args.flatMap((it) => it.split('='));
    for (let arg; (arg = rest.shift()) !== undefined;) {
      if (/^(--prefix|-C)$/.test(arg)) {
        this.cwd = this.resolve(rest.shift() ?? '');
      } else if (/^(-s|(--)?silent)$/.test(arg)) isSilent = true;
      else if (!arg.startsWith('-')) words.push(arg);
    }
    if (!this.isOwn('.', '.')) {
      fail('npm error enoent Could not read package.json');
    }
    if (!/^run(-script)? stdio$/.test(words.join(' '))) {
      fail('Only `npm run stdio` speaks MCP on stdio.');
    }
    if (!isSilent) this.stdout += BANNER;
    this.node(['--env-file-if-exists=.env', 'stdio.ts']);
  }

  // Also plays tsx, which takes the same options.
  node([arg = '', ...rest]: string[]): void {
    if (/^--(env-file(-if-exists)?|import|run)(=|$)/.test(arg)) {
      const [flag, value = rest.shift() ?? ''] = arg.split('=');
      if (flag === '--run') return this.npm(['-s', 'run', value]);
      if (flag === '--import') {
        if (value !== 'tsx' || !this.isOwn('.', '.')) {
          fail(`Cannot find package '${value}'`);
        }
      } else if (this.isOwn(value, '.env')) {
        this.readDotEnv();
      } else if (flag === '--env-file') {
        fail(`node: ${value}: not found`);
      }
      return this.node(rest);
    }
    const tsx = [
      'tsx/dist/cli.mjs',
      ...(this.isWindows ? [] : ['.bin/tsx']),
    ];
    const isTsx = this.isOwn(
      arg,
      ...tsx.map((it) => `node_modules/${it}`),
    );
    const isFlag = /^--(no-|enable-|disable-|experimental-)/.test(
      arg,
    );
    if (isTsx || isFlag) return this.node(rest);
    if (arg.startsWith('-')) fail(`node: bad option: ${arg}`);
    if (!arg || this.isOwn(arg, 'server.ts', 'http.ts')) {
      fail(NO_ANSWER);
    }
    if (!this.isOwn(arg, 'stdio.ts')) {
      fail(`Cannot find module '${this.show(arg)}'`);
    }
    this.isServing = true;
  }
}

// Each host has variables of its own. Claude Desktop has none.
function expand(text: string, machine: Env, inputs: Env[]) {
  const { HOST, HOME, PWD } = machine;
  if (HOST === 'Claude Desktop') return text;
  if (HOST === 'VS Code') text = text.replace(/^~(?=\/)/, HOME);
  return text.replace(/\$\{(.*?)\}/g, (whole, name: string) => {
    if (HOST === 'Claude Code') {
      const [variable, fallback = whole] = name.split(':-');
      return machine[variable] ?? fallback;
    }
    if (name.startsWith('env:'))
      return machine[name.slice(4)] ?? '';
    // The pretend user types the setting that is asked for.
    if (inputs.some((input) => name === `input:${input?.id}`)) {
      return DOT_ENV[
        /url/i.test(name) ? 'TRACKER_URL' : 'TRACKER_TOKEN'
      ];
    }
    const known: Env = { userHome: HOME, workspaceFolder: PWD };
    return /^(\/|pathSeparator)$/.test(name)
      ? '/'
      : (known[name] ?? whole);
  });
}

// A real host would start the server, and leave the tracker to
// refuse it. The pretend one says why.
function refuseUnfilled(env: Env, { config, settings }: Input) {
  for (const name of Object.keys(DOT_ENV)) {
    const value = env[name] ?? '';
    if (!/\$[{\w]|%\w+%/.test(value)) continue;
    const { HOST } = settings;
    const form = HOST === 'Claude Code' ? 'NAME' : 'env:NAME';
    const rule =
      HOST === 'Claude Desktop'
        ? 'fills in no variables'
        : `fills in \${${form}}, if NAME is set`;
    const lines = config.split('\n');
    fail(
      `The variable was not filled in, so ${name} is the ` +
        `text "${value}". ${HOST} ${rule}.`,
      lines.findIndex((it) => it.includes(name)) + 1 || undefined,
    );
  }
}

function launch({ config, settings }: Input) {
  const { HOST } = settings;
  const isVsCode = HOST === 'VS Code';
  const file = parse(config.replace(/^\uFEFF/, ''), isVsCode);
  const servers = file?.[isVsCode ? 'servers' : 'mcpServers'];
  const entry =
    servers?.tracker ?? Object.values(servers ?? {})[0];
  if (!entry) fail(`${HOST} finds no servers in this file.`);

  const { type = 'stdio', command, args = [], env = {} } = entry;
  if (type !== 'stdio' || typeof command !== 'string') {
    fail('Nothing is listening here, so give a stdio "command".');
  }
  if (!Array.isArray(args)) fail('"args" must be a list.');
  const inputs = isVsCode ? [file.inputs ?? []].flat() : [];
  const fill = (it: unknown) => expand(`${it}`, settings, inputs);

  const child = new Child(settings);
  if (entry.envFile && (isVsCode || HOST === 'Cursor')) {
    const path = fill(entry.envFile);
    if (!child.isOwn(path, '.env')) {
      fail(`Failed to read envFile '${path}': ENOENT`);
    }
    Object.assign(child.env, DOT_ENV);
  }
  for (const [name, value] of Object.entries(env ?? {})) {
    // VS Code adds to the PATH, where the others replace it.
    const kept =
      isVsCode && name === 'PATH' ? `${child.env.PATH}:` : '';
    child.env[name] = kept + fill(value);
  }
  if (entry.cwd && isVsCode)
    child.cwd = child.resolve(fill(entry.cwd));
  child.run([command, ...args].map(fill));
  if (!child.isServing) fail(NO_ANSWER);
  refuseUnfilled(child.env, { config, settings });
  const setup = { transport: 'stdio', env: child.env };
  return { setup, stdout: child.stdout };
}

export function main(input: Input) {
  try {
    return launch(input);
  } catch (error) {
    const { message, line } = error as Error & { line?: number };
    return { problem: message, line };
  }
}
