// Numbers as they arrive, and as they are written.

export function bytesOf(base64) {
  const letters = atob(base64);
  const bytes = new Uint8Array(letters.length);
  for (let i = 0; i < letters.length; i++) bytes[i] = letters.charCodeAt(i);
  return bytes;
}

export const unpacked = (base64) => new Float32Array(bytesOf(base64).buffer);

const withMinus = (written) => written.replace(/^-/, "−");

export function precise(value) {
  if (value == null || Number.isNaN(value)) return "none";
  const size = Math.abs(value);
  const isExtreme = size >= 1e7 || (size > 0 && size < 1e-3);
  return withMinus(isExtreme ? value.toExponential(3) : value.toFixed(size >= 1000 ? 1 : 4));
}

/** In at most four or five characters, to fit inside a unit. */
export function brief(value) {
  const size = Math.abs(value);
  if (!(size < 999.5)) return "";
  if (Number.isInteger(value)) return withMinus(String(value));
  const digits = size.toFixed(size < 0.995 ? 2 : size < 9.95 ? 1 : 0).replace(/^0/, "");
  return value < 0 && digits !== ".00" ? `−${digits}` : digits;
}

/** The power of ten that cells count in, so that values up to `scale` do not all read .00. */
export const factorFor = (scale) => (scale < 0.05 ? 10 ** Math.floor(Math.log10(scale)) : 1);

export const whole = (value) => value.toLocaleString("en");
export const rounded = (value) => withMinus(String(Number(value.toPrecision(3))));

export function largest(values) {
  let most = 0;
  for (const value of values) if (Number.isFinite(value)) most = Math.max(most, Math.abs(value));
  return most;
}

/** Round values from low to high, about `count` of them. */
export function ticks(low, high, count, finest = 0) {
  const rough = Math.max((high - low) / count || 1, finest);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough * 0.999);
  const found = [];
  for (let i = Math.ceil(low / step); i * step <= high * (1 + 1e-9) && found.length < 20; i++) {
    found.push(Number((i * step).toPrecision(12)));
  }
  return found;
}
