// A line that is one JSON object: each member becomes a field.
import type { BatchBuilder } from '../../batch/builder.ts';
import { ByteWriter } from '../../batch/byte-writer.ts';
import type { Column } from '../../batch/column.ts';
import { MAX_ENTRY_FIELDS } from '../../batch/limits.ts';
import { MemberScanner, Type } from '../../row/json-members.ts';
import { warnSparingly } from '../../telemetry/log.ts';
import type { Line } from './splitter.ts';
import { addPriority, claimed, isCut, MESSAGE, type LineParser } from './text.ts';
import { lineTime, quickTime } from './times.ts';

export interface JsonOptions {
  readonly messageField?: string | readonly string[];
  readonly timeField?: string;
  readonly idField?: string;
}

interface Key {
  readonly column: Column;
  readonly role: number;
}

const { Escaped, Json } = Type;
const Role = { None: 0, Message: 1, Time: 2, Level: 3, Id: 4 } as const;
const LIMITS = { members: MAX_ENTRY_FIELDS, keyBytes: 1024 };
const LEVELS = [
  /^(emerg|panic)/i,
  /^alert/i,
  /^(crit|fatal|60$)/i,
  /^(err|severe|50$)/i,
  /^(warn|40$)/i,
  /^notice/i,
  /^(info|30$)/i,
  /^(debug|trace|[12]0$)/i,
];

/** From 0 to 7, or -1. */
function priorityOf(level: string): number {
  return /^[0-7]$/.test(level) ? Number(level) : LEVELS.findIndex((name) => name.test(level.trim()));
}

export class JsonParser implements LineParser {
  time: number | undefined;
  /** The value of the id field, after a parse that found one. */
  id: string | undefined;
  private readonly members = new MemberScanner<Key>(
    (name) => ({ column: claimed(name), role: this.roleOf(name) }),
    LIMITS,
  );
  private readonly unescaped = new ByteWriter();
  /** By the level's pair in one batch. */
  private readonly priorities = new Map<number, number>();
  private prioritiesBatchId = 0;

  /** With no `wantsTime`, a time field is only a field. */
  constructor(
    private readonly options: JsonOptions,
    private readonly wantsTime: boolean,
  ) {}

  parse(builder: BatchBuilder, line: Line): boolean {
    const { members } = this;
    if (isCut(line) || !members.scanAll(line, line.start)) return false;
    const { count, keys, types, starts, ends } = members;
    const { view } = line;
    let hasMessage = false;
    let hasLevel = false;
    this.time = this.id = undefined;
    for (let index = 0; index < count; index++) {
      const { column: own, role } = keys[index]!;
      const type = types[index];
      const isMessage: boolean = role === Role.Message && type !== Json && !hasMessage;
      hasMessage ||= isMessage;
      const column = isMessage ? MESSAGE : own;
      const pair =
        type === Escaped
          ? this.addUnescaped(builder, column, index)
          : builder.addValue(column, view, starts[index]!, ends[index]!, type === Json);
      if (role === Role.Id) this.id = this.textOf(line, index);
      else if (role === Role.Time) this.readTime(line, index);
      else if (role === Role.Level && !hasLevel) hasLevel = this.addLevel(builder, pair, line, index);
    }
    return true;
  }

  private addUnescaped(builder: BatchBuilder, column: Column, index: number): number {
    const { members, unescaped } = this;
    unescaped.length = 0;
    unescaped.text(members.unescaped[index]!);
    return builder.addValue(column, unescaped.view, 0, unescaped.length, false);
  }

  private textOf({ bytes }: Line, index: number): string {
    const { types, unescaped, starts, ends } = this.members;
    return types[index] === Escaped ? unescaped[index]! : bytes.toString('latin1', starts[index], ends[index]);
  }

  private readTime(line: Line, index: number): void {
    const { keys, starts, ends } = this.members;
    this.time ??= quickTime(line.view, starts[index]!, ends[index]!) ?? lineTime(this.textOf(line, index));
    if (this.time !== undefined) return;
    warnSparingly("A time is ambiguous or unknown, so it is not the row's; write it year first", {
      field: keys[index]!.column.field.name,
      value: this.textOf(line, index).slice(0, 100),
    });
  }

  private addLevel(builder: BatchBuilder, pair: number, line: Line, index: number): boolean {
    const { priorities } = this;
    if (this.prioritiesBatchId !== builder.id) priorities.clear();
    this.prioritiesBatchId = builder.id;
    let priority = priorities.get(pair);
    if (priority === undefined) priorities.set(pair, (priority = priorityOf(this.textOf(line, index))));
    if (priority >= 0) addPriority(builder, priority);
    return priority >= 0;
  }

  private roleOf(name: string): number {
    const { messageField, timeField, idField } = this.options;
    if (name === idField) return Role.Id;
    if (messageField ? [messageField].flat().includes(name) : /^(msg|message)$/i.test(name)) return Role.Message;
    if (this.wantsTime && (timeField ? name === timeField : /^(time|@?timestamp|ts)$/i.test(name))) return Role.Time;
    return /^(level|severity)$/i.test(name) ? Role.Level : Role.None;
  }
}
