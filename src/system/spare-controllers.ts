// Node 20 gives each AbortSignal a hidden class of its own. Two new ones a batch were a tenth of a subscriber's CPU.
import { getEventListeners } from 'node:events';

const MAX_SPARE = 4096;
/** `AbortSignal.any` leaves a trace in its sources that nothing shows or clears. */
const MAX_USES = 1000;

export class ReusableController extends AbortController {
  private static readonly spare: ReusableController[] = [];
  private uses = 0;

  static take(): ReusableController {
    return this.spare.pop() ?? new ReusableController();
  }

  /** Once, when the work that it guarded has ended and nobody will abort it. One that is still listened to is let go. */
  giveBack(): void {
    const { spare } = ReusableController;
    const isClean = !this.signal.aborted && getEventListeners(this.signal, 'abort').length === 0;
    if (isClean && ++this.uses < MAX_USES && spare.length < MAX_SPARE) spare.push(this);
  }
}
