// Files in and out of the browser.
import { element } from "./dom.js";

export async function textOf(file) {
  try {
    const text = new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    if (!text.includes("\0")) return text;
  } catch {
    // The message below covers both faults.
  }
  throw new Error(`${file.name} is not text in UTF-8. Save it as UTF-8.`);
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain;charset=utf-8" }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    throw new Error("the browser does not let this page use the clipboard. Download the file instead.");
  }
}
