import { ClueFinder } from './clue-finder.ts';
import { ABSENT, isSpan, type BytesEvent, type Entries, type Event } from './events/entry.ts';
import { cluesOf, holds, KEYWORDS, type Clue } from './sigma/expression.ts';
import type { Rule } from './sigma/rule.ts';

const WATCHED = 1;

export type OnMatch = (rule: Rule, event: Event) => void;

/** The event as one rule sees it: with that rule's captures. */
function seenBy({ captures }: Rule, event: Event): Event {
  if (captures.size === 0) return event;
  const known = new Map<string, readonly string[]>();
  const capture = (field: string): readonly string[] => {
    for (const test of captures.get(field)!) {
      const groups = event.get(test.field).map(test.captures!.from).find(Boolean) ?? {};
      for (const [name, value] of Object.entries(groups))
        if (value !== null && !known.has(name)) known.set(name, [value]);
      if (known.has(field)) break;
    }
    return known.get(field) ?? ABSENT;
  };
  const get = (field: string): readonly string[] =>
    captures.has(field) ? (known.get(field) ?? capture(field)) : event.get(field);
  return { get, origin: () => event.origin(), evidence: () => event.evidence() };
}

function union(first: Rule[], second: Rule[]): Rule[] {
  if (first.length === 0) return second;
  const all = first.slice();
  for (const rule of second) if (!first.includes(rule)) all.push(rule);
  return all;
}

type Finders = readonly { readonly field: string; readonly finder: ClueFinder<Rule> }[];

function cluesOfRule(rule: Rule): Clue[][] {
  return cluesOf(rule.expression, (field) => !rule.captures.has(field) && field !== 'time' && field !== 'signer');
}

function findersOf(clues: readonly (readonly [Clue, Rule])[]): Finders {
  const byField = new Map<string, (readonly [Clue, Rule])[]>();
  for (const owned of clues) {
    const [clue, rule] = owned;
    // One pass over an entry's message serves both of its names.
    const field = rule.kind === 'entry' && clue.field === 'message' ? KEYWORDS : clue.field;
    if (!byField.get(field)?.push(owned)) byField.set(field, [owned]);
  }
  return [...byField].map(([field, owned]) => ({ field, finder: new ClueFinder(owned) }));
}

/** Adds to `found` the rules whose clues the event has. */
function search(finders: Finders, event: BytesEvent, found: Rule[]): Rule[] {
  for (const { field, finder } of finders) {
    const values = event.find(field);
    if (isSpan(values)) finder.inBytes(values.bytes, values.start, values.end, found);
    else for (let i = 0; i < values.length; i++) finder.inText(values[i]!, found);
  }
  return found;
}

/** Runs the rules of one kind of event. A rule is tried only on events that have one of its rarest clues. */
export class Matcher {
  private readonly finders: Finders;
  private readonly clueless: Rule[] = [];
  /** For a rule whose rarest clues have turned up, its next rarest. Many rules about one program part ways there. */
  private readonly secondFinders = new Map<Rule, Finders>();

  constructor(
    readonly rules: readonly Rule[],
    private readonly onMatch: OnMatch,
  ) {
    const clues: [Clue, Rule][] = [];
    for (const rule of rules) {
      const [rarest] = cluesOfRule(rule);
      if (!rarest) this.clueless.push(rule);
      for (const clue of rarest ?? []) clues.push([clue, rule]);
    }
    this.finders = findersOf(clues);
  }

  matchEvent(event: BytesEvent): void {
    for (const rule of search(this.finders, event, this.clueless.length > 0 ? this.clueless.slice() : [])) {
      const second = this.secondFinders.get(rule) ?? this.makeSecondFinders(rule);
      if (second.length === 0 || search(second, event, []).length > 0) this.tryRule(rule, event);
    }
  }

  private makeSecondFinders(rule: Rule): Finders {
    const finders = findersOf((cluesOfRule(rule)[1] ?? []).map((clue) => [clue, rule]));
    this.secondFinders.set(rule, finders);
    return finders;
  }

  /**
   * Looks for clues once in each distinct value, and makes no string of an entry that has none.
   * As it passes over every entry anyway, it gives those that have one of the `watched` pairs.
   */
  matchEntries(entries: Entries, watched: readonly number[] = []): number[] {
    const { items, entryEnd, entryCount, pairCount } = entries.batch;
    // For each pair: twice the number of its list of rules, plus WATCHED.
    const marks = new Int32Array(pairCount);
    const lists = this.findClues(entries, marks);
    for (const pair of watched) marks[pair]! |= WATCHED;
    const having: number[] = [];
    for (let entry = 0, start = 0; entry < entryCount; start = entryEnd[entry++]!) {
      const end = entryEnd[entry]!;
      let all = 0;
      for (let item = start; item < end; item++) all |= marks[items[item]!]!;
      if (all & WATCHED) having.push(entry);
      let found = this.clueless;
      for (let item = start; all > WATCHED && item < end; item++) {
        const list = marks[items[item]!]! >> 1;
        if (list > 0) found = union(found, lists[list]!);
      }
      for (const rule of found) this.tryRule(rule, entries.event(entry));
    }
    return having;
  }

  private findClues(entries: Entries, marks: Int32Array): Rule[][] {
    const { fields, pairCount, pairField, pairStart, pairEnd, bytes } = entries.batch;
    const finders = new Array<ClueFinder<Rule>[] | undefined>(fields.length).fill(undefined);
    for (const { field, finder } of this.finders) {
      const number = entries.fieldNumber(field);
      if (number >= 0) (finders[number] ??= []).push(finder);
    }
    const lists: Rule[][] = [[]];
    let inPair: Rule[] = [];
    for (let pair = 0; pair < pairCount; pair++) {
      const ofField = finders[pairField[pair]!];
      if (ofField === undefined) continue;
      for (const finder of ofField) finder.inBytes(bytes, pairStart[pair]!, pairEnd[pair]!, inPair);
      if (inPair.length === 0) continue;
      marks[pair] = 2 * (lists.push(inPair) - 1);
      inPair = [];
    }
    return lists;
  }

  private tryRule(rule: Rule, event: Event): void {
    const seen = seenBy(rule, event);
    if (holds(rule.expression, seen)) this.onMatch(rule, seen);
  }
}
