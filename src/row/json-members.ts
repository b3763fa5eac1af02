// Finds the members of a JSON object on its bytes. JSON.parse would round 64-bit integers, and make a string of each value.
import { isUtf8 } from 'node:buffer';
import * as spans from '../batch/spans.ts';
import * as jsonText from './json-text.ts';

// V8 folds a module's own constants into the loops below, but looks an import up each time.
const { skipSpace } = spans;
const { nextSpecial } = jsonText;

/** A string with no escapes, one with some, or any other value. */
export const Type = { Plain: 0, Escaped: 1, Json: 2 } as const;
const { Plain } = Type;

export interface Text {
  readonly bytes: Buffer;
  readonly view: DataView;
  readonly end: number;
}

export interface Member {
  /** Takes the members of this one's value, when that is an object. */
  readonly inner?: MemberScanner<object>;
}

interface Key<About> {
  readonly about: About & Member;
  /** As it is written, from the brace or comma before it through its colon. The last word may overlap the others. */
  readonly size: number;
  readonly words: readonly number[];
  readonly lastWord: number;
  /** The keys that followed it the last two times, one of which most likely does now. */
  next: Key<About> | undefined;
  otherNext: Key<About> | undefined;
}

const QUOTE = 34;
const BACKSLASH = 92;
const COMMA = 44;
const COLON = 58;
const OPEN = 123;
const CLOSE = 125;
const MAX_KNOWN_KEYS = 10_000;
const LITERAL = /^(?:-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null)$/;

function parsed(bytes: Buffer, start: number, end: number): unknown {
  try {
    return JSON.parse(bytes.toString('utf8', start, end));
  } catch {
    return undefined;
  }
}

function isAt({ size, words, lastWord }: Key<object>, view: DataView, at: number, end: number): boolean {
  if (at + size > end) return false;
  for (let i = 0; i < words.length; i++) if (view.getInt32(at + 4 * i, true) !== words[i]) return false;
  return view.getInt32(at + size - 4, true) === lastWord;
}

/** Just past the closing quote, or -1. */
function stringEnd({ bytes, view, end }: Text, open: number): number {
  for (let at = open + 1; (at = nextSpecial(view, at, end)) < end; at += 2) {
    if (bytes[at] === QUOTE) return at + 1;
    if (bytes[at] !== BACKSLASH) break;
  }
  return -1;
}

/** The end of a number, literal, array or object that is valid; else -1. */
function otherEnd(text: Text, start: number): number {
  const { bytes, end } = text;
  let at = start;
  let depth = 0;
  let others = 0;
  let point = 0;
  for (; at < end; at++) {
    const byte = bytes[at]!;
    if (depth === 0 && (byte === COMMA || byte === CLOSE || byte <= 32)) break;
    if (byte < 48 || byte > 57) others++;
    if (byte === 46) point = at;
    if (byte === OPEN || byte === 91) depth++;
    else if (byte === CLOSE || byte === 93) depth--;
    else if (byte === QUOTE && (at = stringEnd(text, at) - 1) < 0) return -1;
  }
  const wholeEnd = others === 1 && point < at - 1 ? point : others === 0 ? at : 0;
  if (wholeEnd > start && (bytes[start] !== 48 || wholeEnd === start + 1)) return at;
  return LITERAL.test(bytes.toString('latin1', start, at)) || parsed(bytes, start, at) !== undefined ? at : -1;
}

export class MemberScanner<About extends object> {
  /** The members that the last scan found: what is known of each key, and where its value is, less a string's quotes. */
  count = 0;
  readonly keys: (About & Member)[] = [];
  readonly starts: Int32Array;
  readonly ends: Int32Array;
  readonly types: Uint8Array;
  /** For the escaped strings among them. */
  readonly unescaped: string[] = [];
  private readonly known = new Map<string, Key<About>>();
  private first: Pick<Key<About>, 'next' | 'otherNext'> = { next: undefined, otherNext: undefined };

  constructor(
    private readonly describe: (name: string) => About & Member,
    private readonly limit: { readonly members: number; readonly keyBytes: number },
  ) {
    this.starts = new Int32Array(limit.members);
    this.ends = new Int32Array(limit.members);
    this.types = new Uint8Array(limit.members);
  }

  /** True when the text, from `start`, is one object and nothing else. */
  scanAll(text: Text, start: number): boolean {
    const end = this.scan(text, skipSpace(text.bytes, start, text.end));
    return end >= 0 && skipSpace(text.bytes, end, text.end) === text.end;
  }

  textOf(bytes: Buffer, index: number): string {
    return this.types[index] === Type.Escaped
      ? this.unescaped[index]!
      : bytes.toString('utf8', this.starts[index], this.ends[index]);
  }

  /** Just past the object, or -1. */
  private scan(text: Text, start: number): number {
    const { bytes, view, end } = text;
    if (bytes[start] !== OPEN) return -1;
    const { keys, starts, ends, types } = this;
    let before = this.first;
    for (let at = start, count = 0; ; count++) {
      let key = before.next;
      if (!key || !isAt(key, view, at, end)) {
        at = skipSpace(bytes, at, end);
        if (at >= end) return -1;
        const close = count > 0 ? at : skipSpace(bytes, at + 1, end);
        if (bytes[close] === CLOSE && close < end) {
          this.count = count;
          return close + 1;
        }
        const { otherNext } = before;
        key = otherNext && isAt(otherNext, view, at, end) ? otherNext : this.keyAt(text, at, count > 0 ? COMMA : OPEN);
        before.otherNext = before.next;
        before.next = key;
      }
      if (!key || count === starts.length) return -1;
      before = key;
      if (keys[count] !== key.about) keys[count] = key.about;
      at = skipSpace(bytes, at + key.size, end);
      const special = bytes[at] === QUOTE ? nextSpecial(view, at + 1, end) : end;
      if (special < end && bytes[special] === QUOTE) {
        types[count] = Plain;
        starts[count] = at + 1;
        ends[count] = special;
        at = special + 1;
      } else if ((at = this.scanOther(text, at, count)) < 0) return -1;
    }
  }

  private keyAt(text: Text, at: number, separator: number): Key<About> | undefined {
    const { bytes, view, end } = text;
    const open = skipSpace(bytes, at + 1, end);
    const close = bytes[at] === separator && bytes[open] === QUOTE ? stringEnd(text, open) : -1;
    if (close < 0 || close - open > this.limit.keyBytes) return undefined;
    const past = skipSpace(bytes, close, end) + 1;
    if (past > end || bytes[past - 1] !== COLON || past - at > 2 * this.limit.keyBytes) return undefined;
    const written = bytes.toString('latin1', at, past);
    let key = this.known.get(written);
    if (key) return key;
    const name = parsed(bytes, open, close);
    if (typeof name !== 'string' || !name.isWellFormed() || !isUtf8(bytes.subarray(open, close))) return undefined;
    if (this.known.size === MAX_KNOWN_KEYS) {
      this.known.clear();
      this.first = { next: undefined, otherNext: undefined };
    }
    const size = past - at;
    const words: number[] = [];
    for (let word = at; word < past - 4; word += 4) words.push(view.getInt32(word, true));
    const lastWord = view.getInt32(past - 4, true);
    key = { next: undefined, otherNext: undefined, about: this.describe(name), size, words, lastWord };
    this.known.set(written, key);
    return key;
  }

  /** Any value but a string with no escapes. Returns its end, or -1. */
  private scanOther(text: Text, start: number, index: number): number {
    const { bytes } = text;
    if (start >= text.end) return -1;
    if (bytes[start] !== QUOTE) {
      const { inner } = this.keys[index]!;
      this.types[index] = Type.Json;
      this.starts[index] = start;
      return (this.ends[index] = inner ? inner.scan(text, start) : otherEnd(text, start));
    }
    const close = stringEnd(text, start);
    const value = close < 0 ? undefined : parsed(bytes, start, close);
    // Text could not hold these exactly.
    if (typeof value !== 'string' || !value.isWellFormed()) return -1;
    if (value.includes('\ufffd') && !isUtf8(bytes.subarray(start, close))) return -1;
    this.unescaped[index] = value;
    this.types[index] = Type.Escaped;
    this.starts[index] = start + 1;
    this.ends[index] = close - 1;
    return close;
  }
}
