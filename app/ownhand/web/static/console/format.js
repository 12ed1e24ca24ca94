// Numbers and times, in the reader's locale and time zone.

const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const minutes = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const timeZone = moments.resolvedOptions().timeZone;
export const moment = (at) => moments.format(new Date(at));
export const minute = (at) => minutes.format(new Date(at));
export const number = (value) => value.toLocaleString();
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** Rounds down, so that 1.999 doesn't seem to meet a threshold of 2. */
export const score = (value) =>
  value.toLocaleString(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 2, roundingMode: "floor" });

export const share = (part, whole) =>
  whole ? (part / whole).toLocaleString(undefined, { style: "percent", maximumFractionDigits: 1 }) : "–";

export const oneIn = (fraction) => `1 in ${(1 / fraction).toLocaleString(undefined, { maximumSignificantDigits: 3 })}`;

export const thresholdOf = (targetFmr) => -Math.log10(targetFmr);

export function duration(seconds) {
  const [size, unit] = [
    [86_400, "day"],
    [3600, "hour"],
    [60, "minute"],
  ].find(([one]) => seconds >= 2 * one) ?? [1, "second"];
  return count(Math.round(seconds / size), unit);
}
