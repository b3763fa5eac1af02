#!/usr/bin/env node
import { createRequire } from 'node:module';
import { Command, CommanderError, Option } from 'commander';
import { prepareGoogleEnvironment } from '../google/environment.ts';
import { Failure, hasCode, messageOf, UsageError } from '../system/errors.ts';
import { collectBuffersCheaply, optimiseLater } from '../system/heap.ts';
import { printable } from '../system/terminal.ts';
import { COMMANDS, type CommandSpec } from './commands.ts';
import { optionsOf, resolveOptions } from './configuration.ts';
import { flagName, isSecret, OPTIONS, variableName, type OptionName, type OptionSpec } from './options.ts';

collectBuffersCheaply();
optimiseLater();

const overridden = new Set<OptionName>();

function toOption(name: OptionName): Option {
  const spec: OptionSpec = OPTIONS[name];
  const help = spec.value && spec.default ? `${spec.help} (default: ${spec.default})` : spec.help;
  const option = new Option(`--${flagName(name)}${spec.value ? ` <${spec.value}>` : ''}`, help);
  if (spec.secret) {
    return option.hideHelp().argParser(() => {
      throw new UsageError(`Every user of a host can read a command line. Set ${variableName(name)} instead.`);
    });
  }
  if (spec.repeatable) return option.argParser((value, earlier?: string[]) => [...(earlier ?? []), value]);
  if (!spec.value) return option;
  return option.argParser((value, earlier?: string) => {
    if (earlier !== undefined && earlier !== value) overridden.add(name);
    return value;
  });
}

function register(program: Command, spec: CommandSpec): void {
  const words = spec.usage.replace(/ [<[].*/, '');
  const group = words.includes(' ') ? words.split(' ')[0]! : undefined;
  const parent = group ? (program.commands.find((known) => known.name() === group) ?? program.command(group)) : program;
  const command = parent.command(spec.usage.slice(group ? group.length + 1 : 0)).description(spec.summary);
  // What follows the command's name is its own.
  if (spec.usage.includes('<command')) command.passThroughOptions();
  if (group) parent.description(parent.commands.map((member) => member.name()).join(', '));
  for (const name of optionsOf(spec)) command.addOption(toOption(name));
  const secrets = optionsOf(spec).filter(isSecret).map(variableName);
  if (secrets.length > 0) command.addHelpText('after', `\nSecrets have no flag: ${secrets.join(', ')}`);
  command.addHelpText(
    'after',
    `\nExamples:\n${spec.examples.map((line) => `  journalcast ${words} ${line}`).join('\n')}`,
  );
  command.action(async () => {
    const options = await resolveOptions(spec, command.opts());
    prepareGoogleEnvironment();
    const [{ run }, { log }] = await Promise.all([spec.load(), import('../telemetry/log.ts')]);
    log.level = options.logLevel;
    for (const name of overridden) log.warn(`--${flagName(name)} takes one value, so only the last is used`);
    await run(options as never, command.args, command.opts());
  });
}

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : 2;
  const absent =
    hasCode(error, 'ERR_MODULE_NOT_FOUND', 'MODULE_NOT_FOUND') && /'(@?[\w./-]+)'/.exec(messageOf(error))?.[1];
  if (absent) {
    return report(
      new Failure(
        `This needs ${absent}, which the host package leaves out. Install journalcast from npm's tarball for it.`,
      ),
    );
  }
  const text = error instanceof Failure ? error.message : ((error as Error).stack ?? String(error));
  process.stderr.write(`journalcast: ${text.split('\n').map(printable).join('\n')}\n`);
  return error instanceof Failure ? error.status : 1;
}

// With no listener, SIGUSR1 would open Node's inspector to every user of the host.
process.on('SIGUSR1', () => undefined);

const { version, description } = createRequire(import.meta.url)('../../package.json') as Record<string, string>;
const program = new Command('journalcast')
  .description(description!)
  .version(version!)
  .exitOverride()
  .enablePositionalOptions();
program.addHelpText(
  'after',
  '\nEvery option can also be a variable (JOURNALCAST_STATE_DIR) or a key in the --config file.',
);
for (const spec of COMMANDS) register(program, spec);

// A reader that has seen enough, such as `head`, ends the command quietly, with the status that SIGPIPE gives.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? 141 : report(new Failure(`Cannot write to standard output: ${error.message}`))),
);
const status = await program.parseAsync().then(() => process.exitCode, report);
// The cloud clients keep timers and sockets alive after they are closed.
process.stdout.write('', () => process.stderr.write('', () => process.exit(status)));
