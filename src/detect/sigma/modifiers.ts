// One line of a selection: `field|modifier|modifier: values`.
import { BlockList, isIP } from 'node:net';
import { compileRegex } from '../../pipeline/patterns.ts';
import { join, KEYWORDS, not, RuleError, testOf, type Expression, type Test } from './expression.ts';
import { ANY_TEXT, clueOf, matcherOf, parsePattern, rememberingLast, withAnyDash, type Pattern } from './pattern.ts';

const COMPARISONS: Readonly<Record<string, (value: number, bound: number) => boolean>> = {
  lt: (value, bound) => value < bound,
  lte: (value, bound) => value <= bound,
  gt: (value, bound) => value > bound,
  gte: (value, bound) => value >= bound,
};

function isoWeek(date: Date): number {
  const thursday = new Date(date.getTime() + (3 - ((date.getUTCDay() + 6) % 7)) * 864e5);
  return Math.floor((thursday.getTime() - Date.UTC(thursday.getUTCFullYear(), 0)) / (7 * 864e5)) + 1;
}

const TIME_PARTS: Readonly<Record<string, (date: Date) => number>> = {
  minute: (date) => date.getUTCMinutes(),
  hour: (date) => date.getUTCHours(),
  day: (date) => date.getUTCDate(),
  week: isoWeek,
  month: (date) => date.getUTCMonth() + 1,
  year: (date) => date.getUTCFullYear(),
};

const ENCODINGS: Readonly<Record<string, (text: string) => Buffer>> = {
  wide: (text) => Buffer.from(text, 'utf16le'),
  utf16le: (text) => Buffer.from(text, 'utf16le'),
  utf16be: (text) => Buffer.from(text, 'utf16le').swap16(),
  utf16: (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
};

const KNOWN = new Set([
  ...'all cased neq exists re i m s ignorecase multiline dotall cidr fieldref'.split(' '),
  ...'contains startswith endswith windash base64 base64offset'.split(' '),
  ...[COMPARISONS, TIME_PARTS, ENCODINGS].flatMap(Object.keys),
]);

/** The characters that the bytes alone decide, at each of the three offsets that they may have in a longer text. */
function base64Offsets(bytes: Buffer): string[] {
  return [0, 1, 2].map((offset) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString('base64');
    return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
  });
}

function patternsOf(start: Pattern, modifiers: string[]): Pattern[] {
  let patterns = [start];
  let encode: ((text: string) => Buffer) | undefined;
  const bytesOf = (pattern: Pattern): Buffer => {
    if (pattern.some((part) => typeof part !== 'string'))
      throw new RuleError('a value with wildcards cannot be encoded');
    return encode?.(pattern.join('')) ?? Buffer.from(pattern.join(''));
  };
  for (const modifier of modifiers) {
    if (modifier === 'contains' || modifier === 'endswith')
      patterns = patterns.map((pattern) => [ANY_TEXT, ...pattern]);
    if (modifier === 'contains' || modifier === 'startswith')
      patterns = patterns.map((pattern) => [...pattern, ANY_TEXT]);
    if (modifier === 'windash') patterns = patterns.map(withAnyDash);
    if (modifier === 'base64') patterns = patterns.map((pattern) => [bytesOf(pattern).toString('base64')]);
    if (modifier === 'base64offset')
      patterns = patterns.flatMap((pattern) => base64Offsets(bytesOf(pattern)).map((text) => [text]));
    encode = modifier.startsWith('base64') ? undefined : (ENCODINGS[modifier] ?? encode);
  }
  if (encode) throw new RuleError('UTF-16 must be followed by base64 or base64offset');
  return patterns;
}

function anyValue(
  field: string,
  test: (value: string) => boolean,
  clue?: Test['clue'],
  captures?: Test['captures'],
): Test {
  return testOf(field, (values) => values.some(test), clue, captures);
}

/** V8 keeps one copy of each property's name, and compares those by address. */
function interned(text: string): string {
  return Object.keys({ [text]: true })[0]!;
}

/** Plain text that every match starts with. There is none when the whole pattern has alternatives. */
function literalStart(source: string): string {
  let depth = 0;
  for (const [token] of source.matchAll(/\\Q|\\.|\[\^?]?(?:\[:\w+:]|\\.|[^\]])*]|[()|]/gs)) {
    depth += Number(token === '(') - Number(token === ')');
    if ((token === '|' && depth === 0) || token === '\\Q') return '';
  }
  return /^\^?([\w ,:=/-]*)(?![*?{])/.exec(source)?.[1] ?? '';
}

function regexTest(field: string, source: string, modifiers: string[]): Test {
  const flags = { i: 'ignorecase', m: 'multiline', s: 'dotall' };
  const set = Object.entries(flags).filter((names) => names.some((name) => modifiers.includes(name)));
  const regex = compileRegex(set.map(([flag]) => `(?${flag})`).join('') + source);
  const groups = Object.entries(regex.namedGroups());
  const names = groups.map(([name]) => name);
  const from = rememberingLast((value): Record<string, string | null> | undefined => {
    // A matcher would run twice: once to find, and again for the groups.
    const found = regex.re2().findSubmatch(value) as (string | null)[] | null;
    return found ? Object.fromEntries(groups.map(([name, number]) => [name, found[number] ?? null])) : undefined;
  });
  const start = [ANY_TEXT, literalStart(source), ANY_TEXT];
  const mayMatch = start[1] && !set.some(([flag]) => flag === 'i') ? matcherOf(start, true) : (): boolean => true;
  return anyValue(
    field,
    (value) => mayMatch(value) && (names.length > 0 ? from(value) !== undefined : regex.test(value)),
    clueOf(field, start),
    names.length > 0 ? { names, from } : undefined,
  );
}

function cidrTest(field: string, network: string): Test {
  const family = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
  const [address = '', bits = isIP(address) === 6 ? 128 : 32] = network.split('/');
  const list = new BlockList();
  list.addSubnet(address, Number(bits), family(address));
  return anyValue(field, (value) => isIP(value) !== 0 && list.check(value, family(value)));
}

function numberTest(field: string, text: string, modifiers: string[]): Test {
  const bound = Number(text);
  if (text === '' || Number.isNaN(bound)) throw new RuleError(`"${text}" is not a number`);
  const compare = modifiers.map((name) => COMPARISONS[name]).find(Boolean) ?? ((value: number) => value === bound);
  const part = modifiers.map((name) => TIME_PARTS[name]).find(Boolean);
  return anyValue(field, (value) => value !== '' && compare(part ? part(new Date(value)) : Number(value), bound));
}

function valueTest(field: string, value: unknown, modifiers: string[]): Expression {
  if (value === null) return testOf(field, (values) => values.length === 0);
  if (typeof value !== 'string') throw new RuleError(`a value of "${field}" is a list or map`);
  const has = (name: string): boolean => modifiers.includes(name);
  if (has('exists')) {
    if (!/^(true|false)$/i.test(value)) throw new RuleError('exists takes true or false');
    const isWanted = /^t/i.test(value);
    return testOf(field, (values) => values.length > 0 === isWanted);
  }
  if (has('re')) return regexTest(field, value, modifiers);
  if (has('cidr')) return cidrTest(field, value);
  if (modifiers.some((name) => name in COMPARISONS || name in TIME_PARTS)) return numberTest(field, value, modifiers);
  if (has('fieldref')) {
    const matches = (other: string, values: readonly string[]): boolean =>
      values.some(matcherOf(patternsOf([other], modifiers)[0]!, has('cased')));
    return testOf(field, (values, lookup) => lookup.get(value).some((other) => matches(other, values)));
  }
  const anywhere = field === KEYWORDS && !has('startswith') && !has('endswith') ? ['contains'] : [];
  const patterns = patternsOf(parsePattern(value), [...modifiers, ...anywhere]);
  return join(
    'or',
    patterns.map((pattern) => anyValue(field, matcherOf(pattern, has('cased')), clueOf(field, pattern))),
  );
}

export function compileLine(key: string, given: unknown): Expression {
  const [name = KEYWORDS, ...modifiers] = key.split('|');
  const field = interned(name);
  const unknown = modifiers.find((name) => !KNOWN.has(name));
  if (unknown === 'expand') throw new RuleError('placeholders (expand) are not supported; write the values out');
  if (unknown !== undefined) throw new RuleError(`"${unknown}" is not a modifier`);
  const values = [given].flat();
  if (values.length === 0) throw new RuleError(`"${key}" has no values`);
  const match = join(
    modifiers.includes('all') ? 'and' : 'or',
    values.map((value) => valueTest(field, value, modifiers)),
  );
  return modifiers.includes('neq') ? join('and', [anyValue(field, () => true), not(match)]) : match;
}
