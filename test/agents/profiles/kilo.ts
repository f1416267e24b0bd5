import { ANTHROPIC_REASONING } from "./common";
import { profileOf } from "./opencode";
import type { Driver, Profile } from "./profile";

const shared = profileOf("kilo");

function start(): Driver {
  const driver = shared.start();
  // Kilo tells the model the time of each prompt. The newest one's differs between any two requests.
  const request = () => {
    const entries = driver.request();
    const newest = entries.findLastIndex(({ text }) => text?.includes("<environment_details>"));
    return entries.with(newest, { ...entries[newest], text: entries[newest].text.replace(/Message time: .*/, "") });
  };
  return { ...driver, request };
}

export const profile: Profile = { ...shared, start, leftOut: ANTHROPIC_REASONING, isSlowRelative: true };
