// What the parts of the viewer share: the latest state from Python, and the way to ask for more.
import { tip } from "./tip.js";

export class Page {
  constructor({ send, largestFile }) {
    Object.assign(this, { send, largestFile, tip: tip() });
    // Python sends all the other sections.
    this.state = { chosen: null, complaint: null, connected: true, size: 0 };
    this.listeners = [];
    this.changed = new Set();
    this.queue = Promise.resolve();
    this.refused = new Map(); // by input: Python's `error`, and how to `revert` the text
  }

  /** Calls `draw(state)` when any of these sections changes, once all of them have arrived. */
  on(sections, draw) {
    this.listeners.push({ sections, draw });
  }

  receive(news) {
    const wasQuiet = !this.changed.size;
    for (const [name, section] of Object.entries(news)) {
      if (this.state[name] !== section) this.changed.add(name);
      this.state[name] = section;
    }
    if (wasQuiet && this.changed.size) requestAnimationFrame(() => this.redraw());
  }

  redraw() {
    const { changed, state } = this;
    this.changed = new Set();
    for (const { sections, draw } of this.listeners) {
      if (sections.some((name) => changed.has(name)) && sections.every((name) => name in state)) {
        draw(state);
      }
    }
  }

  /**
   * Resolves to {result} or {error}. Requests go one at a time, so clicks keep their order.
   * When its turn comes, a request is dropped if `objection()` has words for why.
   */
  ask(action, given = {}, objection = () => null) {
    this.complain(null);
    const send = (error = objection()) => (error ? { error } : this.send({ action, ...given }));
    const lost = () => ({ error: "Python cannot be reached." });
    this.queue = this.queue.then(() => send()).catch(lost);
    return this.queue;
  }

  /** `ask`, with any error shown in the notice. */
  async act(...request) {
    const reply = await this.ask(...request);
    if (reply.error) this.complain(reply.error);
    return reply;
  }

  /** Starts a run, unless a field shows a value that the network does not have. */
  run(action, given) {
    return this.act(action, given, () => {
      const refusals = [...this.refused.values()];
      for (const { revert } of refusals) revert();
      const errors = refusals.map(({ error }) => error).join(" ");
      return errors && `Nothing was run. ${errors} Its field is back as it was.`;
    });
  }

  complain(complaint) {
    this.receive({ complaint });
  }
}
