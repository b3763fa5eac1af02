/** Why a rule cannot be used. */
export class RuleError extends Error {}

export interface Lookup {
  /** A field's values: none when it is absent, several when it is repeated. */
  get(field: string): readonly string[];
}

const NO_FIELDS: Lookup = { get: () => [] };

/** The field that a search with no field name looks in. */
export const KEYWORDS = '';

/** Lower-case ASCII that a value must hold for a test to pass, at its very start or end if so marked. */
export interface Clue {
  readonly field: string;
  readonly text: string;
  readonly atStart: boolean;
  readonly atEnd: boolean;
}

export interface Test {
  readonly kind: 'test';
  readonly field: string;
  readonly passes: (values: readonly string[], lookup: Lookup) => boolean;
  readonly clue: Clue | undefined;
  /** The fields that a regular expression's named groups make. */
  readonly captures: Captures | undefined;
}

interface Captures {
  readonly names: string[];
  readonly from: (value: string) => Record<string, string | null> | undefined;
}

/** Every test is made here, so that V8 sees one shape. */
export function testOf(field: string, passes: Test['passes'], clue?: Clue, captures?: Captures): Test {
  return { kind: 'test', field, passes, clue, captures };
}

export type Expression =
  | Test
  | { readonly kind: 'and' | 'or'; readonly parts: readonly Expression[] }
  | { readonly kind: 'not'; readonly parts: readonly [Expression] };

export function join(kind: 'and' | 'or', parts: readonly Expression[]): Expression {
  return parts.length === 1 ? parts[0]! : { kind, parts };
}

export function not(part: Expression): Expression {
  return { kind: 'not', parts: [part] };
}

export function holds(expression: Expression, lookup: Lookup): boolean {
  if (expression.kind === 'test') return expression.passes(lookup.get(expression.field), lookup);
  if (expression.kind === 'not') return !holds(expression.parts[0], lookup);
  const decisive = expression.kind === 'or';
  let field: string | undefined;
  let values: readonly string[] = [];
  for (const part of expression.parts) {
    // A list of values is a run of tests on one field.
    if (part.kind === 'test' && part.field !== field) values = lookup.get((field = part.field));
    if ((part.kind === 'test' ? part.passes(values, lookup) : holds(part, lookup)) === decisive) return decisive;
  }
  return !decisive;
}

export function testsIn(expression: Expression): Test[] {
  return expression.kind === 'test' ? [expression] : expression.parts.flatMap(testsIn);
}

/** Whether it can come out as `wanted`, when only the fields that `exists` accepts ever have a value. */
export function canBe(wanted: boolean, expression: Expression, exists: (field: string) => boolean): boolean {
  if (expression.kind === 'test') return exists(expression.field) || expression.passes([], NO_FIELDS) === wanted;
  if (expression.kind === 'not') return canBe(!wanted, expression.parts[0], exists);
  return expression.parts[(expression.kind === 'and') === wanted ? 'every' : 'some']((part) =>
    canBe(wanted, part, exists),
  );
}

/** Whether it can come out as `wanted` for an event whose `field` has this value. */
export function canBeWith(wanted: boolean, expression: Expression, field: string, value: string): boolean {
  // Only a test with a clue is sure to look at no other field.
  if (expression.kind === 'test')
    return expression.field !== field || !expression.clue || expression.passes([value], NO_FIELDS) === wanted;
  if (expression.kind === 'not') return canBeWith(!wanted, expression.parts[0], field, value);
  return expression.parts[(expression.kind === 'and') === wanted ? 'every' : 'some']((part) =>
    canBeWith(wanted, part, field, value),
  );
}

/** These have few values, so a clue in them is found all the time. */
const COMMON_FIELDS = new Set(['type', '_TRANSPORT', '_UID', 'SYSLOG_FACILITY', 'PRIORITY', 'success', 'res']);
/** These say which program is at work, and a busy one may be named in most events. */
const PROGRAM_FIELDS = new Set(['SYSCALL', 'SYSLOG_IDENTIFIER', '_COMM', '_EXE', '_SYSTEMD_UNIT']);

/** A guess at how often one of the clues turns up. */
function frequency(clues: Clue[]): number {
  const of = ({ field, text, atStart, atEnd }: Clue): number =>
    COMMON_FIELDS.has(field)
      ? 1
      : 2 ** -Math.min(text.length + 2 * Number(atStart) + 2 * Number(atEnd), PROGRAM_FIELDS.has(field) ? 4 : 24);
  return clues.reduce((sum, clue) => sum + of(clue), 0);
}

/** Sets of clues, the rarest first. For the expression to hold, an event must have a clue of each set. */
export function cluesOf(expression: Expression, isUsable: (field: string) => boolean): Clue[][] {
  if (expression.kind === 'test') return expression.clue && isUsable(expression.field) ? [[expression.clue]] : [];
  if (expression.kind === 'not') return [];
  const ofParts = expression.parts.map((part) => cluesOf(part, isUsable));
  if (expression.kind === 'and') return ofParts.flat().sort((a, b) => frequency(a) - frequency(b));
  if (ofParts.some((sets) => sets.length === 0)) return [];
  const ranks = ofParts.some((sets) => sets.length > 1) ? [0, 1] : [0];
  return ranks.map((rank) => ofParts.flatMap((sets) => sets[rank] ?? sets[0]!));
}
