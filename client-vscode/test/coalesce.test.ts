import assert from "node:assert/strict";
import { EventEmitter, once } from "node:events";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { coalesce } from "../src/coalesce";

test("a burst makes one run, and triggers during that run make one more after it", async () => {
  const events = new EventEmitter();
  const log: string[] = [];
  const trigger = coalesce(0, async () => {
    log.push("start");
    events.emit("started");
    await once(events, "finish");
    log.push("end");
  });

  trigger();
  trigger();
  await once(events, "started");
  trigger();
  trigger();
  await sleep(5);
  events.emit("finish");
  await once(events, "started");
  events.emit("finish");
  await sleep(5);
  assert.deepEqual(log, ["start", "end", "start", "end"]);
});
