import { findField, firstItem, type Batch, type Likeness } from '../batch/batch.ts';
import type { Members, PairJson } from './pair-json.ts';

export const NONE = -1;
/** The fields that decide a column. */
export const Role = { Host: 0, Unit: 1, Boot: 2, Series: 3, Line: 4, Message: 5, Priority: 6 } as const;
const ROLE_NAMES = ['_HOSTNAME', '_SYSTEMD_UNIT', '_BOOT_ID', '__SEQNUM_ID', '__LINE_HASH', 'MESSAGE', 'PRIORITY'];
/** What a field is, when it is not one of those. */
const NO_ROLE = ROLE_NAMES.length;
const TRUSTED = 8;
/** For fewer like entries, joining their shared members costs more than it saves. */
const MIN_GROUP = 6;

/** Which of an entry's items goes where in its row. Items are given by their place in the entry. */
export class Arrangement {
  /** By role: the first item that has it, or NONE. PRIORITY counts only if there is just one. */
  readonly placeOf = [NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE];
  /** Without MESSAGE. */
  readonly trusted: Members = { steps: [], count: 0 };
  readonly untrusted: Members = { steps: [], count: 0 };
  untrustedCount = 0;
  hasRepeats = false;
}

/** Arranges the entries of a batch: like entries once for them all, and others one by one. */
export class Arranger {
  private batch!: Batch;
  /** For each field: its role, plus TRUSTED; and the last arrangement that had it. */
  private kinds = new Uint8Array(0);
  private seenIn = new Int32Array(0);
  private arranged = 0;
  private readonly single = new Arrangement();
  private readonly ofGroups = new Map<number, Arrangement>();

  constructor(private readonly json: PairJson) {}

  load(batch: Batch): void {
    const { fields } = (this.batch = batch);
    if (this.kinds.length < fields.length) {
      this.kinds = new Uint8Array(fields.length);
      this.seenIn = new Int32Array(fields.length);
    }
    for (let field = 0; field < fields.length; field++) {
      this.kinds[field] = fields[field]!.trusted ? NO_ROLE + TRUSTED : NO_ROLE;
      this.seenIn[field] = 0;
    }
    ROLE_NAMES.forEach((name, role) => {
      const field = findField(batch, name, name.startsWith('_'));
      if (field >= 0) this.kinds[field]! += role - NO_ROLE;
    });
    this.arranged = 0;
    this.ofGroups.clear();
  }

  /** Valid until the next call. */
  arrange(entry: number): Arrangement {
    const { likeness } = this.batch;
    const group = likeness?.groupOf[entry];
    if (group === undefined || likeness!.groups[group]!.entries < MIN_GROUP) return this.fill(this.single, entry);
    return this.ofGroups.get(group) ?? this.arrangeGroup(likeness!, group, entry);
  }

  private arrangeGroup({ groups, varies }: Likeness, group: number, entry: number): Arrangement {
    const arrangement = this.fill(new Arrangement(), entry);
    const start = groups[group]!.firstItem;
    for (const members of [arrangement.trusted, arrangement.untrusted])
      this.json.joinShared(members, start, (place) => varies[start + place] === 0);
    this.ofGroups.set(group, arrangement);
    return arrangement;
  }

  private fill(arrangement: Arrangement, entry: number): Arrangement {
    const { batch, kinds, seenIn } = this;
    const { items, pairField } = batch;
    const { placeOf, trusted, untrusted } = arrangement;
    const stamp = ++this.arranged;
    const start = firstItem(batch, entry) | 0;
    const size = (batch.entryEnd[entry]! - start) | 0;
    for (let role = 0; role < NO_ROLE; role++) placeOf[role] = NONE;
    let trustedCount = 0;
    let untrustedCount = 0;
    arrangement.hasRepeats = false;
    for (let place = 0; place < size; place++) {
      const field = pairField[items[start + place]!]!;
      const kind = kinds[field]!;
      if (kind >= TRUSTED) trusted.steps[trustedCount++] = place;
      else if (kind !== Role.Message) untrusted.steps[untrustedCount++] = place;
      if (seenIn[field] === stamp) {
        arrangement.hasRepeats = true;
        if (kind === Role.Priority) placeOf[kind] = NONE;
      } else {
        seenIn[field] = stamp;
        placeOf[kind % TRUSTED] = place;
      }
    }
    trusted.count = trustedCount;
    untrusted.count = arrangement.untrustedCount = untrustedCount;
    return arrangement;
  }
}
