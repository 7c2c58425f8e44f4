import type { Grant } from "../protocol/grant-rules.ts";
import { clockTime } from "./wording.ts";

/** The values are durations. An hour that is running shows its end. */
export function fillDurations(select: HTMLSelectElement, { expiresAt }: Partial<Grant>): void {
  if (select.length === 0) select.append(new Option("", "hour"), new Option("Always", "always"));
  const hour = select.options[0];
  if (hour) hour.text = expiresAt ? `Until ${clockTime(expiresAt)}` : "For an hour";
  select.value = expiresAt ? "hour" : "always";
}
